// The global state through which large ranges reach all idle blocks at once.
#pragma once

#include <evener/runtime/balancing/grid_state.hpp>
#include <evener/runtime/ranges/range_descriptor.hpp>

namespace evener::detail {

using SlotMask = std::uint32_t;

inline constexpr unsigned broadcast_slot_count = 32;
inline constexpr unsigned initial_range_slot = broadcast_slot_count;  // has only a tail cursor

struct ChunkClaim {
  unsigned slot;
  unsigned chunk_index;
};

// Each slot holds one range, until every block that has claimed a chunk of it has released the slot. The
// zero-initialized board is empty. Call members from a single lane, unless noted otherwise.
template <class Range>
class BroadcastBoard {
 public:
  // On success, the caller must call either cancel_reservation(), or open() and then publish().
  EVENER_INLINE bool try_reserve(unsigned slot, unsigned chunk_count) {
    // Pairs with release_slots().
    return slots_[slot].holder_count.word.template compare_exchange<simt::Order::acquire>(0, chunk_count) == 0;
  }

  // An addition, so that the next try_reserve() still synchronizes with the previous holders.
  EVENER_INLINE void cancel_reservation(unsigned slot, unsigned chunk_count) {
    slots_[slot].holder_count.word.subtract(chunk_count);
  }

  // Idle blocks start to poll the slot at once, so that they are waiting when publish() takes effect.
  EVENER_INLINE void open(const RangeDescriptor<Range>& descriptor) {
    open_mask_.word.set_bits(1U << descriptor.slot);
    slots_[descriptor.slot].descriptor = descriptor;
    tail_cursors_[descriptor.slot].word.store(0);
  }

  EVENER_INLINE void publish(unsigned slot, unsigned chunk_count) {
    slots_[slot].unclaimed_count.word.template store<simt::Order::release>(
        chunk_count);  // pairs with try_claim_chunk()
  }

  EVENER_INLINE SlotMask load_open_mask() const { return open_mask_.word.load(); }

  // Claims a chunk in one of the slots of `open_mask`, which must not be 0.
  EVENER_INLINE simt::Optional<ChunkClaim> try_claim_chunk(SlotMask open_mask) {
    constexpr unsigned max_attempts = 8;      // several times as long as publish() takes
    const unsigned rotation = simt::block();  // spreads the blocks over the open slots
    const unsigned slot = (simt::lowest_bit(simt::rotate_left(open_mask, rotation)) - rotation) % broadcast_slot_count;
    EVENER_NO_UNROLL
    for (unsigned attempt = 0; attempt < max_attempts && (open_mask >> slot & 1) != 0; ++attempt) {
      open_mask = load_open_mask();
      const auto count =
          static_cast<std::int64_t>(slots_[slot].unclaimed_count.word.template fetch_sub<simt::Order::acquire>(1));
      if (count <= 0) continue;
      if (count == 1) open_mask_.word.keep_bits(~(1U << slot));
      return ChunkClaim{slot, static_cast<unsigned>(count - 1)};
    }
    return {};
  }

  // Any lane of a holder may read it.
  EVENER_INLINE const RangeDescriptor<Range>& get_descriptor(unsigned slot) const { return slots_[slot].descriptor; }

  // For a holder. Returns the offset of `task_count` tasks in the tail, which may be past its end.
  EVENER_INLINE std::uint64_t claim_from_tail(unsigned slot, unsigned task_count) {
    return tail_cursors_[slot].word.fetch_add(task_count);
  }

  // For a block that has claimed another chunk in a slot that it still holds.
  EVENER_INLINE void merge_holds(unsigned slot) { slots_[slot].holder_count.word.subtract(1); }

  EVENER_INLINE void release_slots(SlotMask slots) {
    EVENER_NO_UNROLL
    for (; slots != 0; slots &= slots - 1)
      slots_[simt::lowest_bit(slots)].holder_count.word.template subtract<simt::Order::release>(1);
  }

  // Warp-collective, in the last block of a run.
  EVENER_INLINE void reset() {
    slots_[simt::lane()].holder_count.word.store(0);
    if (simt::is_leader()) tail_cursors_[initial_range_slot].word.store(0);
  }

 private:
  struct Slot {
    CacheAligned<std::uint64_t> unclaimed_count;  // signed: each failed claim lowers it further
    CacheAligned<unsigned> holder_count;          // includes the unclaimed chunks
    RangeDescriptor<Range> descriptor;
  };

  CacheAligned<SlotMask> open_mask_;  // the slots with unclaimed chunks
  simt::Array<Slot, broadcast_slot_count> slots_;
  simt::Array<CacheAligned<std::uint64_t>, broadcast_slot_count + 1> tail_cursors_;
};

}  // namespace evener::detail
