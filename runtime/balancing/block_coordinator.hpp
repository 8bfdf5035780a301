// The coordinator is the one idle warp of a block that stays awake. It claims initial tasks, requests work from other
// blocks, distributes what arrives, and detects termination.
#pragma once

#include <evener/runtime/balancing/fetch_context.hpp>
#include <evener/runtime/control/activity.hpp>
#include <evener/runtime/phases/epoch_scheduler.hpp>
#include <evener/runtime/ranges/chunk_receiver.hpp>

namespace evener::detail {

enum class PollResult : std::uint8_t {
  none,
  has_work,        // or a group request or a pause; this warp has released the coordinator role
  has_requests,    // of a resident program, for this warp to admit; it has released the role
  has_chunk,       // of a broadcast range, for accept_chunk()
  should_sleep,    // the block needs no coordinator, so this warp should suspend
  epoch_complete,  // this block has finished its part of the epoch
  terminated
};

// Call members from a single lane, unless noted otherwise.
template <Program ProgramT>
class BlockCoordinator {
 public:
  // For a block's first coordinator: accounts for the partition that it has claimed, and releases the role.
  EVENER_INLINE void start_with_partition(unsigned partition) {
    state_.holds_credit = accept_partition(partition);
    idle_warps_.release_coordinator_role(state_.holds_credit ? ~simt::WarpMask{0} : 0);
  }

  EVENER_INLINE PollResult poll_for_work(const ProgramT& program) {
    if constexpr (has_epochs<ProgramT> && has_broadcasts<ProgramT>) wait_for_short_chunk();
    PollResult poll_result = PollResult::none;
    for (unsigned poll_count = 1; poll_result == PollResult::none; ++poll_count, simt::spin_once()) {
      const bool block_idle = idle_warps_.are_other_warps_idle();
      poll_result = warp_groups_.has_request() || get_control_cache<ProgramT>().has_flag(BlockControlCache::pause_flag)
                        ? PollResult::has_work
                        : poll_once(program, block_idle);
      if constexpr (is_resident<ProgramT>) {
        if (poll_result == PollResult::none && (block_idle || poll_count % request_poll_period == 0) &&
            program.try_acquire_requests(WarpLoad::idle))
          poll_result = PollResult::has_requests;
      }
      if (poll_result == PollResult::none && poll_count % control_poll_period == 0)
        poll_control_flags(poll_count, block_idle);
    }
    if (poll_result == PollResult::has_work || poll_result == PollResult::has_requests) release_role();
    return poll_result;
  }

  // Warp-collective. Call after poll_for_work() has returned has_chunk. Returns has_work or none.
  EVENER_INLINE PollResult accept_chunk() {
    bool is_due = false;
    const bool has_part = ChunkReceiver<ProgramT>().distribute_chunk([&] {
      // So that the parts are not broadcast again, to blocks that are about to be busy.
      if (simt::exchange(state_.has_idle_scheduler, false)) grid_state_.set_has_idle_scheduler(false);
      is_due = prepare_for_transfer();
      take_credit();
    });
    if (!has_part && !simt::any(is_due)) return PollResult::none;
    simt::run_on_leader([&] { release_role(); });
    return PollResult::has_work;
  }

  // For the coordinator that has started epoch `next`. While its block is the sole active one no parcel can arrive, so
  // the role stays vacant, and a warp that runs out of tasks proceeds directly to the following epoch.
  EVENER_INLINE PollResult start_epoch(TerminationState next) {
    if (next.has_flag(TerminationState::terminated_flag)) return PollResult::terminated;
    if (!EpochScheduler<ProgramT>().will_be_sole_active_block(next)) return PollResult::none;
    get_scheduler_state<ProgramT>().epoch_state.is_sole_active_block.store(1);
    const simt::WarpMask due = EpochScheduler<ProgramT>().enter_epoch(next);
    idle_warps_.release_coordinator_role(0);
    return wake_warps(due) ? PollResult::has_work : PollResult::should_sleep;
  }

  // For a busy warp with cleared stacks. A block's request for work outlives its coordinator, so a parcel can arrive
  // when no warp is idle. Returns whether this warp has received one.
  EVENER_INLINE bool try_receive_unattended_parcel() {
    if (has_store<ProgramT> || !idle_warps_.try_become_coordinator()) return false;
    const simt::Optional<policy::Parcel> parcel =
        grid_state_.has_mail() ? grid_state_.try_receive_segment() : simt::Optional<policy::Parcel>();
    const bool has_work = parcel && accept_parcel(*parcel);
    release_role();
    return has_work;
  }

 private:
  // Work polls per poll of the control flags. A shorter period would delay incoming parcels.
  static constexpr unsigned control_poll_period = 16;
  static constexpr unsigned long_wait_polls = 16 * control_poll_period;
  static constexpr unsigned request_poll_period = 8;  // the same for a service's requests, while the block is busy

  // In a resumed launch, checkpointed tasks may belong to blocks that are not resident. After `yield_polls` an idle
  // block exits, so that one of those can start. After `residency_timeout_polls` it pauses the whole run, since the
  // work that it waits for may depend on a block that has exited, or that could not yield.
  static constexpr unsigned yield_polls = 128, residency_timeout_polls = 1024;

  // A poll of global memory would delay the end of the epoch.
  EVENER_INLINE void wait_for_short_chunk() const {
    constexpr unsigned max_cycles = 1 << 13;
    if (get_scheduler_state<ProgramT>().chunk.is_free()) return;
    const unsigned deadline = simt::get_cycle_count() + max_cycles;
    while (!idle_warps_.are_other_warps_idle() && !PollTimers::is_due(deadline, simt::get_cycle_count()))
      simt::spin_once();
  }

  EVENER_INLINE void poll_control_flags(unsigned poll_count, bool block_idle) {
    refresh_control_cache<ProgramT>(block_idle);
    if (poll_count == long_wait_polls) publish_idle<ProgramT>();
    if (!block_idle || poll_count % yield_polls != 0 || !get_device_layout<ProgramT>().slice.is_resumed) return;
    const bool has_waiting_block = !grid_state_.have_all_blocks_started();
    if (has_waiting_block && try_withdraw_from_launch()) {
      get_control_cache<ProgramT>().flags.fetch_or(BlockControlCache::pause_flag | BlockControlCache::yield_flag);
    } else if (poll_count % residency_timeout_polls == 0 &&
               (has_waiting_block || grid_state_.get_pause_reason() == PauseReason::block_yielded)) {
      pause_run<ProgramT>(PauseReason::requested);
    }
  }

  // Fails if a parcel is in transit to this block, or if the next epoch needs it.
  EVENER_INLINE bool try_withdraw_from_launch() {
    if (state_.holds_credit || (has_epochs<ProgramT> && get_scheduler_state<ProgramT>().epoch_state.has_reservation))
      return false;
    if (state_.has_pending_request && !grid_state_.try_claim_request(simt::block())) return false;
    state_.has_pending_request = false;
    return true;
  }

  EVENER_INLINE static bool is_sole_active_block() {
    return has_epochs<ProgramT> && get_scheduler_state<ProgramT>().epoch_state.is_sole_active_block.load() != 0;
  }

  EVENER_INLINE void release_role() {
    idle_warps_.release_coordinator_role(is_sole_active_block() ? 0 : ~warp_groups_.claimed_mask.load());
  }

  EVENER_INLINE static PollResult to_poll_result(bool found) { return found ? PollResult::has_work : PollResult::none; }

  EVENER_INLINE PollResult poll_once(const ProgramT& program, bool block_idle) {
    if (has_epochs<ProgramT> && block_idle && state_.holds_credit) return PollResult::epoch_complete;
    if (is_sole_active_block()) return PollResult::none;
    if (has_epochs<ProgramT> && !block_idle && !state_.holds_credit)
      return PollResult::none;  // the active warps have yet to publish their deferred masks
    if (block_idle) return_held_credit();
    if (block_idle && !state_.initial_tasks_exhausted) return to_poll_result(fetch_initial_tasks());
    if constexpr (!has_store<ProgramT>) publish_work_request();
    // These loads are in flight at once.
    const SlotMask open_mask = load_open_mask();
    const bool may_have_mail = has_store<ProgramT> || (block_idle && !has_epochs<ProgramT>) || grid_state_.has_mail();
    const TerminationState termination_state =
        block_idle && !is_resident<ProgramT> ? load_termination_state() : TerminationState{1};
    if (has_epochs<ProgramT> && termination_state.has_flag(TerminationState::terminated_flag))
      return PollResult::terminated;
    if (has_epochs<ProgramT> && block_idle && EpochScheduler<ProgramT>().has_reserved_epoch_started(termination_state))
      return to_poll_result(enter_epoch(termination_state));
    if (const simt::Optional<policy::Parcel> parcel = try_receive_segment(program, may_have_mail))
      return to_poll_result(accept_parcel(*parcel));
    if (poll_broadcasts(open_mask, block_idle)) [[unlikely]]
      return PollResult::has_chunk;
    if (is_resident<ProgramT>)
      return block_idle && get_control_cache<ProgramT>().has_flag(BlockControlCache::stop_flag) ? PollResult::terminated
                                                                                                : PollResult::none;
    return !has_epochs<ProgramT> && termination_state.get_active_count() == 0 ? PollResult::terminated
                                                                              : PollResult::none;
  }

  EVENER_INLINE static SlotMask load_open_mask() {
    if constexpr (has_broadcasts<ProgramT>) return ChunkReceiver<ProgramT>().load_open_mask();
    return 0;
  }

  // Returns whether this block has claimed a chunk.
  EVENER_INLINE static bool poll_broadcasts([[maybe_unused]] SlotMask open_mask, [[maybe_unused]] bool block_idle) {
    if constexpr (has_broadcasts<ProgramT>) {
      // In a chain of short ranges, no warp is busy or idle for long enough to poll the control flags.
      if (ChunkReceiver<ProgramT>().try_release_slots(open_mask == 0 && (block_idle || !has_epochs<ProgramT>)))
        refresh_control_cache<ProgramT>(block_idle);
      return open_mask != 0 && ChunkReceiver<ProgramT>().try_claim_chunk(open_mask);
    }
    return false;
  }

  EVENER_INLINE simt::Optional<policy::Parcel> try_receive_segment([[maybe_unused]] const ProgramT& program,
                                                                   [[maybe_unused]] bool may_have_mail) {
    if constexpr (has_store<ProgramT>) {
      return FetchContext<ProgramT>(StackSelector<ProgramT>(Stacks<ProgramT>())).call_policy_fetch(program);
    } else {
      return may_have_mail ? grid_state_.try_receive_segment() : simt::Optional<policy::Parcel>();
    }
  }

  // A block with a reservation acquires all writes of earlier epochs here. Any other block acquires them with its next
  // parcel. Otherwise it needs the acquire only to publish its result again after the finish() hooks, once the last
  // phase callback has read it.
  EVENER_INLINE TerminationState load_termination_state() const {
    if ((phase_callback_takes_result<ProgramT> && has_states<ProgramT>) ||
        (has_epochs<ProgramT> && get_scheduler_state<ProgramT>().epoch_state.has_reservation))
      return grid_state_.get_termination_detector().load_state<simt::Order::acquire>(
          initial_tasks_.get_partition_count());
    return grid_state_.get_termination_detector().load_state(initial_tasks_.get_partition_count());
  }

  EVENER_INLINE void return_held_credit() {
    if (state_.holds_credit) grid_state_.get_termination_detector().return_credit();
    state_.holds_credit = false;
  }

  // Takes the credit that new work carries. One for each block suffices, which keeps the count small in a long run.
  EVENER_INLINE void take_credit() {
    return_held_credit();
    state_.holds_credit = true;
  }

  EVENER_INLINE void publish_work_request() {
    const bool has_idle_scheduler = idle_warps_.has_idle_scheduler(idle_warps_.get_idle_mask());
    if (has_idle_scheduler != state_.has_idle_scheduler) grid_state_.set_has_idle_scheduler(has_idle_scheduler);
    if (!state_.has_pending_request) grid_state_.request_work();
    state_.has_pending_request = true;
    state_.has_idle_scheduler = has_idle_scheduler;
  }

  EVENER_INLINE bool accept_partition(unsigned partition) {
    state_.initial_tasks_exhausted = partition + 1 >= initial_tasks_.get_partition_count();
    return partition < initial_tasks_.get_partition_count();
  }

  // The remaining functions return whether this warp now has work.
  EVENER_INLINE bool enter_epoch(TerminationState termination_state) {
    return wake_warps(EpochScheduler<ProgramT>().enter_epoch(termination_state));
  }

  EVENER_INLINE bool wake_warps(simt::WarpMask warps) {
    const simt::WarpMask own_mask = 1U << simt::warp();
    if ((warps & ~own_mask) != 0) idle_warps_.wake_warps(warps & ~own_mask);
    return (warps & own_mask) != 0;
  }

  // A partition goes to whichever block asks next, not to the block with its index, which may never become resident.
  EVENER_INLINE bool fetch_initial_tasks() {
    const unsigned partition = grid_state_.claim_initial_partition();
    return accept_partition(partition) && assign_work([&](const Stacks<ProgramT>& stacks) {
             initial_tasks_.push_initial_tasks(partition, 0, simt::get_warp_count(), stacks);
           });
  }

  // Transferred work may come from an epoch that this block has not entered yet.
  EVENER_INLINE bool prepare_for_transfer() {
    if constexpr (!has_epochs<ProgramT>) refresh_best_score<ProgramT>();
    return has_epochs<ProgramT> && !state_.holds_credit &&
           enter_epoch(grid_state_.get_termination_detector().load_state(initial_tasks_.get_partition_count()));
  }

  EVENER_INLINE bool accept_parcel(policy::Parcel parcel) {
    state_.has_pending_request = false;
    const bool due = prepare_for_transfer();
    return assign_work([&](const Stacks<ProgramT>& stacks) { stacks.receive_segment(parcel); }) || due;
  }

  // Calls `fill` to push new work, which carries a credit, onto the stacks of a suspended warp, or else onto this
  // warp's own.
  template <class Fill>
  EVENER_INLINE bool assign_work(Fill fill) {
    const unsigned idle_warp = idle_warps_.claim_idle_warp();
    fill(Stacks<ProgramT>(idle_warp != no_warp ? idle_warp : simt::warp()));
    if (idle_warp != no_warp) idle_warps_.wake_claimed_warp(idle_warp);
    take_credit();
    return idle_warp == no_warp;
  }

  const InitialTasks<ProgramT>& initial_tasks_ = get_block_state<ProgramT>().params.initial_tasks;
  GridState& grid_state_ = get_run_state<ProgramT>().grid_state;
  IdleWarpSet& idle_warps_ = get_scheduler_state<ProgramT>().idle_warps;
  const WarpGroupState& warp_groups_ = get_scheduler_state<ProgramT>().warp_groups;
  CoordinatorState& state_ = get_scheduler_state<ProgramT>().coordinator_state;
};

}  // namespace evener::detail
