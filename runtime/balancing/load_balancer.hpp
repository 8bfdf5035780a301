// Decides when a warp calls its sharing policy and when it polls the control flags.
//
// If many warps responded to one request for work, all but one would lose the race. So only a few warps watch each idle
// warp at a time, and each warp polls the other blocks only at intervals.
#pragma once

#include <evener/runtime/balancing/fetch_context.hpp>
#include <evener/runtime/balancing/send_context.hpp>

namespace evener::detail {

// All members are warp-collective.
template <Program ProgramT>
class LoadBalancer {
 public:
  EVENER_INLINE LoadBalancer(const ProgramT& program, const Stacks<ProgramT>& stacks)
      : program_(program), stacks_(stacks) {
    timers_.start(control_poll_cycles,
                  get_block_state<ProgramT>().params.initial_tasks.get_partition_count() == simt::get_block_count());
  }

  // Call once per dispatch. Keeps a batch of `current_stack`, unless the run has stopped, in which case it drops all
  // tasks. Returns false if the run is pausing.
  EVENER_INLINE bool share_excess_work(unsigned current_stack) {
    has_excess_work_ = true;
    const unsigned now = simt::get_cycle_count();
    const bool is_work_poll_due = PollTimers::is_due(timers_.get_next_work_poll_time(), now),
               is_control_poll_due = PollTimers::is_due(timers_.get_next_control_poll_time(), now);
    if (!simt::any(is_work_poll_due || is_control_poll_due ||
                   (get_watched_idle_mask(now) | get_control_cache<ProgramT>().flags.load()) != 0))
      return true;
    if constexpr (std::is_same_v<sharing_of<ProgramT>, policy::OnDemand>) {
      // A warp with a single batch is usually on the critical path, and the policy would find nothing to transfer.
      if (!simt::any(is_control_poll_due || get_control_cache<ProgramT>().flags.load() != 0 ||
                     get_tail_stack<ProgramT>() != no_tail_stack ||
                     StackSelector<ProgramT>(stacks_).has_lane_excess_work(current_stack))) {
        has_excess_work_ = false;
        return true;
      }
    }
    const bool is_poll_due = simt::any(is_work_poll_due);
    if (simt::any(is_control_poll_due)) {
      poll_control_flags();
    } else if (is_poll_due && can_skip_work_poll(now)) {
      timers_.record_work_poll(false);
      return true;
    }
    if (const unsigned flags = simt::warp_max(get_control_cache<ProgramT>().flags.load()); flags != 0) {
      if ((flags & BlockControlCache::stop_flag) != 0) Stacks<ProgramT>().clear();
      return (flags & BlockControlCache::pause_flag) == 0;
    }
    call_policy_offer(current_stack, is_poll_due);
    return true;
  }

  // Called after tasks have run.
  EVENER_INLINE void run_after_batch_hook() {
    holds_credit_ = has_excess_work_ = true;
    get_control_cache<ProgramT>().has_run_batch.store(1);
    if constexpr (policy::HasAfterBatch<sharing_of<ProgramT>>) {
      SendContext<ProgramT> send_context(stacks_, no_stack, true);
      if (!simt::any(get_control_cache<ProgramT>().has_flag(BlockControlCache::stop_flag)))
        PoliciesOf<ProgramT>::get_sharing_policy(program_).after_batch(send_context);
    }
  }

  // A warp that has just run out of tasks knows that its block holds a credit, so it can fetch without the coordinator.
  EVENER_INLINE bool try_fetch_work([[maybe_unused]] const StackSelector<ProgramT>& selector) {
    if constexpr (has_store<ProgramT>) {
      if (!simt::exchange(holds_credit_, false)) return false;
      const Stacks<ProgramT> stacks;
      stacks.clear();
      return simt::run_on_leader([&] {
        const simt::Optional<policy::Parcel> parcel = FetchContext<ProgramT>(selector).call_policy_fetch(program_);
        if (!parcel) return false;
        stacks.receive_segment(*parcel);
        get_run_state<ProgramT>().grid_state.get_termination_detector().return_credit();
        return true;
      });
    }
    return false;
  }

  // False if this dispatch found no work to transfer.
  EVENER_INLINE bool has_excess_work() const { return has_excess_work_; }

  // Returns true once for each time that this warp has polled the control flags.
  EVENER_INLINE bool consume_control_poll_event() { return simt::exchange(has_polled_control_, false); }

  // The cycle by which share_excess_work() must be called again.
  EVENER_INLINE unsigned get_poll_deadline() const {
    return has_excess_work_ ? timers_.get_earliest_poll_time() : timers_.get_next_control_poll_time();
  }

  // Returns the idle warps that this warp watches: a small subset that rotates with `now`.
  EVENER_INLINE static simt::WarpMask get_watched_idle_mask(unsigned now) {
    return policy::HasOffer<sharing_of<ProgramT>>
               ? get_scheduler_state<ProgramT>().idle_warps.get_idle_mask() & simt::rotate_left(watch_mask, now)
               : 0;
  }

  // Calls `wait()`, which waits for work, with the poll timers suspended.
  template <std::predicate Wait>
  EVENER_INLINE bool wait_with_timers_suspended(Wait wait) {
    timers_.suspend();
    const bool should_continue = wait();
    timers_.resume();
    return should_continue;
  }

 private:
  // More watchers wake an idle warp sooner, but each of them exits its batch loop.
  static constexpr simt::WarpMask watch_mask = 0x00010001;
  // A shorter interval propagates a stop request or a new best score sooner.
  static constexpr unsigned control_poll_cycles = HasBest<ProgramT> ? 1 << 16 : 1 << 18;

  // While a tail is open, other blocks take their work from it. This block may not have seen it close, so the warp
  // still polls along with the control flags, and for as long as that leads to transfers.
  EVENER_INLINE bool can_skip_work_poll(unsigned now) const {
    return has_broadcasts<ProgramT> &&
           !simt::any(get_tail_stack<ProgramT>() == no_tail_stack || !timers_.has_backed_off() ||
                      (get_watched_idle_mask(now) | get_control_cache<ProgramT>().flags.load()) != 0);
  }

  EVENER_INLINE void call_policy_offer([[maybe_unused]] unsigned current_stack, bool is_poll_due) {
    if constexpr (policy::HasOffer<sharing_of<ProgramT>>) {
      SendContext<ProgramT> send_context(stacks_, current_stack, is_poll_due);
      PoliciesOf<ProgramT>::get_sharing_policy(program_).offer(send_context);
      has_excess_work_ = send_context.has_excess_work();
      if constexpr (has_broadcasts<ProgramT>)
        has_excess_work_ |= simt::any(get_tail_stack<ProgramT>() != no_tail_stack);
      if (is_poll_due && (has_excess_work_ || send_context.has_sent_inter_block()))
        timers_.record_work_poll(send_context.has_sent_inter_block());
    } else if (is_poll_due) {
      timers_.record_work_poll(false);
    }
  }

  EVENER_INLINE void poll_control_flags() {
    simt::run_on_leader([] {
      if (get_device_layout<ProgramT>().slice.host_control != nullptr) Stacks<ProgramT>::publish_task_counts();
      refresh_control_cache<ProgramT>(false);
    });
    timers_.record_control_poll(control_poll_cycles);
    has_polled_control_ = true;
  }

  const ProgramT& program_;
  Stacks<ProgramT> stacks_;
  PollTimers& timers_ = stacks_.get_poll_timers();
  bool has_excess_work_ = true;
  bool has_polled_control_ = false;
  bool holds_credit_ = false;  // True if this warp has run tasks since its last fetch, so its block holds a credit.
};

}  // namespace evener::detail
