// The chunk of a shared range that a block is working on.
#pragma once

#include <evener/runtime/ranges/range_descriptor.hpp>

namespace evener::detail {

inline constexpr unsigned no_tail_stack = ~0U;

// A warp's first part, in tasks from the start of the range. An empty one means that the warp has none.
struct alignas(8) AssignedPart {
  unsigned begin, end;

  EVENER_INLINE bool is_empty() const { return begin == end; }
};

// The range whose tasks a warp is running from a loop. It is in shared memory, to leave the registers to the tasks.
template <class Range>
struct RunningPart {
  Range range;
  JoinSlot join_slot;
  bool is_from_chunk;
  bool needs_reference;  // It is in a join, and has no reference of its own yet.
};

// Selects how many batches a warp claims from a tail. A short part ends the range evenly on all warps, and a long one
// amortizes the claim. So a part is sized to last, with the tasks that it spawns, for `part_cycles` to twice that.
class PartSizer {
 public:
  static constexpr unsigned part_cycles = 1 << 15;

  EVENER_INLINE void start() { *this = {simt::get_cycle_count(), first_part_batches, 0}; }

  // `fair_share` is the number of batches that the tail has for each warp of the grid.
  EVENER_INLINE unsigned select_batch_count(unsigned fair_share) {
    constexpr unsigned max_batches = 1024;
    const unsigned now = simt::get_cycle_count();
    const unsigned timed_count =
        simt::min(max_batches, last_batch_count * part_cycles >> simt::highest_bit((now - last_claim_cycle) | 1));
    // Equal tasks then end together, and beyond its share a warp takes only short parts.
    const unsigned remaining_share = fair_share - simt::min(fair_share, claimed_batch_count);
    last_batch_count = simt::max(1U, remaining_share != 0 ? simt::min(timed_count, remaining_share) : timed_count / 4);
    last_claim_cycle = now;
    claimed_batch_count += last_batch_count;
    return last_batch_count;
  }

  unsigned last_claim_cycle, last_batch_count, claimed_batch_count;
};

// Lives in shared memory; the zero-initialized state is free. A *user* is a warp that may read the descriptor. The
// chunk is finished once it has no user and its tail is closed. Call members from a single lane.
template <class Range>
class BlockChunk {
 public:
  RangeDescriptor<Range> descriptor;
  simt::Array<AssignedPart, simt::max_warps> assigned_parts;
  simt::Array<PartSizer, simt::max_warps> part_sizers;

  // For the coordinator, which alone opens chunks.
  EVENER_INLINE bool is_free() const { return state_.load<simt::Order::acquire>() == 0; }  // pairs with leave()

  // Call once the descriptor is written. Each of the `user_count` warps with an assigned part must call leave().
  EVENER_INLINE void open(unsigned user_count) {
    const unsigned tail_bits = descriptor.has_tail() ? (descriptor.stack + 1) << tail_shift : 0;
    state_.store<simt::Order::release>(tail_bits | user_count);  // pairs with try_enter_tail()
  }

  // Any lane may call this. Returns the range's stack, or no_tail_stack if the tail is closed.
  EVENER_INLINE unsigned get_tail_stack() const { return (state_.load() >> tail_shift) - 1; }

  // Makes the warp a user, if a tail of `stack` is open.
  EVENER_INLINE bool try_enter_tail(unsigned stack) {
    for (unsigned state = state_.load(); state >> tail_shift == stack + 1;) {
      const unsigned observed = state_.compare_exchange<simt::Order::acquire>(state, state + 1);
      if (observed == state) return true;
      state = observed;
    }
    return false;
  }

  // For a user.
  EVENER_INLINE void close_tail() { state_.fetch_and((1U << tail_shift) - 1); }

  // Returns true if that has finished the chunk. The caller has then acquired the writes of all users.
  EVENER_INLINE bool leave() { return state_.fetch_sub<simt::Order::acq_rel>(1) == 1; }

 private:
  static constexpr unsigned tail_shift = 8;

  simt::SharedAtomic<unsigned> state_;  // the number of users and, above it, 1 + the stack of an open tail
};

}  // namespace evener::detail
