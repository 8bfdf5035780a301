#pragma once

#include <evener/procedures/algorithms/start_ready.hpp>
#include <evener/runtime/dependencies.hpp>
#include <evener/runtime/runtime.hpp>

namespace evener {
namespace detail {

// Converts signal counts to the counters' initial values. The result is the number of counters that need a signal.
template <std::integral Count>
struct CounterInitializer {
  const Count* signals;
  unsigned* initial_values;

  struct Convert {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      const auto count = static_cast<std::uint64_t>(ctx.program.signals[index]);
      if (count > max_signals) return ctx.fail(static_cast<int>(index));
      ctx.program.initial_values[index] = get_initial_counter_value(static_cast<unsigned>(count));
      if (count != 0) ctx.result.add(1);
    }
  };

  using Procedures = evener::Procedures<Convert>;
  using Result = Sum<unsigned>;
};

}  // namespace detail

// Like Dependencies(signals), for `size` counts in device memory.
template <std::integral Count>
Dependencies make_dependencies(const Count* signals, std::size_t size, const Options& options = {}) {
  using Initializer = detail::CounterInitializer<Count>;
  if (signals == nullptr && size != 0) throw InvalidArgument("make_dependencies: signals is null");
  try {
    return Dependencies(size, get_placement(options), [&](unsigned* initial_values) {
      return Runtime<Initializer>(options)
          .run_each({signals, initial_values}, size, typename Initializer::Convert{})
          .result;
    });
  } catch (const TaskFailed& failure) {
    detail::throw_error<InvalidArgument>({"make_dependencies: signals[", failure.code(), "] must be from 0 to 2^30"});
  }
}

}  // namespace evener
