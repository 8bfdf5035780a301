// Keeps the tasks of a large request from contending for its RequestState.
//
// A warp caches one request. It adds `bias` references to that request, and then counts the references that its tasks
// create and release, and merges their results, in registers. A flush removes the bias and applies the totals. Tasks of
// any other request in the same batch update their RequestState directly.
#pragma once

#include <evener/runtime/requests/request_state.hpp>
#include <evener/runtime/scheduler/shared_memory.hpp>

namespace evener::detail {

// Members are warp-collective unless noted otherwise. A lane's `slot` is that of its task's request, or no_request if
// it has no task.
template <Program ProgramT>
class RequestAccumulator {
  using Result = partial_result_of<ProgramT>;
  using Value = typename Result::Value;
  using Slots = RequestSlots<Result>;

 public:
  EVENER_INLINE void begin_batch(const Slots& slots, unsigned slot) {
    has_uncached_tasks_ = simt::any(is_uncached(slot));
    if (has_uncached_tasks_ && !simt::exchange(bypasses_cache_, false)) [[unlikely]]
      select_request(slots, slot);
  }

  // Call after admitting requests. Many consist of a single task, and complete sooner if they are not cached.
  EVENER_INLINE void bypass_cache_once() { bypasses_cache_ = true; }

  // Any lane may call this. It may be out of date by a control poll.
  EVENER_INLINE bool is_dropped(const Slots& slots, unsigned slot) const {
    return slot == cached_slot_ ? is_dropped_ : slots.request_states[slot].is_dropped();
  }

  // `delta` is the number of references that this lane has created, minus those that it has released.
  EVENER_INLINE void end_batch(const Slots& slots, unsigned slot, std::int64_t delta, const Value& value) {
    if (has_uncached_tasks_ && !update_directly(slots, slot, delta, value)) [[unlikely]]
      return;
    delta_ += delta;
    value_ = Result::merge(value_, value);
  }

  // Call before the warp waits, since the cached request cannot complete until then, and at each control poll.
  EVENER_INLINE void flush(const Slots& slots) {
    if (cached_slot_ == no_request) return;
    const unsigned slot = simt::exchange(cached_slot_, no_request);
    const auto delta = static_cast<std::uint64_t>(simt::reduce_lanes(simt::exchange(delta_, 0), Plus()));
    const Value value = merge_lanes<Result>(value_);
    value_ = Result::identity();
    simt::run_on_leader([&] {
      slots.request_states[slot].add_result(value);
      get_warp_state().last_slot = slot;
      get_warp_state().last_warp_count =
          static_cast<unsigned>((slots.release_references(slot, bias - delta) + bias / 2) / bias);
    });
  }

  // Whether more than a block of warps had cached this request at its last flush. It is then unlikely to complete
  // before the next control poll, and frequent flushes would contend.
  EVENER_INLINE bool is_request_widespread() const {
    return simt::any(get_warp_state().last_slot == cached_slot_ &&
                     get_warp_state().last_warp_count > simt::get_warp_count());
  }

 private:
  // More than the references that other warps can release between two flushes. 2^15 warps times this fits in 63 bits.
  static constexpr std::uint64_t bias = std::uint64_t{1} << 47;

  EVENER_INLINE static WarpRequestState& get_warp_state() {
    return get_scheduler_state<ProgramT>().request_states[simt::warp()];
  }

  EVENER_INLINE bool is_uncached(unsigned slot) const { return slot != cached_slot_ && slot != no_request; }

  // Caches the request that has the most lanes in this batch.
  EVENER_INLINE void select_request(const Slots& slots, unsigned slot) {
    const unsigned lane_count = simt::count_bits(simt::match_lanes(simt::all_lanes, slot));
    const unsigned score = slot != no_request ? 2 * lane_count + (slot == cached_slot_ ? 1 : 0) : 0;
    const unsigned best_lane = simt::warp_max(score * simt::warp_size + simt::lane()) % simt::warp_size;
    const unsigned best_slot = simt::shuffle_word(simt::all_lanes, slot, best_lane);
    const bool is_new = best_slot != cached_slot_;
    if (is_new) flush(slots);
    cached_slot_ = best_slot;
    has_uncached_tasks_ = simt::any(is_uncached(slot));
    const bool has_background = simt::any(slot < slots.background_slot_count),
               has_urgent = simt::any(slot >= slots.background_slot_count && slot != no_request);
    is_dropped_ = simt::run_on_leader([&] {
      if (has_background) get_warp_state().runnable_flags |= WarpRequestState::background_flag;
      if (has_urgent) get_warp_state().runnable_flags |= WarpRequestState::urgent_flag;
      if (is_new) slots.request_states[best_slot].add_references(bias);
      return is_new ? slots.request_states[best_slot].is_dropped() : is_dropped_;
    });
  }

  // Returns true, and changes nothing, for a lane whose task belongs to the cached request.
  EVENER_INLINE bool update_directly(const Slots& slots, unsigned slot, std::int64_t delta, const Value& value) const {
    if (is_uncached(slot)) {
      slots.request_states[slot].add_result(value);
      if (delta > 0) slots.request_states[slot].add_references(static_cast<std::uint64_t>(delta));
    }
    simt::sync_warp();  // A task's reference also covers the writes of its other lanes.
    if (is_uncached(slot) && delta < 0) slots.release_references(slot, 1);
    return !is_uncached(slot);
  }

  Value value_ = Result::identity();
  std::int64_t delta_ = 0;
  unsigned cached_slot_ = no_request;
  bool bypasses_cache_ = false;
  bool is_dropped_ = false;
  bool has_uncached_tasks_ = false;  // in the current batch
};

}  // namespace evener::detail
