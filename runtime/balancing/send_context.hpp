// The `worker` argument of a sharing policy's offer() and after_batch().
#pragma once

#include <evener/queues/stack_splitter.hpp>
#include <evener/runtime/scheduler/shared_memory.hpp>
#include <evener/runtime/scheduler/stack_selector.hpp>

namespace evener::detail {

// All members are warp-collective, and return the same value in every lane. Those that transfer tasks return whether
// they did.
template <Program ProgramT>
class SendContext {
 public:
  // A batch of `current_stack` is about to run.
  EVENER_INLINE SendContext(const Stacks<ProgramT>& stacks, unsigned current_stack, bool is_poll_due)
      : stacks_(stacks), current_stack_(current_stack), is_poll_due_(is_poll_due) {}

  EVENER_INLINE static unsigned block() { return simt::block(); }
  EVENER_INLINE static const store_ref_of<ProgramT>& store() { return get_device_layout<ProgramT>().store; }

  // Whether a poll of global memory is due. Polls back off while they lead to no transfer.
  EVENER_INLINE bool is_time_to_look() const { return is_poll_due_; }

  // Returns the best stack to transfer tasks from.
  EVENER_INLINE Surplus surplus() {
    const Surplus found = StackSelector<ProgramT>(stacks_).find_excess_work(current_stack_);
    has_excess_work_ = static_cast<bool>(found);
    return found;
  }

  // Calls `function(stack)` for each stack that has tasks.
  template <std::invocable<unsigned> Function>
  EVENER_INLINE void for_each_stack(Function function) const {
    stacks_.for_each_nonempty(0, Stacks<ProgramT>::runnable_stack_count, [](unsigned) { return true; }, function);
  }

  EVENER_INLINE unsigned size(unsigned stack) const {
    return simt::run_on_leader([&] { return stacks_[stack].get_counts().size(); });
  }

  // The stack's task count divided by the capacity of its shared-memory cache.
  EVENER_INLINE float fill(unsigned stack) const {
    return static_cast<float>(size(stack)) / static_cast<float>(simt::max(stacks_[stack].capacity(), 1U));
  }

  // Returns a random number in [0, 1).
  EVENER_INLINE static float draw() {
    return static_cast<float>(simt::shuffle_word(simt::all_lanes, simt::get_clock_hash(), 0) >> 8) * 0x1p-24F;
  }

  // Transfers half of the stack to a suspended warp of this block.
  EVENER_INLINE bool give_to_neighbour(Surplus surplus) const {
    const unsigned idle_warp = simt::any(get_idle_warps().get_idle_mask() != 0)
                                   ? simt::run_on_leader([] { return get_idle_warps().claim_idle_warp(); })
                                   : no_warp;
    if (idle_warp == no_warp) return false;
    stacks_.flush_ref_counts();
    const bool is_sent =
        make_splitter(surplus.stack).split_into(Stacks<ProgramT>(idle_warp)[surplus.stack], OldestFirst<ProgramT>);
    simt::run_on_leader([&] {
      get_idle_warps().wake_claimed_warp(idle_warp);
      if (is_sent) Stacks<ProgramT>::add_to_counter(surplus.stack, ProfileCounter::intra_block_transfers);
    });
    return is_sent;
  }

  // Sends the oldest tasks to a block that requests work, if that is the best destination. An idle scheduler in any
  // block is best, then a suspended warp of this block, then one of another block. Less than a batch is not worth the
  // transfer.
  EVENER_INLINE bool give_to_block(Surplus surplus) {
    if (!should_poll_requests(surplus)) return false;
    const simt::WarpMask idle_mask = simt::shuffle_word(simt::all_lanes, get_idle_warps().get_idle_mask(), 0);
    if (idle_mask != 0 && simt::any(get_idle_warps().has_idle_scheduler(idle_mask))) return false;
    const WorkRequest request = get_grid_state().find_work_request(simt::get_clock_hash());
    return (request.has_idle_scheduler || (idle_mask == 0 && is_long_running(surplus))) &&
           send_to_mailbox(surplus.stack, request.block);
  }

  // Like give_to_block(), but sends to any block that requests work, including this one.
  EVENER_INLINE bool mail_to_any(Surplus surplus) {
    return should_poll_requests(surplus) &&
           send_to_mailbox(surplus.stack, get_grid_state().find_work_request(simt::get_clock_hash()).block);
  }

  // post_oldest() makes a parcel of the oldest segment, or else of half of the stack; post_newest() of the newest
  // batch. One lane then calls `put(parcel)`, which returns whether it stored the parcel where fetch() will find it.
  template <std::predicate<policy::Parcel> Put>
  EVENER_INLINE bool post_oldest(unsigned stack, Put put) {
    return prepare_to_publish(stack) &&
           publish_parcel({make_splitter(stack).split_off(OldestFirst<ProgramT>), stack}, put);
  }

  template <std::predicate<policy::Parcel> Put>
  EVENER_INLINE bool post_newest(unsigned stack, Put put) {
    return prepare_to_publish(stack) && publish_parcel({make_splitter(stack).split_off_newest(), stack}, put);
  }

  // These three are not for policies.
  EVENER_INLINE bool has_excess_work() const { return has_excess_work_; }
  EVENER_INLINE bool has_sent_inter_block() const { return has_sent_inter_block_; }

  EVENER_INLINE static void prepare_inter_block_transfer() {
    if constexpr (has_epochs<ProgramT>) {
      // Other blocks may now send work back, so this block needs a coordinator again.
      if (simt::is_leader() && get_scheduler_state<ProgramT>().epoch_state.is_sole_active_block.exchange(0) != 0)
        get_idle_warps().wake_coordinator_candidate(~get_scheduler_state<ProgramT>().warp_groups.claimed_mask.load());
    }
    Stacks<ProgramT>().flush_ref_counts();
  }

 private:
  EVENER_INLINE static IdleWarpSet& get_idle_warps() { return get_scheduler_state<ProgramT>().idle_warps; }
  EVENER_INLINE static GridState& get_grid_state() { return get_run_state<ProgramT>().grid_state; }
  EVENER_INLINE queues::StackSplitter make_splitter(unsigned stack) const {
    return {stacks_[stack], stack == current_stack_};
  }

  // Whether half of the stack would keep a block busy for long enough to justify a transfer.
  EVENER_INLINE static bool is_long_running(Surplus surplus) {
    if constexpr (has_warp_groups<ProgramT>) {
      if (simt::any(get_scheduler_state<ProgramT>().staging_limits[surplus.stack].has_long_tasks())) return true;
    }
    return surplus.amount == Surplus::Amount::plenty;
  }

  EVENER_INLINE bool should_poll_requests(Surplus surplus) const {
    return is_poll_due_ && surplus.amount != Surplus::Amount::crumbs;
  }

  EVENER_INLINE bool send_to_mailbox(unsigned stack, unsigned block) {
    static_assert(!has_store<ProgramT>,
                  "evener: under a policy with a Store no block polls its mailbox, so use post_oldest");
    if (block == no_block || !simt::run_on_leader([&] { return get_grid_state().try_claim_request(block); }))
      return false;
    prepare_inter_block_transfer();
    const queues::Parcel tasks = make_splitter(stack).split_off(OldestFirst<ProgramT>);
    simt::run_on_leader([&] { get_grid_state().send_segment(block, {tasks, stack}); });
    return record_inter_block_transfer(stack, tasks.count != 0);
  }

  EVENER_INLINE bool record_inter_block_transfer(unsigned stack, bool is_sent) {
    if (is_sent && simt::is_leader()) Stacks<ProgramT>::add_to_counter(stack, ProfileCounter::inter_block_transfers);
    has_sent_inter_block_ = has_sent_inter_block_ || is_sent;
    return is_sent;
  }

  EVENER_INLINE void refill_cache_if_needed(unsigned stack) const {
    if (simt::run_on_leader([&] { return stacks_[stack].needs_refill(); })) Stacks<ProgramT>::refill_cache(stack);
  }

  // Keeps the batch that is about to run; otherwise a parcel could circulate forever.
  EVENER_INLINE bool prepare_to_publish(unsigned stack) const {
    static_assert(has_store<ProgramT>, "evener: a policy that posts needs a Store, and fetch()");
    refill_cache_if_needed(stack);
    if (size(stack) <= (stack == current_stack_ ? get_device_layout<ProgramT>().stacks[stack].shape.batch_size : 0))
      return false;
    prepare_inter_block_transfer();
    return true;
  }

  template <class Put>
  EVENER_INLINE bool publish_parcel(policy::Parcel parcel, Put put) {
    if (parcel.tasks.count == 0) return false;
    const bool stored = simt::run_on_leader([&] {
      if (!get_grid_state().get_termination_detector().try_issue_credit(
              get_block_state<ProgramT>().params.initial_tasks.get_partition_count()))
        return false;
      if (put(parcel)) return true;
      get_grid_state().get_termination_detector().return_credit();
      return false;
    });
    if (!stored) make_splitter(parcel.stack).restore_parcel(parcel.tasks);
    refill_cache_if_needed(parcel.stack);
    return record_inter_block_transfer(parcel.stack, stored);
  }

  Stacks<ProgramT> stacks_;
  unsigned current_stack_;
  bool is_poll_due_;
  bool has_excess_work_ = true;
  bool has_sent_inter_block_ = false;
};

}  // namespace evener::detail
