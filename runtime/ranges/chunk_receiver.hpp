// The coordinator's part in a broadcast: it claims a chunk, and wakes a warp for each part of it.
#pragma once

#include <evener/runtime/scheduler/shared_memory.hpp>

namespace evener::detail {

// Call members from a single lane of the coordinator, unless noted otherwise.
template <Program ProgramT>
class ChunkReceiver {
  using Range = range_layout_of<ProgramT>;

 public:
  // Returns the slots in which this block could claim a chunk.
  EVENER_INLINE SlotMask load_open_mask() const { return board_.load_open_mask(); }

  // On success, the warp must call distribute_chunk() next.
  EVENER_INLINE bool try_claim_chunk(SlotMask open_mask) const {
    if (!chunk_.is_free()) return false;
    const simt::Optional<ChunkClaim> claim = board_.try_claim_chunk(open_mask);
    if (!claim) return false;
    const auto [slot, chunk_index] = *claim;
    if ((state_.held_slots >> slot & 1) != 0) board_.merge_holds(slot);
    state_.held_slots |= 1U << slot;
    state_.last_slot.store(slot);
    state_.chunk_index = chunk_index;
    return true;
  }

  // Releases the slots of finished chunks, and returns whether it did. That takes a fence, so a few slots are kept
  // unless `has_spare_time`.
  EVENER_INLINE bool try_release_slots(bool has_spare_time) const {
    constexpr unsigned max_held_slots = 4;
    if (simt::count_bits(state_.held_slots) < (has_spare_time ? 1 : max_held_slots) || !chunk_.is_free()) return false;
    board_.release_slots(simt::exchange(state_.held_slots, 0));
    return true;
  }

  // Warp-collective. Assigns parts to suspended warps and, if there are too few, to this one. Returns whether it did
  // the latter. The leader calls `prepare()` before any of them starts.
  template <std::invocable Prepare>
  EVENER_INLINE bool distribute_chunk(Prepare prepare) const {
    copy_descriptor_during(prepare);
    const RangeDescriptor<Range>& descriptor = chunk_.descriptor;
    const unsigned chunk_size = descriptor.chunk_batches * descriptor.batch_size;
    const unsigned begin = state_.chunk_index * chunk_size;
    const unsigned end =
        simt::min(begin + chunk_size, static_cast<unsigned>(descriptor.tail_begin - descriptor.range.begin));
    IdleWarpSet& idle_warps = get_scheduler_state<ProgramT>().idle_warps;
    const simt::WarpMask users = simt::run_on_leader([&] {
      simt::WarpMask claimed = idle_warps.claim_idle_warps(descriptor.chunk_batches);
      if (simt::count_bits(claimed) < descriptor.chunk_batches) claimed |= IdleWarpSet::get_own_mask();
      return claimed;
    });

    // Lane i serves warp i. The last parts of the last chunk may have no tasks.
    const bool is_user = (users >> simt::lane() & 1) != 0;
    const unsigned part_size = divide_up(descriptor.chunk_batches, simt::count_bits(users)) * descriptor.batch_size;
    const unsigned part_begin = simt::min(end, begin + simt::get_rank_in_mask(users) * part_size);
    const AssignedPart part{part_begin, simt::min(end, part_begin + part_size)};
    const unsigned user_count = simt::count_bits(simt::ballot(is_user && !part.is_empty()));
    if (is_user) chunk_.assigned_parts[simt::lane()] = part;
    chunk_.part_sizers[simt::lane()].start();
    simt::run_on_leader([&] { chunk_.open(user_count); });
    if (is_user && simt::lane() != simt::warp()) idle_warps.wake_claimed_warp(simt::lane());
    return (users & IdleWarpSet::get_own_mask()) != 0;
  }

 private:
  // Warp-collective. The loads are in flight while the leader calls `function()`.
  template <std::invocable Function>
  EVENER_INLINE void copy_descriptor_during(Function function) const {
    constexpr unsigned word_count = sizeof(RangeDescriptor<Range>) / sizeof(simt::Word);
    const auto* source =
        reinterpret_cast<const simt::Word*>(simt::assume_global(&board_.get_descriptor(state_.last_slot.load())));
    auto* target = reinterpret_cast<simt::Word*>(&chunk_.descriptor);
    const simt::Word first_word = source[simt::min(simt::lane(), word_count - 1)];
    if (simt::is_leader()) function();
    if (simt::lane() < word_count) target[simt::lane()] = first_word;
    for (unsigned i = simt::warp_size + simt::lane(); i < word_count; i += simt::warp_size) target[i] = source[i];
    simt::sync_warp();
  }

  BroadcastBoard<Range>& board_ = get_run_state<ProgramT>().broadcast_board;
  BlockChunk<Range>& chunk_ = get_scheduler_state<ProgramT>().chunk;
  CoordinatorState& state_ = get_scheduler_state<ProgramT>().coordinator_state;
};

}  // namespace evener::detail
