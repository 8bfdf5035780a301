// Slot allocation for the multi-producer, multi-consumer FIFO queues. A ticket is a position in the queue and cannot be
// returned. A caller therefore first acquires a credit, which it can return, and only then takes a ticket, which cannot
// fail. Each step is one fetch-and-add for a whole group.
#pragma once

#include <evener/simt/warp.hpp>
#include <utility>

namespace evener::queues {

// A counting semaphore with a signed value. It is negative while callers that found too few credits have yet to refund
// what they subtracted.
class alignas(128) CreditSemaphore {
 public:
  EVENER_HOST_DEVICE explicit CreditSemaphore(unsigned credits = 0) : word_() { word_.get_nonatomic() = credits; }

  EVENER_INLINE int load() const { return static_cast<int>(word_.load()); }
  EVENER_INLINE void add(unsigned count) { word_.add(count); }

  // Returns the previous value.
  EVENER_INLINE int subtract(unsigned count) { return static_cast<int>(word_.fetch_sub(count)); }

  // Call after subtract(max_count) has returned `previous_credits`. Keeps between `min_count` and `max_count` credits,
  // or none, and refunds the rest. Returns the number kept.
  EVENER_INLINE unsigned refund_excess(int previous_credits, unsigned min_count, unsigned max_count) {
    const unsigned acquired_count =
        std::int64_t{previous_credits} >= min_count ? simt::min(max_count, static_cast<unsigned>(previous_credits)) : 0;
    if (acquired_count != max_count) add(max_count - acquired_count);
    return acquired_count;
  }

  // Acquires between `min_count` and `max_count` credits. Returns 0 only if `should_fail()` is true, since a shortage
  // may be transient: other callers may be about to add or refund credits.
  template <std::predicate ShouldFail>
  EVENER_INLINE unsigned try_acquire(unsigned min_count, unsigned max_count, ShouldFail should_fail) {
    for (;;) {
      if (const unsigned acquired_count = refund_excess(subtract(max_count), min_count, max_count); acquired_count != 0)
        return acquired_count;
      // Wait with loads only. Many callers that retried the subtraction would keep the value negative.
      do {
        if (should_fail()) return 0;
        simt::backoff();
      } while (load() < static_cast<int>(min_count));
    }
  }

 private:
  // Counters that are closer together may share an L2 cache slice, which serializes their atomics.
  [[maybe_unused]] simt::Array<std::byte, 1024> padding_{};
  simt::GlobalAtomic<unsigned> word_;
};

// The next ticket to pop and the number of items, packed in one word so that a load gives a consistent snapshot. A
// queue operation takes effect when it takes its tickets.
class TicketCounter {
 public:
  struct TicketRange {
    unsigned first, count;
  };

  EVENER_HOST_DEVICE explicit TicketCounter(unsigned first = 0) : word_() {
    word_.get_nonatomic() = std::uint64_t{first} << 32 | bias;
  }

  EVENER_INLINE unsigned size() const { return decode_size(word_.load()); }
  EVENER_INLINE unsigned get_head() const { return static_cast<unsigned>(word_.load() >> 32); }
  EVENER_HOST_DEVICE unsigned get_size_nonatomic() const { return decode_size(word_.get_nonatomic()); }

  EVENER_INLINE unsigned take_push_tickets(unsigned count) {
    const std::uint64_t old_word = word_.fetch_add(count);
    return static_cast<unsigned>(old_word >> 32) + static_cast<unsigned>(old_word) - bias;
  }

  // Allows `count` more items to be popped. The published items need not be the oldest, so a consumer may still have to
  // wait for its item.
  EVENER_INLINE void publish(unsigned count) { published_items_.add(count); }

  // Takes tickets for up to `max_count` items, or none if the queue is empty. `max_count` must not be 0.
  EVENER_INLINE TicketRange take_pop_tickets(unsigned max_count) {
    const unsigned count = published_items_.try_acquire(1, max_count, [&] { return size() == 0; });
    if (count == 0) return {};
    return {static_cast<unsigned>(word_.fetch_add((std::uint64_t{count} << 32) - count) >> 32), count};
  }

 private:
  // Added to the stored size. Nothing orders a credit after its ticket, so a pop may update the word before the
  // matching push does, and must not borrow from the upper half.
  static constexpr unsigned bias = 1U << 31;

  EVENER_HOST_DEVICE static unsigned decode_size(std::uint64_t word) {
    return simt::max(static_cast<unsigned>(word), bias) - bias;
  }

  alignas(128) simt::GlobalAtomic<std::uint64_t> word_;
  CreditSemaphore published_items_;
};

// The sequence number of a ring slot, which is reused in each generation (one pass around the ring). It gives access
// first to the slot's writer and then to its readers. A `generation` is identified by its first ticket.
class SlotSequence {
 public:
  EVENER_HOST_DEVICE explicit SlotSequence(unsigned first_generation = 0) : word_() {
    word_.get_nonatomic() = 2 * first_generation;
  }

  EVENER_INLINE void wait_until_free(unsigned generation) const {
    // Pairs with mark_free().
    while (word_.load<simt::Order::acquire>() != 2 * generation) simt::backoff();
  }

  EVENER_INLINE void mark_filled(unsigned generation) { word_.store<simt::Order::release>(2 * generation + 1); }

  EVENER_INLINE void wait_until_filled(unsigned generation) const {
    // Pairs with mark_filled().
    while (word_.load<simt::Order::acquire>() != 2 * generation + 1) simt::backoff();
  }

  EVENER_INLINE void mark_free(unsigned next_generation) { word_.store<simt::Order::release>(2 * next_generation); }

 private:
  simt::GlobalAtomic<unsigned> word_;
};

// A larger batch could overflow a CreditSemaphore when every warp of a device subtracts from it at once.
inline constexpr unsigned max_batch_size = 4096;

}  // namespace evener::queues
