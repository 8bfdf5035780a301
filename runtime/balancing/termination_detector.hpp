// Credit-based detection of the end of a run, or of an epoch (a phase or a cost round).
//
// Each partition of the initial tasks, each unclaimed chunk of a broadcast and each parcel in transit carries a credit,
// and a block holds one while any of its warps has work. Only a holder issues new credits, so once the count is zero it
// stays zero. A block with deferred tasks reserves a credit in the next epoch. The block that returns the last credit
// of an epoch activates the reserved ones.
#pragma once

#include <evener/runtime/policies/concepts.hpp>

namespace evener::detail {

// Packed into one word, so that one atomic updates it and one load reads it.
struct TerminationState {
  static constexpr std::uint64_t reserved_increment = 1 << 18;
  static constexpr std::uint64_t stop_flag = 1 << 29;
  static constexpr std::uint64_t terminated_flag = 1 << 30;
  static constexpr std::uint64_t round_parity_flag = 1U << 31;
  static constexpr std::uint64_t phase_increment = std::uint64_t{1} << 32;

  std::uint64_t bits;

  EVENER_INLINE unsigned get_active_count() const { return static_cast<unsigned>(bits % reserved_increment); }
  EVENER_INLINE unsigned get_reserved_count() const {
    return static_cast<unsigned>(bits % stop_flag / reserved_increment);
  }
  EVENER_INLINE unsigned get_phase() const { return static_cast<unsigned>(bits / phase_increment); }
  EVENER_INLINE bool has_flag(std::uint64_t flag) const { return (bits & flag) != 0; }

  // Differs between consecutive epochs. That suffices for a block with a reservation, because the next epoch cannot end
  // without it.
  EVENER_INLINE std::uint64_t get_epoch_id() const { return bits & ~(round_parity_flag - 1); }

  EVENER_INLINE TerminationState make_state_after_leave(bool reserve) const {
    return {bits + (reserve ? reserved_increment : 0) - 1};
  }
  EVENER_INLINE TerminationState make_next_round_state() const {
    return {(get_epoch_id() ^ round_parity_flag) + get_reserved_count()};
  }
  EVENER_INLINE TerminationState make_next_phase_state() const {
    return {get_epoch_id() + phase_increment + get_reserved_count()};
  }
};

// Lives in global memory. The stored word excludes the `partition_count` credits of the initial tasks, so that it is
// zero between runs. Call all members from a single lane.
class alignas(128) TerminationDetector {
 public:
  EVENER_INLINE void issue_credits(unsigned count) { word_.add(count); }

  // For a parcel that no block has requested. The limit leaves headroom for all warps to exceed it at once.
  EVENER_INLINE bool try_issue_credit(unsigned partition_count) {
    if (TerminationState{word_.fetch_add(1) + partition_count}.get_active_count() < policy::max_stored_parcels)
      return true;
    return_credit();
    return false;
  }

  // Relaxed order suffices if no epoch follows: GridState::register_block_exit() publishes the results.
  EVENER_INLINE void return_credit() { word_.subtract(1); }

  // Returns the block's last credit of an epoch; the result is the updated state. Each block releases its writes, and
  // the last one acquires them all.
  EVENER_INLINE TerminationState leave_epoch(unsigned partition_count, bool reserve) {
    const std::uint64_t change = TerminationState{}.make_state_after_leave(reserve).bits;
    return {word_.fetch_add<simt::Order::acq_rel>(change) + change + partition_count};
  }

  // For the block that returned the last credit, or holds the only one. It adds instead of storing, so that an acquire
  // of the new state also synchronizes with every earlier leave_epoch().
  template <simt::Order MemoryOrder>
  EVENER_INLINE void advance_epoch(TerminationState from, TerminationState to) {
    word_.add<MemoryOrder>(to.bits - from.bits);
  }

  template <simt::Order MemoryOrder = simt::Order::relaxed>
  EVENER_INLINE TerminationState load_state(unsigned partition_count) const {
    return {word_.load<MemoryOrder>() + partition_count};
  }

  // Prevents any further epoch from starting. Call at most once, while holding a credit.
  EVENER_INLINE void request_stop() { word_.add(TerminationState::stop_flag); }

  EVENER_INLINE void reset() { word_.store(0); }

 private:
  simt::GlobalAtomic<std::uint64_t> word_;
};

}  // namespace evener::detail
