// The examples of docs/service.md.
#include <evener/service.hpp>
#include <iostream>

struct Fibonacci {
  struct Call {
    unsigned n;

    EVENER_DEVICE void run(auto& ctx) const {
      if (n < 2) return ctx.result.add(n);
      for (unsigned back = 1; back <= 2; ++back) ctx.spawn(Call{n - back});
    }
  };

  using Procedures = evener::Procedures<Call>;
  using Result = evener::Sum<unsigned>;
};

int main() {
  evener::Service<Fibonacci> service(Fibonacci{});
  const evener::Future slow = service.submit(Fibonacci::Call{10});
  const evener::Future quick = service.submit(Fibonacci::Call{2}, evener::Urgency::urgent);
  std::cout << slow.get() << " and " << quick.get() << '\n';

  std::vector<Fibonacci::Call> batch(10);
  for (unsigned n = 0; n < batch.size(); ++n) batch[n] = {n};
  unsigned sum = 0;
  for (const auto& future : service.submit(batch)) sum += future.get();
  std::cout << batch.size() << " futures add up to " << sum << '\n';
}
