// The examples of docs/embedding.md that serve both back ends.
#include <evener/evener.hpp>
#include <iostream>

// A library: its parameters, its memory and its procedures.
struct Filter {
  unsigned divisor;
  evener::OutputRef<unsigned> kept;

  struct Offer {
    using Outputs = evener::Outputs<&Filter::kept>;
    unsigned number;

    EVENER_DEVICE void run(auto& ctx) const {
      const Filter& filter = ctx.program;
      if (number % filter.divisor == 0) ctx.append(filter.kept, number);
    }
  };

  using Procedures = evener::Procedures<Offer>;
};

struct Squares : Filter {
  struct Square {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t n) const { ctx.spawn(Offer{static_cast<unsigned>(n * n)}); }
  };

  using Procedures = evener::Procedures<Square, Filter::Procedures>;
};

struct Total {
  const unsigned* numbers;

  struct Add {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t i) const { ctx.result.add(ctx.program.numbers[i]); }
  };

  using Procedures = evener::Procedures<Add>;
  using Result = evener::Sum<std::uint64_t>;
};

int main() {
  const evener::Output<unsigned> kept(100);
  const evener::Buffer<std::uint64_t> sum(1);
  evener::Runtime<Squares> squares;
  evener::Runtime<Total> total;

  squares.enqueue_each({{.divisor = 7, .kept = kept.ref()}}, 100, Squares::Square{});
  total.enqueue_each({kept.data()}, evener::Count::at(kept.device_size()), Total::Add{}, {.result = sum.data()});
  // A kernel that is launched here finds the sum in device memory.
  squares.wait();
  total.wait();
  std::cout << kept.size() << " squares add up to " << sum.to_host().front() << '\n';
}
