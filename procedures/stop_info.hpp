#pragma once

#include <evener/simt/warp.hpp>

namespace evener::detail {

// Why a run stopped early, or which error was detected after it ended.
enum class StopReason : std::uint8_t {
  none,
  stopped,
  pool_exhausted,
  join_capacity_exceeded,
  join_children_missing,
  result_missing,
  result_duplicated,
  result_not_representable,
  thread_returned_early,
  counter_out_of_range,
  excess_signal,
  invalid_expect,
  unresolved_dependencies,
  invalid_wait,
  value_missing,
  value_duplicated,
  range_restarted,
  output_not_declared,
  output_overflow,
  heap_exhausted,
  invalid_free,
  invalid_task_count,
  launch_failed,
  task_failed
};

struct StopInfo {
  StopReason reason;
  unsigned stack;  // stack index of the procedure concerned, or the index of the output
  int code = 0;    // the argument of ctx.fail(), or the index of a dependency counter or in an ordered range
};

// The first StopInfo that any lane has reported. In global memory; the zero-initialized state is unset.
class AtomicStopInfo {
 public:
  // Returns whether this call was the first, and so stored `stop_info`.
  EVENER_INLINE bool try_set(StopInfo stop_info) {
    if (word_.compare_exchange(0, stop_info.stack << 8 | static_cast<unsigned>(stop_info.reason)) != 0) return false;
    code_.store(static_cast<unsigned>(stop_info.code));
    return true;
  }

  EVENER_INLINE bool is_set() const { return word_.load() != 0; }

  // The `code` field is valid only after synchronizing with the lane that set it.
  EVENER_INLINE StopInfo load() const { return unpack(word_.load(), code_.load()); }

  // Requires that no lane can still call try_set(). The host may call it on a copy.
  EVENER_HOST_DEVICE StopInfo load_unsynchronized() const {
    return unpack(word_.get_nonatomic(), code_.get_nonatomic());
  }

  EVENER_INLINE void reset() { word_.store(0); }

 private:
  EVENER_HOST_DEVICE static StopInfo unpack(unsigned word, unsigned code) {
    return {static_cast<StopReason>(word & 0xff), word >> 8, static_cast<int>(code)};
  }

  simt::GlobalAtomic<unsigned> word_, code_;
};

struct Failure {
  StopInfo stop_info;
  std::uint64_t count = 0;  // of blocked tasks, or of records
  std::uint64_t capacity = 0;

  EVENER_HOST_DEVICE explicit operator bool() const { return stop_info.reason != StopReason::none; }
};

}  // namespace evener::detail
