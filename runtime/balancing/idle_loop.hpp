// What a warp without tasks does: it becomes the block's coordinator if there is none, and otherwise suspends.
#pragma once

#include <evener/runtime/balancing/block_coordinator.hpp>
#include <evener/runtime/control/checkpoint.hpp>

namespace evener::detail {

// Warp-collective. A warp that ends a phase, or finds service requests, calls `callback()`.
template <Program ProgramT>
class IdleLoop {
 public:
  // Returns false when the run has terminated, or this warp has paused.
  template <std::invocable Callback>
  EVENER_INLINE static bool wait_for_work(const ProgramT& program, Callback callback) {
    if (simt::any(get_control_cache<ProgramT>().has_flag(BlockControlCache::pause_flag)))
      return !Checkpoint<ProgramT>::try_pause_warp();
    Stacks<ProgramT>().clear();  // An idle warp holds no segments, except for deferred tasks.
    if constexpr (has_epochs<ProgramT>) EpochScheduler<ProgramT>().publish_deferred_masks();
    const PollResult poll_result =
        simt::run_on_leader([] { return get_scheduler_state<ProgramT>().idle_warps.try_become_coordinator(); })
            ? run_coordinator(program, callback)
            : PollResult::should_sleep;
    if (poll_result == PollResult::terminated) get_scheduler_state<ProgramT>().idle_warps.shut_down_idle_warps();
    const bool should_continue =
        poll_result == PollResult::should_sleep ? suspend_warp() : poll_result == PollResult::has_work;
    if constexpr (has_epochs<ProgramT>) EpochScheduler<ProgramT>().release_due_tasks();
    return should_continue;
  }

 private:
  // The pause flag is not a wake condition: the pool's high watermark can set it during a phase callback, whose
  // coordinator relies on the other warps staying suspended.
  EVENER_INLINE static bool suspend_warp() {
    const auto should_wake = [] {
      return (has_warp_groups<ProgramT> && get_scheduler_state<ProgramT>().warp_groups.has_request()) ||
             Checkpoint<ProgramT>::has_paused_warp();
    };
    return simt::run_on_leader([&] {
      return get_scheduler_state<ProgramT>().idle_warps.suspend_warp(should_wake, [] { publish_idle<ProgramT>(); });
    });
  }

  template <class Callback>
  EVENER_INLINE static PollResult run_coordinator(const ProgramT& program, [[maybe_unused]] Callback callback) {
    for (;;) {
      const PollResult poll_result =
          simt::run_on_leader([&] { return BlockCoordinator<ProgramT>().poll_for_work(program); });
      if (is_resident<ProgramT> && poll_result == PollResult::has_requests) {
        callback();
        return PollResult::has_work;
      }
      if constexpr (has_broadcasts<ProgramT>) {
        if (poll_result == PollResult::has_chunk) [[unlikely]] {
          if (BlockCoordinator<ProgramT>().accept_chunk() == PollResult::has_work) return PollResult::has_work;
          continue;
        }
      }
      if (!has_epochs<ProgramT> || poll_result != PollResult::epoch_complete) return poll_result;
      if (const PollResult next_result = leave_epoch(callback); next_result != PollResult::none) return next_result;
    }
  }

  template <class Callback>
  EVENER_INLINE static PollResult leave_epoch([[maybe_unused]] Callback callback) {
    if constexpr (has_epochs<ProgramT>) {
      const simt::Optional<TerminationState> next = EpochScheduler<ProgramT>().leave_epoch(callback);
      if (next)
        return simt::run_on_leader(
            [termination_state = *next] { return BlockCoordinator<ProgramT>().start_epoch(termination_state); });
    }
    return PollResult::none;
  }
};

}  // namespace evener::detail
