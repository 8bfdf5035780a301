// One thread's wait for the values of several indices of an ordered range.
#pragma once

#include <evener/procedures/algorithms/ordered_ref.hpp>
#include <evener/procedures/stop_info.hpp>

namespace evener::detail {

struct WaitError {
  StopReason reason = StopReason::none;
  unsigned index = 0;
};

// Each of its `Size` slots waits for one index. A slot whose wait fails keeps a value of zero bytes.
template <class T, std::size_t Size>
class CellPoller {
  using Cell = OrderedCell<T>;
  using Value = published_value_of<T>;

 public:
  EVENER_INLINE CellPoller(const OrderedRef<T>& range, unsigned generation) : range_(range), generation_(generation) {}

  EVENER_INLINE void add_index(unsigned slot, std::uint64_t index, unsigned index_limit) {
    indices_[slot] = static_cast<unsigned>(simt::min<std::uint64_t>(index, UINT32_MAX));
    if (index < index_limit) [[likely]] {
      pending_slots_ |= 1U << slot;
    } else {
      error_ = {StopReason::invalid_wait, indices_[slot]};
    }
  }

  // For the task at `position`, which is in `plan_batch` unless that is null.
  //
  // Lanes that leave a polling loop one by one stay diverged, and then take turns for every later load. The tasks of a
  // plan's batch do not depend on each other, so they leave it together.
  EVENER_INLINE void wait(unsigned position, const PlanBatch* plan_batch) {
    constexpr unsigned polls_before_check = 256, site = (1U << 30) + 2;
    simt::LaneMask group =
        plan_batch != nullptr ? simt::get_converged_lanes<site>(reinterpret_cast<std::uintptr_t>(plan_batch)) : 0;
    for (unsigned poll_count = 0;; simt::yield_then_backoff(poll_count++)) {
      poll_cells();
      if (poll_count == polls_before_check && range_.plan.batches != nullptr) [[unlikely]] {
        const unsigned last_position = check_positions(position);
        // A wait that the plan's graph did not have may be for a lane of the group.
        if (group != 0 && simt::vote_among(group, last_position >= plan_batch->first_position) != 0) group = 0;
      }
      if ((group != 0 ? simt::vote_among(group, pending_slots_ != 0) : pending_slots_) == 0) break;
    }
    simt::acquire_fence();
  }

  EVENER_INLINE Value get_value(std::size_t slot) const { return simt::from_words<Value>(values_[slot].data()); }
  EVENER_INLINE WaitError get_error() const { return error_; }

 private:
  EVENER_INLINE bool is_pending(unsigned slot) const { return (pending_slots_ >> slot & 1) != 0; }

  // All loads are issued before the first is used.
  EVENER_INLINE void poll_cells() {
    simt::Array<typename Cell::Contents, Size> contents{};
    EVENER_UNROLL
    for (unsigned slot = 0; slot < Size; ++slot) {
      if (is_pending(slot)) contents[slot] = range_.get_cells()[indices_[slot]].load();
    }
    EVENER_UNROLL
    for (unsigned slot = 0; slot < Size; ++slot) {
      if (contents[slot].get_generation() != generation_) continue;
      pending_slots_ ^= 1U << slot;
      values_[slot] = contents[slot].words;
      if (contents[slot].tag != generation_) error_ = {StopReason::value_missing, indices_[slot]};
    }
  }

  // Fails the pending slots that the plan has at or after `own_position`, and returns the highest position of any. That
  // takes loads, so only a long wait does it.
  EVENER_INLINE unsigned check_positions(unsigned own_position) {
    unsigned last_position = 0;
    EVENER_UNROLL
    for (unsigned slot = 0; slot < Size; ++slot) {
      if (!is_pending(slot)) continue;
      const unsigned position = range_.plan.get_positions()[indices_[slot]];
      last_position = simt::max(last_position, position);
      if (position < own_position) continue;
      pending_slots_ ^= 1U << slot;
      error_ = {StopReason::invalid_wait, indices_[slot]};
    }
    return last_position;
  }

  const OrderedRef<T>& range_;
  unsigned generation_;
  unsigned pending_slots_ = 0;
  simt::Array<unsigned, Size> indices_{};
  simt::Array<simt::Words<Value>, Size> values_{};
  WaitError error_;
};

}  // namespace evener::detail
