// Maps the tickets of a segmented queue to segments, and tracks which items have been written and released.
#pragma once

#include <evener/queues/segment_pool.hpp>
#include <evener/queues/ticket_counter.hpp>

namespace evener::queues {

// A ring with one entry per segment-sized range of tickets, plus metadata for each pool segment: a count of its
// released items, and a bitmap of its written items. Call each member from a single lane, with tickets within one
// segment.
class SegmentDirectory {
 public:
  using Word = simt::GlobalAtomic<unsigned>;

  struct Entry {
    SlotSequence sequence;
    Word segment;
    Word consumed_count;  // tickets whose consumers no longer need the entry
  };

  EVENER_HOST_DEVICE static constexpr unsigned get_metadata_word_count(unsigned items_per_segment) {
    return 1 + divide_up(items_per_segment, 32U);
  }

  SegmentDirectory() = default;

  // `tickets_per_generation` is the number of entries times 2^shift. `metadata` must be zero-initialized.
  SegmentDirectory(Entry* entries, Word* metadata, unsigned shift, unsigned tickets_per_generation)
      : entries_(entries), metadata_(metadata), shift_(shift), tickets_per_generation_(tickets_per_generation) {}

  EVENER_HOST_DEVICE unsigned get_items_per_segment() const { return 1U << shift_; }
  EVENER_INLINE unsigned get_offset(unsigned ticket) const { return ticket & (get_items_per_segment() - 1); }

  EVENER_INLINE void insert(unsigned ticket, Segment segment) const {
    get_entry(ticket).sequence.wait_until_free(get_generation(ticket));
    get_entry(ticket).segment.get_nonatomic() = segment;
    get_entry(ticket).sequence.mark_filled(get_generation(ticket));
  }

  EVENER_INLINE Segment look_up(unsigned ticket) const {
    const Entry& entry = get_entry(ticket);
    entry.sequence.wait_until_filled(get_generation(ticket));
    return entry.segment.get_nonatomic();
  }

  EVENER_INLINE void mark_written(Segment segment, unsigned ticket, unsigned count) const {
    for_each_mask(segment, ticket, count, [](Word& bits, unsigned mask) { bits.set_bits<simt::Order::release>(mask); });
  }

  // Waits until the items are written. Once all consumers of the segment have passed this call, the entry is free for
  // the next generation, however long they take to read their items.
  EVENER_INLINE void wait_until_written(Segment segment, unsigned ticket, unsigned count) const {
    for_each_mask(segment, ticket, count, [](const Word& bits, unsigned mask) {
      // Pairs with mark_written().
      while ((bits.load<simt::Order::acquire>() & mask) != mask) simt::backoff();
    });
    if (add_and_test_complete(get_entry(ticket).consumed_count, count))
      get_entry(ticket).sequence.mark_free(get_generation(ticket) + tickets_per_generation_);
  }

  // Returns whether all of the segment's items are now released. If so, its metadata has been reset to zero.
  EVENER_INLINE bool release(Segment segment, unsigned count) const {
    if (!add_and_test_complete(get_metadata(segment)[0], count)) return false;
    for_each_mask(segment, 0, get_items_per_segment(), [](Word& bits, unsigned) { bits.store(0); });
    return true;
  }

 private:
  EVENER_INLINE Entry& get_entry(unsigned ticket) const {
    return entries_[(ticket & (tickets_per_generation_ - 1)) >> shift_];
  }
  EVENER_INLINE unsigned get_generation(unsigned ticket) const { return ticket & ~(tickets_per_generation_ - 1); }
  EVENER_INLINE Word* get_metadata(Segment segment) const {
    return metadata_ + std::size_t{segment} * get_metadata_word_count(get_items_per_segment());
  }

  // Adds `count` to `counter`, and returns whether that completes the segment. Every caller's addition is a release;
  // the last caller acquires them all and resets the counter.
  EVENER_INLINE bool add_and_test_complete(Word& counter, unsigned count) const {
    const bool is_complete = counter.fetch_add<simt::Order::acq_rel>(count) + count == get_items_per_segment();
    if (is_complete) counter.store(0);
    return is_complete;
  }

  template <class Function>
  EVENER_INLINE void for_each_mask(Segment segment, unsigned ticket, unsigned count, Function function) const {
    EVENER_NO_UNROLL
    for (unsigned offset = get_offset(ticket), end = offset + count; offset < end; offset = offset / 32 * 32 + 32) {
      function(get_metadata(segment)[1 + offset / 32], simt::make_low_mask(simt::min(end - offset, 32U))
                                                           << offset % 32);
    }
  }

  Entry* entries_ = nullptr;
  Word* metadata_ = nullptr;
  unsigned shift_ = 0;
  unsigned tickets_per_generation_ = 0;
};

}  // namespace evener::queues
