#pragma once

#include <evener/procedures/dependencies.hpp>
#include <evener/runtime/buffer.hpp>

namespace evener {

inline constexpr std::size_t max_counters = std::size_t{1} << 31;

// Owns the counters of a task graph. Each run resets them, so one run may use them at a time.
class Dependencies {
 public:
  // Counters whose signal counts tasks will set, with ctx.expect().
  explicit Dependencies(std::size_t size, const Placement& placement = {})
      : Dependencies(std::vector<unsigned>(validate_size(size)), placement) {}

  // Counter i needs `signals[i]` signals. Where that is 0 no task waits, unless one calls ctx.expect().
  explicit Dependencies(std::span<const unsigned> signals, const Placement& placement = {})
      : initial_values_(make_initial_values(signals), placement), counters_(signals.size(), placement) {
    for (const unsigned count : signals) declared_count_ += count != 0 ? 1 : 0;
  }

  // For make_dependencies(). `initialize` fills in the initial values on the device, and returns how many counters
  // need a signal.
  template <std::invocable<unsigned*> Initialize>
  Dependencies(std::size_t size, const Placement& placement, Initialize initialize)
      : initial_values_(validate_size(size), uninitialized, placement),
        counters_(size, placement),
        declared_count_(initialize(initial_values_.data())) {}

  [[nodiscard]] DependenciesRef ref() const {
    return {counters_.data(), initial_values_.data(), static_cast<unsigned>(initial_values_.size()), declared_count_};
  }

 private:
  static std::size_t validate_size(std::size_t size) {
    if (size > max_counters)
      detail::throw_error<InvalidArgument>({"Dependencies: size (", size, ") exceeds the maximum (2^31)"});
    return size;
  }

  static std::vector<unsigned> make_initial_values(std::span<const unsigned> signals) {
    std::vector<unsigned> values(validate_size(signals.size()));
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (signals[i] > max_signals) {
        detail::throw_error<InvalidArgument>(
            {"counter ", i, " needs ", signals[i], " signals, but the maximum is 2^30"});
      }
      values[i] = detail::get_initial_counter_value(signals[i]);
    }
    return values;
  }

  Buffer<unsigned> initial_values_;
  Buffer<simt::GlobalAtomic<unsigned>> counters_;
  unsigned declared_count_ = 0;
};

namespace detail {

inline void reset_counters(const DependenciesRef& dependencies, simt::Stream stream) {
  if (dependencies.size != 0)
    simt::start_copy(dependencies.counters, dependencies.initial_values, dependencies.bytes(), stream);
}

// After a run that has ended with `failure`, finds the first counter for which a task still waits.
inline std::optional<unsigned> find_waiting_counter(const Failure& failure, const DependenciesRef& dependencies,
                                                    simt::Stream stream) {
  if (failure.stop_info.reason != StopReason::unresolved_dependencies) return {};
  constexpr unsigned chunk_size = 1 << 20;
  std::vector<unsigned> values;
  for (unsigned first = 0; first < dependencies.size; first += chunk_size) {
    values.resize(std::min(chunk_size, dependencies.size - first));
    simt::copy(values.data(), dependencies.counters + first, values.size() * sizeof(unsigned), stream);
    for (unsigned i = 0; i < values.size(); ++i) {
      if (values[i] != 0 && values[i] != undeclared_counter_value) return first + i;
    }
  }
  return {};
}

}  // namespace detail
}  // namespace evener
