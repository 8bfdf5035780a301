// Advances a run from one epoch to the next: to another round while tasks with a cost are deferred, and otherwise to
// another phase. The block that returns the last credit of an epoch decides, and the others follow TerminationState.
#pragma once

#include <evener/runtime/phases/deferred_stacks.hpp>
#include <evener/runtime/ranges/range_broadcaster.hpp>

namespace evener::detail {

template <Program ProgramT>
class EpochScheduler {
 public:
  // Warp-collective, on becoming idle. Records in EpochState whether this warp has deferred tasks.
  EVENER_INLINE void publish_deferred_masks() const {
    if constexpr (HasPhases<ProgramT>) publish_mask(state_.next_phase_mask, next_phase_begin, distant_round_begin);
    if constexpr (has_costs<ProgramT>) {
      publish_mask(state_.distant_round_mask, distant_round_begin, next_round_begin);
      publish_mask(state_.next_round_mask, next_round_begin, stack_count);
    }
  }

  // Warp-collective, once no task is runnable. If this warp's deferred tasks are all that is left of the run, no other
  // warp needs to observe the end of the phase, so it starts the next one directly. Returns whether it did.
  EVENER_INLINE bool try_advance_phase_locally() const {
    const auto is_only_worker = [&] {
      return state_.is_sole_active_block.load() != 0 &&
             get_scheduler_state<ProgramT>().idle_warps.are_other_warps_idle() &&
             (state_.next_phase_mask.load() | get_control_cache<ProgramT>().flags.load()) == 0;
    };
    if (has_costs<ProgramT> || has_phase_callback<ProgramT> || !simt::run_on_leader(is_only_worker) ||
        !deferred_stacks_.has_any_tasks(next_phase_begin, stack_count))
      return false;
    simt::run_on_leader([&] {
      state_.termination_state.bits += TerminationState::phase_increment;
      termination_detector_.template advance_epoch<simt::Order::relaxed>({}, {TerminationState::phase_increment});
    });
    Stacks<ProgramT>().clear();
    deferred_stacks_.move_to_runnable(next_phase_begin, stack_count, [](const StackConfig&) { return true; });
    return true;
  }

  // Warp-collective, on waking. Makes the warp's deferred tasks runnable if their epoch has started.
  EVENER_INLINE void release_due_tasks() const {
    if (!simt::any((state_.pending_release_mask.load() & IdleWarpSet::get_own_mask()) != 0)) return;
    if (simt::is_leader()) state_.pending_release_mask.fetch_and(~IdleWarpSet::get_own_mask());
    const bool is_new_round = has_costs<ProgramT> && state_.is_same_phase;
    const unsigned round_begin = are_distant_tasks_due() ? distant_round_begin : next_round_begin;
    deferred_stacks_.move_to_runnable(is_new_round ? round_begin : next_phase_begin,
                                      is_new_round ? stack_count : distant_round_begin,
                                      [](const StackConfig&) { return true; });
  }

  // Warp-collective, in the coordinator, when its block has run out of work. Gives up the block's credit. If that was
  // the last, it starts the next epoch or ends the run, calling `callback()` after a phase, and returns the new state.
  template <class Callback>
  EVENER_INLINE simt::Optional<TerminationState> leave_epoch(Callback callback) const {
    if constexpr (phase_callback_takes_result<ProgramT>) publish_block_result<ProgramT>();
    // The sole active block has the termination state and the histogram locally, so it need not wait for global memory.
    const bool is_sole_active = simt::any(state_.is_sole_active_block.load() != 0);
    if constexpr (has_costs<ProgramT>) {
      if (!is_sole_active)
        get_scheduler_state<ProgramT>().round_state.histogram.merge_into(
            get_run_state<ProgramT>().round_state.histogram);
    }
    const TerminationState cached_state{
        state_.termination_state.bits |
        (get_control_cache<ProgramT>().has_flag(BlockControlCache::stop_flag) ? TerminationState::stop_flag : 0)};
    const TerminationState last = simt::run_on_leader([&] {
      get_scheduler_state<ProgramT>().coordinator_state.holds_credit = false;
      state_.is_sole_active_block.store(0);
      return is_sole_active
                 ? cached_state.make_state_after_leave(try_reserve_credit())
                 : termination_detector_.leave_epoch(
                       get_block_state<ProgramT>().params.initial_tasks.get_partition_count(), try_reserve_credit());
    });
    if (last.get_active_count() != 0) return {};
    PendingBroadcast broadcast;
    const TerminationState next = select_next_epoch(last, is_sole_active, callback, broadcast);
    simt::run_on_leader([&] {
      const TerminationState from = is_sole_active ? cached_state : last;
      // Only the cost range and the callback's writes are still unreleased. A sole active block releases them with its
      // transfers, and a broadcast with its chunks.
      const bool has_only_chunks = broadcast.chunk_count != 0 && next.get_active_count() == broadcast.chunk_count;
      if ((has_costs<ProgramT> || has_phase_callback<ProgramT>) && !will_be_sole_active_block(next) &&
          !has_only_chunks) {
        termination_detector_.template advance_epoch<simt::Order::release>(from, next);
      } else {
        termination_detector_.template advance_epoch<simt::Order::relaxed>(from, next);
      }
      if constexpr (has_broadcasts<ProgramT>) {
        if (broadcast.chunk_count != 0) RangeBroadcaster<ProgramT>::publish(broadcast);
      }
    });
    return next;
  }

  // Call the remaining members from a single lane of the coordinator.
  EVENER_INLINE bool has_reserved_epoch_started(TerminationState termination_state) const {
    return state_.has_reservation && termination_state.get_epoch_id() != state_.termination_state.get_epoch_id();
  }

  // Whether this block is the only one with work in the epoch that it has just started.
  EVENER_INLINE bool will_be_sole_active_block(TerminationState next) const {
    return next.get_active_count() == 1 && state_.has_reservation;
  }

  // Updates a block that holds no credit to an epoch that cannot end without it. Returns the warps to wake.
  EVENER_INLINE simt::WarpMask enter_epoch(TerminationState termination_state) const {
    const bool is_reserved_epoch = has_reserved_epoch_started(termination_state);
    state_.is_same_phase = termination_state.get_phase() == state_.termination_state.get_phase();
    state_.termination_state = termination_state;
    if constexpr (has_costs<ProgramT>) load_cost_range();
    refresh_best_score<ProgramT>();
    if (!is_reserved_epoch) return 0;
    state_.has_reservation = false;
    get_scheduler_state<ProgramT>().coordinator_state.holds_credit = true;
    const simt::WarpMask due = (state_.is_same_phase ? state_.next_round_mask : state_.next_phase_mask).exchange(0) |
                               (are_distant_tasks_due() ? state_.distant_round_mask.exchange(0) : 0);
    state_.pending_release_mask.store(due);
    return due;
  }

 private:
  // The average number of batches that a warp runs in a round before its spawns are deferred. More needs fewer rounds
  // for a chain of tasks within the cost range, but follows the cost order less closely.
  static constexpr unsigned batches_per_round = 4;

  static constexpr unsigned next_phase_begin = Stacks<ProgramT>::next_phase_begin,
                            distant_round_begin = Stacks<ProgramT>::distant_round_begin,
                            next_round_begin = Stacks<ProgramT>::next_round_begin,
                            stack_count = Stacks<ProgramT>::stack_count;

  // Warp-collective. Sets this warp's bit in `mask` if any stack in [first_stack, stack_limit) has tasks.
  EVENER_INLINE void publish_mask(simt::SharedAtomic<simt::WarpMask>& mask, unsigned first_stack,
                                  unsigned stack_limit) const {
    if (deferred_stacks_.has_any_tasks(first_stack, stack_limit) && simt::is_leader())
      mask.fetch_or(IdleWarpSet::get_own_mask());
  }

  // Distant tasks are due once the cost range has no limit for them. In most runs there are none.
  EVENER_INLINE static bool are_distant_tasks_due() {
    if constexpr (has_costs<ProgramT>) return get_scheduler_state<ProgramT>().round_state.cost_range.distant_key == 0;
    return false;
  }

  // Returns true, and records the reservation, if the block has deferred tasks and no reserved credit yet.
  EVENER_INLINE bool try_reserve_credit() const {
    const simt::WarpMask round_mask =
        has_costs<ProgramT> ? state_.next_round_mask.load() | state_.distant_round_mask.load() : 0;
    const bool needed = !state_.has_reservation && (state_.next_phase_mask.load() | round_mask) != 0;
    state_.has_reservation |= needed;
    return needed;
  }

  template <class Callback>
  EVENER_INLINE TerminationState select_next_epoch(TerminationState last, [[maybe_unused]] bool is_sole_active,
                                                   Callback callback,
                                                   [[maybe_unused]] PendingBroadcast& broadcast) const {
    const TerminationState terminated{last.bits | TerminationState::terminated_flag};
    if (last.has_flag(TerminationState::stop_flag)) return terminated;
    if constexpr (has_costs<ProgramT>) {
      const auto select_range_from = [](auto& rounds) {
        return rounds.histogram.select_next_range(get_scheduler_state<ProgramT>().round_state.cost_range,
                                                  get_device_layout<ProgramT>().admission_limit);
      };
      const CostRange cost_range = is_sole_active ? select_range_from(get_scheduler_state<ProgramT>().round_state)
                                                  : select_range_from(get_run_state<ProgramT>().round_state);
      if (simt::is_leader()) get_run_state<ProgramT>().round_state.cost_range = cost_range;
      if (cost_range.width != 0) return last.make_next_round_state();
    }
    if constexpr (has_phase_callback<ProgramT>) {
      if (simt::is_leader()) refresh_best_score<ProgramT>();
      callback();
      if (simt::any(get_control_cache<ProgramT>().has_flag(BlockControlCache::stop_flag))) return terminated;
      if constexpr (has_broadcasts<ProgramT>) {
        broadcast = simt::run_on_leader(
            [&] { return RangeBroadcaster<ProgramT>::try_open_deferred_range(last.get_reserved_count()); });
        last.bits += broadcast.chunk_count * TerminationState::reserved_increment;
      }
      publish_deferred_masks();
      if (simt::run_on_leader([&] { return try_reserve_credit(); })) last.bits += TerminationState::reserved_increment;
    }
    return last.get_reserved_count() != 0 ? last.make_next_phase_state() : terminated;
  }

  EVENER_INLINE void load_cost_range() const {
    const CostRange cost_range = get_run_state<ProgramT>().round_state.cost_range;
    if (cost_range.round != get_scheduler_state<ProgramT>().round_state.cost_range.round)
      state_.remaining_batches.store(batches_per_round * simt::get_warp_count());
    get_scheduler_state<ProgramT>().round_state.cost_range = cost_range;
  }

  EpochState& state_ = get_scheduler_state<ProgramT>().epoch_state;
  TerminationDetector& termination_detector_ = get_run_state<ProgramT>().grid_state.get_termination_detector();
  DeferredStacks<ProgramT> deferred_stacks_;
};

}  // namespace evener::detail
