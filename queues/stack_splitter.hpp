#pragma once

#include <evener/queues/spilling_stack.hpp>

namespace evener::queues {

// Removes part of a stack's items for transfer to another worker. All members are warp-collective.
class StackSplitter : SpillingStack {
 public:
  // Two half batches cost as much to run as two full batches. A stack that holds a single batch is therefore
  // transferred without splitting, unless it `is_about_to_run`.
  EVENER_INLINE StackSplitter(const SpillingStack& stack, bool is_about_to_run)
      : SpillingStack(stack), is_about_to_run_(is_about_to_run) {}

  // Moves about half of the items, including the oldest, to `other`, an empty stack of the same shape in this block.
  // This stack keeps at least one of two items, and must not have overflowed. Returns false, having moved nothing, if
  // no segment was available.
  EVENER_INLINE bool split_into(const SpillingStack& other, bool keeps_order) const {
    if (state_->spilled_count == 0) {
      const unsigned moved_count = split_interleaved(other.get_cache_address(0), cache_.capacity);
      if (simt::is_leader()) other.state_->count.get_nonatomic() = moved_count;
      return true;
    }
    const Parcel parcel = split_off(keeps_order);
    if (simt::is_leader()) other.adopt_parcel(parcel);
    return parcel.count != 0;
  }

  // Like split_into(), for a stack in any block. Returns the oldest segment, or else a new one with half of the items.
  EVENER_INLINE Parcel split_off(bool keeps_order) const {
    const unsigned oldest_count = simt::min(state_->spilled_count, shape_.items_per_segment);
    if (oldest_count != 0 && oldest_count < get_counts().size()) {
      const Parcel parcel = simt::run_on_leader([&] {
        state_->spilled_count -= oldest_count;
        return Parcel{state_->chain.pop_bottom(pool_), oldest_count};
      });
      if (!keeps_order) swap_oldest_items(parcel);
      return parcel;
    }
    const Segment segment = simt::run_on_leader([&] {
      const bool has_spare = state_->chain.length() > (oldest_count != 0 ? 1 : 0);
      return has_spare ? state_->chain.pop_top(pool_) : pool_.acquire(0);
    });
    if (segment == no_segment) return {};
    return {segment, split_interleaved(pool_.data(segment), shape_.items_per_segment)};
  }

  // Returns a new segment with the newest batch, or an empty parcel if no segment is available. The stack must not be
  // empty or need a refill.
  EVENER_INLINE Parcel split_off_newest() const {
    const Segment segment = simt::run_on_leader([&] { return pool_.acquire(simt::get_clock_hash()); });
    if (segment == no_segment) return {};
    const Batch batch = pop(simt::min(shape_.batch_size, shape_.items_per_segment));
    copy_out(batch, pool_.data(segment));
    return {segment, batch.count};
  }

  // Moves the items for which `predicate(address)` is true to the top of `other`, a stack with the same item size. Both
  // parts keep their order, to within a batch. Returns false if this stack had lost items, as refill_cache() does.
  template <std::predicate<const std::byte*> Predicate>
  EVENER_INLINE bool move_if(const SpillingStack& other, Predicate predicate) const {
    if (!write_back()) return false;
    unsigned remaining_count = state_->spilled_count;
    Segment segment = simt::run_on_leader([&] {
      state_->chain.trim(pool_, simt::exchange(state_->spilled_count, 0), shape_.items_per_segment);
      return simt::exchange(state_->chain, {}).get_bottom();
    });
    while (remaining_count != 0) {
      const unsigned count = simt::min(remaining_count, shape_.items_per_segment);
      EVENER_NO_UNROLL
      for (unsigned first = 0; first < count; first += simt::warp_size) {
        if (first + simt::lane() < count) {
          const std::byte* item = pool_.data(segment) + (first + simt::lane()) * item_bytes();
          predicate(item) ? other.write_copy(other.reserve(1), item) : write_copy(reserve(1), item);
        }
        simt::sync_warp();
      }
      remaining_count -= count;
      segment = simt::run_on_leader([&] {
        const Segment next = remaining_count != 0 ? pool_.get_links(segment).above : no_segment;
        pool_.release(segment);
        return next;
      });
    }
    return true;
  }

  // Pushes a parcel's items, and frees its segment.
  EVENER_INLINE void restore_parcel(Parcel parcel) const {
    simt::run_on_leader([&] {
      const std::byte* items = pool_.data(parcel.segment);
      write_each(reserve(parcel.count), parcel.count, [&](std::byte* address, unsigned i) {
        simt::copy_words(address, items + i * item_bytes(), item_bytes());
      });
      pool_.release(parcel.segment);
    });
  }

 private:
  // Splits the items into alternating runs: the oldest run moves to `to`, the next stays, and so on. In a depth-first
  // stack this halves every tree level, and therefore the work. The items must all be in the cache or all in one
  // segment. Returns the number moved.
  EVENER_INLINE unsigned split_interleaved(std::byte* to, unsigned max_count) const {
    const unsigned size = get_counts().size();
    const bool is_spilled = state_->spilled_count != 0;
    std::byte* items = is_spilled ? get_segment_span(0).first : get_cache_address(0);
    const bool moves_all = size <= shape_.batch_size && !is_about_to_run_;
    const unsigned run_length = simt::min_of(simt::warp_size, max_count, moves_all ? size : divide_up(size, 2U));
    unsigned moved_count = 0;
    bool is_outgoing_run = true;
    EVENER_NO_UNROLL
    for (unsigned index = 0; index < size; index += run_length, is_outgoing_run = !is_outgoing_run) {
      const unsigned count = simt::min(run_length, size - index);
      const bool should_move = is_outgoing_run && moved_count + count <= max_count;
      std::byte* address =
          should_move ? to + moved_count * cache_.item_bytes : items + (index - moved_count) * cache_.item_bytes;
      simt::warp_copy(address, items + index * cache_.item_bytes, count * cache_.item_bytes);
      if (should_move) moved_count += count;
    }
    set_counts(is_spilled ? size - moved_count : 0, is_spilled ? 0 : size - moved_count);
    return moved_count;
  }

  // The oldest few items of a depth-first stack represent nearly all of its work. To balance it, every second one of
  // the parcel's oldest items is swapped with an item from the bottom of the remaining stack.
  EVENER_INLINE void swap_oldest_items(Parcel parcel) const {
    constexpr unsigned max_swap_count = 64;
    const StackCounts remaining = get_counts();
    const unsigned count = simt::min_of(
        parcel.count / 2, remaining.spilled_count != 0 ? remaining.spilled_count : remaining.count, max_swap_count);
    const unsigned words_per_item = cache_.item_bytes / unsigned{sizeof(simt::Word)};
    auto* parcel_words = reinterpret_cast<simt::Word*>(pool_.data(parcel.segment));
    auto* stack_words = reinterpret_cast<simt::Word*>(
        remaining.spilled_count != 0 ? pool_.data(state_->chain.get_bottom()) : get_cache_address(0));
    EVENER_NO_UNROLL
    for (unsigned i = simt::lane(); i < count * words_per_item; i += simt::warp_size) {
      const simt::Word stack_word = stack_words[i];
      stack_words[i] = simt::exchange(parcel_words[i + (i / words_per_item + 1) * words_per_item], stack_word);
    }
    simt::sync_warp();
  }

  bool is_about_to_run_;
};

}  // namespace evener::queues
