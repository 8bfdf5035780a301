#pragma once

#include <evener/queues/segment_pool.hpp>

namespace evener::queues {

// A doubly linked list of segments that one warp owns, indexed from the bottom. Lives in shared memory; the
// zero-initialized state is empty. Any lanes of the warp may call grow_to() concurrently. Call the other members from
// one lane at a time.
class SegmentChain {
 public:
  struct SegmentPosition {
    Segment segment;
    unsigned index;  // within the segment
  };

  // Returns the position of item `item_index`, after growing the chain to contain it. If the pool is exhausted, or
  // growth is needed and `may_grow` is false, the segment is no_segment and has_failed() is true until clear(). Most
  // accesses are near the top, so counting down from there is cheaper than a division.
  EVENER_INLINE SegmentPosition grow_to(const SegmentPoolRef& pool, unsigned item_index, unsigned items_per_segment,
                                        bool may_grow) {
    for (unsigned attempt = 0;; ++attempt) {
      const ChainEnd end = load_end<simt::Order::acquire>();  // pairs with try_push_top()
      if (item_index < end.length * items_per_segment) [[likely]] {
        if (item_index < items_per_segment) return {bottom_, item_index};
        Segment segment = end.top;
        unsigned first = (end.length - 1) * items_per_segment;
        EVENER_NO_UNROLL
        for (; first > item_index; first -= items_per_segment) segment = pool.get_links(segment).below;
        return {segment, item_index - first};
      }
      // The lock is acquired and released within one iteration, so lanes that run in lockstep cannot deadlock on it.
      const unsigned lock_state = lock_.compare_exchange<simt::Order::acquire>(unlocked, locked);
      if (lock_state == failed) return {no_segment, 0};
      if (lock_state == unlocked) {
        const ChainEnd current_end = load_end();
        const bool is_in_range =
            item_index < current_end.length * items_per_segment || (may_grow && try_push_top(pool, current_end));
        lock_.store<simt::Order::release>(is_in_range ? unlocked : failed);
      } else {
        simt::yield_then_backoff(attempt);
      }
    }
  }

  EVENER_INLINE bool has_failed() const { return lock_.load() == failed; }

  EVENER_INLINE unsigned length() const { return load_end().length; }

  EVENER_INLINE Segment get_bottom() const { return bottom_; }

  // Releases to the pool the segments that the first `item_count` items do not need.
  EVENER_INLINE void trim(const SegmentPoolRef& pool, unsigned item_count, unsigned items_per_segment) {
    while (length() * items_per_segment >= item_count + items_per_segment) pool.release(pop_top(pool));
  }

  EVENER_INLINE void clear(const SegmentPoolRef& pool) {
    trim(pool, 0, 1);
    lock_.store(unlocked);
  }

  EVENER_INLINE Segment pop_top(const SegmentPoolRef& pool) {
    const ChainEnd end = load_end();
    store_end({end.length > 1 ? pool.get_links(end.top).below : no_segment, end.length - 1});
    return end.top;
  }

  EVENER_INLINE Segment pop_bottom(const SegmentPoolRef& pool) {
    const ChainEnd end = load_end();
    const Segment bottom = bottom_;
    if (end.length > 1) bottom_ = pool.get_links(bottom).above;
    store_end({end.top, end.length - 1});
    return bottom;
  }

  // Makes `segment` the only one of an empty chain.
  EVENER_INLINE void initialize_with(Segment segment) {
    bottom_ = segment;
    store_end({segment, 1});
  }

 private:
  static constexpr unsigned unlocked = 0, locked = 1, failed = 2;

  struct ChainEnd {
    Segment top;
    unsigned length;
  };

  template <simt::Order O = simt::Order::relaxed>
  EVENER_INLINE ChainEnd load_end() const {
    const std::uint64_t bits = end_.load<O>();
    return {static_cast<Segment>(bits), static_cast<unsigned>(bits >> 32)};
  }

  template <simt::Order O = simt::Order::relaxed>
  EVENER_INLINE void store_end(ChainEnd end) {
    end_.store<O>(std::uint64_t{end.length} << 32 | end.top);
  }

  EVENER_INLINE bool try_push_top(const SegmentPoolRef& pool, ChainEnd end) {
    const Segment segment = pool.acquire(end.length);
    if (segment == no_segment) return false;
    if (end.length == 0) {
      bottom_ = segment;
    } else {
      pool.get_links(segment).below = end.top;
      pool.get_links(end.top).above = segment;
    }
    store_end<simt::Order::release>({segment, end.length + 1});  // pairs with grow_to(), which follows the links
    return true;
  }

  simt::SharedAtomic<std::uint64_t> end_;  // one word, so that a reader gets a consistent top and length
  Segment bottom_;
  simt::SharedAtomic<unsigned> lock_;
};

}  // namespace evener::queues
