// Gang scheduling of tasks that are wider than one warp.
//
// A warp that selects a wide task claims a group of adjacent warps, itself included, and sends each a request. Each
// member finishes its current batch and joins. The group then runs that procedure's tasks from all members' stacks, one
// at a time, until none is left or it reaches its round limit. The block's other warps continue, and may form other
// groups.
#pragma once

#include <evener/procedures/block_threads.hpp>
#include <evener/procedures/task_thread_group.hpp>
#include <evener/runtime/balancing/idle_warp_set.hpp>
#include <evener/runtime/scheduler/stacks.hpp>

namespace evener::detail {

// The size of the smallest group that the program forms, in warps, or that of its block if it forms none.
template <Program ProgramT, class... Members>
constexpr unsigned get_min_group_size(TypeList<Members...>) {
  constexpr unsigned block_warps = simt::max(block_threads_of<ProgramT> / simt::warp_size, 1U);
  return simt::min_of(
      block_warps, (threads_of<Members> > simt::warp_size ? get_warp_group_size(threads_of<Members>) : block_warps)...);
}

template <Program ProgramT, unsigned MinWarps = get_min_group_size<ProgramT>(typename ProgramT::Procedures())>
using barriers_of = GroupBarriers<MinWarps, simt::max(block_threads_of<ProgramT> / simt::warp_size / MinWarps, 1U)>;

// The maximum number of tasks that a member stages (copies to scratch) per round. More amortizes two barriers, but uses
// more scratch.
EVENER_HOST_DEVICE constexpr unsigned get_staging_capacity(unsigned item_bytes) {
  if (item_bytes <= 16) return 8;
  return item_bytes <= 32 ? 4 : 1;
}

// The number of a procedure's tasks that a group may stage in one round. A staged task cannot be transferred, so long
// tasks are staged one at a time. Lives in shared memory; the zero-initialized limit is one task.
class StagingLimit {
 public:
  EVENER_INLINE unsigned get_limit() const { return simt::max(limit_.load(), 1U); }

  // Whether the tasks are known to take longer than a transfer to another block.
  EVENER_INLINE bool has_long_tasks() const { return limit_.load() - 1 < 4; }

  // Call from a single lane, after a round.
  EVENER_INLINE void record_round(unsigned tasks, unsigned cycles) {
    limit_.exchange(1 + (tasks * round_cycles >> simt::highest_bit(cycles | 1)));
  }

 private:
  // A longer round amortizes its barriers, but withholds tasks from idle workers for longer.
  static constexpr unsigned round_cycles = 1 << 16;

  simt::SharedAtomic<unsigned> limit_;
};

template <Program ProgramT>
using StagingLimits = simt::Array<StagingLimit, Stacks<ProgramT>::runnable_stack_count>;

// Lives in shared memory.
struct WarpGroupState {
  simt::SharedAtomic<simt::WarpMask> claimed_mask;  // Members of any group, and paused warps.
  // Per warp: 0, or the bits of its WarpGroupRequest.
  simt::Array<simt::SharedAtomic<unsigned>, simt::max_warps> requests;
  simt::Array<unsigned, simt::max_warps> staged_counts;  // Tasks that each member staged in this round.
  simt::Array<simt::SharedAtomic<unsigned>, simt::max_warps>
      offered_counts;  // for the next round, indexed by the group's first warp

  EVENER_INLINE bool has_request() const { return requests[simt::warp()].load() != 0; }

  EVENER_INLINE bool try_claim(simt::WarpMask group) {
    for (simt::WarpMask expected = claimed_mask.load(); (expected & group) == 0;) {
      const simt::WarpMask observed =
          claimed_mask.compare_exchange<simt::Order::acquire>(expected, expected | group);  // pairs with leave_group()
      if (observed == expected) return true;
      expected = observed;
    }
    return false;
  }

  // Retries while a warp of `group` belongs to another group. Gives up if this warp receives a request itself.
  EVENER_INLINE bool claim_with_retry(simt::WarpMask group) {
    constexpr unsigned max_attempts = 16;  // More would withhold the warp's tasks from idle blocks for longer.
    EVENER_NO_UNROLL
    for (unsigned attempt = 0; attempt < max_attempts && !has_request(); ++attempt) {
      if (try_claim(group)) return true;
      simt::backoff_long();
    }
    return false;
  }
};

struct WarpGroupRequest {
  unsigned bits = 0;

  EVENER_INLINE static WarpGroupRequest make_request(unsigned stack, unsigned first_warp, unsigned size) {
    return {size << 16 | first_warp << 8 | stack};
  }

  EVENER_INLINE unsigned get_stack_index() const { return bits & 0xff; }
  EVENER_INLINE unsigned get_first_warp() const { return bits >> 8 & 0xff; }
  EVENER_INLINE unsigned get_warp_count() const { return bits >> 16; }
};

// One warp's membership in the warp groups of its block. All members are warp-collective.
template <Program ProgramT>
class WarpGroup {
 public:
  EVENER_INLINE WarpGroup(WarpGroupState& state, IdleWarpSet& idle_warps) : state_(state), idle_warps_(idle_warps) {}

  // Requests a group of `size` warps for `stack`. Does nothing if one of them stays in another group; the caller then
  // retries.
  EVENER_INLINE void request_group(unsigned stack, unsigned size) {
    const unsigned first = simt::min(simt::warp() / size * size, simt::get_warp_count() - size);
    const simt::WarpMask group = simt::make_low_mask(size) << first;
    if (!simt::run_on_leader([&] { return state_.claim_with_retry(group); })) return;
    if (simt::lane() < size)
      state_.requests[first + simt::lane()].store(WarpGroupRequest::make_request(stack, first, size).bits);
    simt::run_on_leader([&] { idle_warps_.wake_warps(group); });
  }

  // Whether this warp is in a group, or has been requested to join one.
  EVENER_INLINE bool is_member() {
    if (request_.bits == 0) request_.bits = simt::warp_max(state_.requests[simt::warp()].load());
    return request_.bits != 0;
  }

  // For a member: whether the group has yet to meet for its first round.
  EVENER_INLINE bool is_forming() const { return round_count_ == 0; }

  EVENER_INLINE unsigned get_stack_index() const { return request_.get_stack_index(); }
  EVENER_INLINE unsigned get_first_warp() const { return request_.get_first_warp(); }

  // Synchronizes the group. Each member copies its newest tasks to its part of `staging_buffer`. Of long tasks it
  // stages at most half, rounded up, so that the rest can still be transferred. Returns false if no task was staged and
  // the group has dissolved.
  EVENER_INLINE bool stage_next_round(const Stacks<ProgramT>& stacks, std::byte* staging_buffer,
                                      const StagingLimits<ProgramT>& staging_limits) {
    if (round_count_++ == max_rounds) {
      if (!ends_with_barrier) sync_group();
      return leave_group();
    }
    const queues::SpillingStack own_stack = stacks[get_stack_index()];
    if (own_stack.needs_refill()) Stacks<ProgramT>::refill_cache(get_stack_index());
    const unsigned staging_capacity = get_staging_capacity(own_stack.item_bytes());
    const bool should_continue = !simt::any(get_control_cache<ProgramT>().has_flag(BlockControlCache::pause_flag));
    const unsigned limit = staging_limits[get_stack_index()].get_limit(), size = own_stack.get_counts().size();
    const bool is_limited = simt::any(limit < staging_capacity * request_.get_warp_count());
    const unsigned offered_count =
        should_continue ? simt::min(staging_capacity, is_limited ? divide_up(size, 2U) : size) : 0;
    const queues::SpillingStack::Batch batch =
        own_stack.pop(is_limited ? get_accepted_count(offered_count, limit) : offered_count);
    if (batch.count != 0) stacks.flush_ref_counts();
    if (round_count_ == 1 || !ends_with_barrier) sync_group();  // The staging buffer is free.
    own_stack.copy_out(batch,
                       staging_buffer + (simt::warp() - get_first_warp()) * staging_capacity * own_stack.item_bytes());
    if (simt::is_leader()) {
      state_.staged_counts[simt::warp()] = batch.count;
      stacks.get_state(get_stack_index()).task_count += batch.count;
      if (!batch.is_cached) Stacks<ProgramT>::add_to_counter(get_stack_index(), ProfileCounter::fetched, batch.count);
    }
    sync_group();
    if (simt::is_leader()) state_.offered_counts[simt::warp()].store(0);
    if (simt::any(state_.staged_counts[get_first_warp() + simt::min(simt::lane(), request_.get_warp_count() - 1)] != 0))
      return true;
    sync_group();  // Otherwise a member that is in its next group could overwrite a count that another has yet to read.
    return leave_group();
  }

 private:
  // More rounds amortize the cost of forming the group, but the members' other stacks wait, and grow, for longer.
  static constexpr unsigned max_rounds = 4;
  // Whether a task's last access to the group's shared memory precedes the barrier in wait_for_other_threads().
  static constexpr bool ends_with_barrier = !has_joins<ProgramT>;

  // Returns how many of this member's `offered_count` tasks are among the first `limit` of the round.
  EVENER_INLINE unsigned get_accepted_count(unsigned offered_count, unsigned limit) const {
    return simt::run_on_leader([&] {
      return simt::min(offered_count,
                       limit - simt::min(limit, state_.offered_counts[get_first_warp()].fetch_add(offered_count)));
    });
  }

  EVENER_INLINE void sync_group() const { barriers_of<ProgramT>::sync(get_first_warp(), request_.get_warp_count()); }

  // Returns false.
  EVENER_INLINE bool leave_group() {
    request_ = {};
    round_count_ = 0;
    simt::run_on_leader([&] {
      state_.requests[simt::warp()].store(0);
      state_.claimed_mask.template fetch_and<simt::Order::release>(~(1U << simt::warp()));  // pairs with try_claim()
    });
    return false;
  }

  WarpGroupState& state_;
  IdleWarpSet& idle_warps_;
  WarpGroupRequest request_;
  unsigned round_count_ = 0;
};

}  // namespace evener::detail
