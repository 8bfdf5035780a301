#pragma once

#include <evener/runtime/balancing/load_balancer.hpp>

namespace evener::detail {

// Decides whether a warp runs another batch of the same procedure without rescheduling. Stack selection and load
// balancing cost as much as a small batch, so the warp skips them until an event could change their result.
template <Program ProgramT>
class BatchLoop {
 public:
  // A warp without excess work continues with batches of any size, until it has more than one. A warp with excess work
  // continues with full batches, until another worker may need that work.
  EVENER_INLINE BatchLoop(const LoadBalancer<ProgramT>& load_balancer, unsigned capacity, unsigned batch_size)
      : min_count_(load_balancer.has_excess_work() ? batch_size : 1),
        max_count_(load_balancer.has_excess_work() ? capacity : simt::min(capacity, batch_size)),
        excess_mask_(load_balancer.has_excess_work() ? ~0U : 0),
        deadline_(load_balancer.get_poll_deadline()) {}

  // For batches that come from a range, which is excess work itself.
  EVENER_INLINE explicit BatchLoop(unsigned max_cycles)
      : min_count_(0),
        max_count_(1),
        excess_mask_(~0U),
        deadline_(simt::get_cycle_count() + max_cycles),
        is_over_range_(true) {}

  EVENER_INLINE bool is_over_range() const { return is_over_range_; }

  // Records that this lane pushed item `index` onto another stack. The loop ends if `index` reaches `threshold`, or if
  // the warp had no excess work until now.
  EVENER_INLINE void record_spawn(unsigned index, unsigned threshold) {
    if (index >= (threshold & excess_mask_)) request_exit();
  }

  // Call when this lane has stopped the run, or spawned a task of higher priority than the batch.
  EVENER_INLINE void request_exit() { max_count_ = 0; }

  // Warp-collective. Call after a batch that ended by cycle `now` and left `count` items in the stack's cache.
  EVENER_INLINE bool should_continue(unsigned count, unsigned now) const {
    const unsigned requests = (LoadBalancer<ProgramT>::get_watched_idle_mask(now) & excess_mask_) |
                              get_group_request() |
                              (must_check_pool_watermark ? get_control_cache<ProgramT>().flags.load() : 0);
    const bool is_poll_due = PollTimers::is_due(deadline_, now);
    return allows_consecutive_batches<ProgramT> &&
           !simt::any(is_poll_due || requests != 0 || count < min_count_ || count > max_count_);
  }

  // Whether this lane votes to end a loop over a range. The loop is short enough to ignore the control flags.
  EVENER_INLINE bool is_range_exit_due() const {
    return !allows_consecutive_batches<ProgramT> || max_count_ == 0 || get_group_request() != 0 ||
           PollTimers::is_due(deadline_, simt::get_cycle_count());
  }

 private:
  EVENER_INLINE unsigned get_group_request() const { return has_warp_groups<ProgramT> ? group_request_.load() : 0; }

  // A runnable stack ends the loop before it allocates a segment. Join frames and deferred tasks do not, so the loop
  // must check the flag that the pool sets at its high watermark.
  static constexpr bool must_check_pool_watermark =
      has_joins<ProgramT> || has_epochs<ProgramT> || OldestFirst<ProgramT>;

  const simt::SharedAtomic<unsigned>& group_request_ =
      get_scheduler_state<ProgramT>().warp_groups.requests[simt::warp()];
  unsigned min_count_;
  unsigned max_count_;  // 0 in a lane that has requested an exit
  unsigned excess_mask_;
  unsigned deadline_;
  bool is_over_range_ = false;
};

}  // namespace evener::detail
