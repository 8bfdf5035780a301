// The examples of docs/control.md.
#include <evener/evener.hpp>
#include <iostream>

using namespace std::chrono_literals;

struct Fibonacci {
  struct Call {
    unsigned n;

    EVENER_DEVICE void run(auto& ctx) const {
      if (n > 92) return ctx.fail(static_cast<int>(n));
      if (n < 2) return ctx.result.add(n);
      ctx.spawn(Call{n - 1});
      ctx.spawn(Call{n - 2});
    }
  };

  using Procedures = evener::Procedures<Call>;
  using Result = evener::Sum<std::uint64_t>;
};

int main() {
  evener::Runtime<Fibonacci> runtime;
  auto endless = runtime.start({}, Fibonacci::Call{90});
  if (endless.wait_for(10ms) == evener::RunStatus::running) endless.pause();
  if (endless.progress().tasks > 0) std::cout << "paused\n";
  endless.cancel();

  auto run = runtime.start({}, Fibonacci::Call{30}, 1us);
  run.wait();
  const evener::Snapshot early = run.record();

  unsigned frames = 0;
  for (; run.wait() == evener::RunStatus::paused; ++frames) run.resume(4ms);
  std::cout << run.result().result << " after " << frames << " frames\n";

  run.reset(early);
  run.resume();
  std::cout << run.result().result << " again\n";

  try {
    runtime.run({}, Fibonacci::Call{93});
  } catch (const evener::TaskFailed& failed) {
    std::cout << failed.procedure() << " failed with code " << failed.code() << '\n';
  }
}
