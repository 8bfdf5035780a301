// Counters that make a task ready when all of its predecessors have signalled.
#pragma once

#include <evener/procedures/stop_info.hpp>
#include <evener/procedures/task_thread_group.hpp>
#include <utility>

namespace evener {

inline constexpr unsigned max_signals = 1U << 30;  // per counter

// The type of a program's `dependencies` field. An evener::Dependencies owns the memory.
struct DependenciesRef {
  simt::GlobalAtomic<unsigned>* counters = nullptr;
  const unsigned* initial_values = nullptr;  // the counters' values at the start of each run
  unsigned size = 0;
  unsigned declared_count = 0;  // counters whose signal count the host has set

  [[nodiscard]] std::size_t bytes() const { return size * sizeof(unsigned); }
};

namespace detail {

// Counters count down to zero. One without a host-declared count starts at this value, and expect() subtracts all of it
// except the signal count. Signals may therefore arrive before or after expect().
inline constexpr unsigned undeclared_counter_value = 3 * max_signals;

EVENER_HOST_DEVICE constexpr unsigned get_initial_counter_value(unsigned signal_count) {
  return signal_count != 0 ? signal_count : undeclared_counter_value;
}

// The effect of one counter update, derived from the counter's previous value.
struct CounterTransition {
  StopReason error;
  bool is_first;  // the first update of an undeclared counter: one more task is blocked
  bool is_last;

  EVENER_INLINE static CounterTransition from_signal(unsigned previous) {
    return {previous - 1 >= undeclared_counter_value ? StopReason::excess_signal : StopReason::none,
            previous == undeclared_counter_value, previous == 1};
  }

  EVENER_INLINE static CounterTransition from_expect(unsigned previous, unsigned signal_count) {
    const unsigned received_count = undeclared_counter_value - previous;
    if (received_count > max_signals) return {StopReason::invalid_expect, false, false};
    return {received_count > signal_count ? StopReason::excess_signal : StopReason::none, received_count == 0,
            received_count == signal_count};
  }
};

// The change in the number of blocked tasks since the run started. In global memory; zero-initialized.
class BlockedTaskCount {
 public:
  // Warp-collective. Adds each lane's `delta`.
  EVENER_INLINE void add_lane_deltas(int delta) {
    const int warp_delta = simt::reduce_lanes(delta, Plus());
    if (simt::is_leader() && warp_delta != 0) delta_.add(static_cast<unsigned>(warp_delta));
  }

  // Call after the run has ended. Returns a failure if tasks are still blocked although the run was not stopped early.
  EVENER_HOST_DEVICE Failure check_unresolved_tasks(const DependenciesRef& table, StopInfo stop_info) {
    const unsigned blocked_count = table.declared_count + simt::exchange(delta_.get_nonatomic(), 0);
    return blocked_count != 0 && stop_info.reason == StopReason::none
               ? Failure{{StopReason::unresolved_dependencies, 0}, blocked_count}
               : Failure{};
  }

 private:
  simt::GlobalAtomic<unsigned> delta_;
};

}  // namespace detail
}  // namespace evener
