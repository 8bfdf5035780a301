// A multi-producer, multi-consumer FIFO queue that acquires segments from a pool as it grows, and returns each one when
// all its items have been released. The layout of a segment is:  | items | their side data |
#pragma once

#include <evener/queues/groups.hpp>
#include <evener/queues/segment_directory.hpp>

namespace evener::queues {

struct NoSideData {};

// Consecutive queue slots that a group has reserved for writing or reading. `count` is 0 if the reservation failed.
struct Places {
  unsigned first = 0, count = 0;
  simt::Array<Segment, 2> segments{};  // the second is used if the range crosses the end of the first

  EVENER_HOST_DEVICE explicit operator bool() const { return count != 0; }
};

template <std::copyable T, std::copyable Side = NoSideData>
class SegmentedQueueRef : public QueueBase<SegmentedQueueRef<T, Side>, T> {
 public:
  using QueueBase<SegmentedQueueRef, T>::try_pop;

  struct Counters {
    TicketCounter tickets;
    CreditSemaphore free_slots;  // slots in the queue's segments that no producer has a ticket for
    alignas(128) simt::GlobalAtomic<unsigned> end_ticket;  // one past the last ticket of the last segment
  };

  EVENER_HOST_DEVICE static constexpr std::size_t get_side_data_offset(std::size_t item_count) {
    return round_up(item_count * sizeof(T), alignof(Side));
  }
  static constexpr std::size_t get_required_bytes(std::size_t item_count) {
    return std::is_empty_v<Side> ? item_count * sizeof(T)
                                 : get_side_data_offset(item_count) + item_count * sizeof(Side);
  }

  SegmentedQueueRef() = default;
  SegmentedQueueRef(Counters* counters, const SegmentDirectory& directory, const SegmentPoolRef& pool)
      : counters_(counters), directory_(directory), pool_(pool) {}

  EVENER_INLINE unsigned size() const { return counters_->tickets.size(); }
  EVENER_INLINE std::uintptr_t get_aggregation_key() const { return reinterpret_cast<std::uintptr_t>(counters_); }

  // The maximum number of items in one call.
  EVENER_HOST_DEVICE unsigned batch_limit() const {
    return simt::min(directory_.get_items_per_segment(), max_batch_size);
  }

  // Any thread of the group may access the item and side data of any reserved slot.
  EVENER_INLINE T& item(const Places& slots, unsigned i) const { return get_element<T>(slots, i, 0); }
  EVENER_INLINE Side& side(const Places& slots, unsigned i) const
    requires(!std::is_empty_v<Side>)
  {
    return get_element<Side>(slots, i, get_side_data_offset(directory_.get_items_per_segment()));
  }

  // Reserves `count` slots for writing, or none if the pool is exhausted. Consumers may be waiting for commit(), so
  // make no other call before it.
  template <Group GroupT>
  [[nodiscard]] EVENER_INLINE Places reserve_to_push(const GroupT& group, unsigned count) const {
    return count <= batch_limit() ? reserve_partial(group, count, count) : Places{};
  }

  template <Group GroupT>
  EVENER_INLINE void commit(const GroupT& group, const Places& slots) const {
    group.sync();
    if (group.rank != 0 || !slots) return;
    for_each_part(slots, [&](Segment segment, unsigned ticket, unsigned count) {
      directory_.mark_written(segment, ticket, count);
    });
    counters_->tickets.publish(slots.count);
  }

  // Reserves up to `max_count` of the oldest items, or none if the queue is empty. They can be read in place until
  // release(), however long that takes.
  template <Group GroupT>
  [[nodiscard]] EVENER_INLINE Places reserve_to_pop(const GroupT& group, unsigned max_count) const {
    if (max_count == 0) return {};
    return run_on_first_thread(group, [&] {
      const Places slots = look_up(counters_->tickets.take_pop_tickets(simt::min(max_count, batch_limit())));
      for_each_part(slots, [&](Segment segment, unsigned ticket, unsigned count) {
        directory_.wait_until_written(segment, ticket, count);
      });
      return slots;
    });
  }

  template <Group GroupT>
  EVENER_INLINE void release(const GroupT& group, const Places& slots) const {
    group.sync();
    if (group.rank != 0) return;
    for_each_part(slots, [&](Segment segment, unsigned, unsigned count) {
      if (directory_.release(segment, count)) pool_.release(segment);
    });
  }

  // The two copying operations. They neither write nor read the side data.
  template <Group GroupT, std::invocable<unsigned> ItemAt>
  [[nodiscard]] EVENER_INLINE unsigned try_push_partial(const GroupT& group, unsigned min_count, unsigned max_count,
                                                        ItemAt item_at) const {
    const Places slots = reserve_partial(group, min_count, simt::min(max_count, batch_limit()));
    for (unsigned i = group.rank; i < slots.count; i += group.threads) item(slots, i) = item_at(i);
    commit(group, slots);
    return slots.count;
  }

  template <Group GroupT, std::invocable<unsigned, const T&> Consume>
  [[nodiscard]] EVENER_INLINE unsigned try_pop(const GroupT& group, unsigned max_count, Consume consume) const {
    const Places slots = reserve_to_pop(group, max_count);
    for (unsigned i = group.rank; i < slots.count; i += group.threads) consume(i, item(slots, i));
    release(group, slots);
    return slots.count;
  }

  // Drops the items and returns all segments to the pool. Call from a single thread, while no other uses the queue. The
  // queue cannot be used afterwards: construct a new SegmentedQueue.
  EVENER_INLINE void discard() const {
    const unsigned step = directory_.get_items_per_segment();
    for (unsigned ticket = counters_->tickets.get_head() & ~(step - 1); ticket != counters_->end_ticket.load();
         ticket += step) {
      pool_.release(directory_.look_up(ticket));
    }
  }

 private:
  template <class GroupT>
  EVENER_INLINE Places reserve_partial(const GroupT& group, unsigned min_count, unsigned max_count) const {
    if (min_count == 0 || min_count > max_count) return {};
    return run_on_first_thread(group, [&] {
      const unsigned count = acquire_free_slots(min_count, max_count);
      return look_up({count != 0 ? counters_->tickets.take_push_tickets(count) : 0, count});
    });
  }

  // Callers that find too few free slots drive the semaphore negative, and one caller per segment-sized part of that
  // deficit adds a segment. Under contention several segments are thus added concurrently, but not one per caller.
  EVENER_INLINE unsigned acquire_free_slots(unsigned min_count, unsigned max_count) const {
    CreditSemaphore& free_slots = counters_->free_slots;
    for (;; simt::backoff()) {
      if (pool_.is_exhausted() && free_slots.load() < static_cast<int>(min_count)) return 0;
      const int previous_credits = free_slots.subtract(max_count);
      const bool should_add_segment = std::int64_t{previous_credits} < min_count &&
                                      directory_.get_offset(static_cast<unsigned>(previous_credits)) < max_count;
      if (const Segment segment = should_add_segment ? pool_.acquire(simt::get_clock_hash()) : no_segment;
          segment != no_segment) {
        directory_.insert(counters_->end_ticket.fetch_add(directory_.get_items_per_segment()), segment);
        free_slots.add(directory_.get_items_per_segment());
      }
      if (const unsigned acquired_count = free_slots.refund_excess(previous_credits, min_count, max_count);
          acquired_count != 0)
        return acquired_count;
    }
  }

  EVENER_INLINE Places look_up(TicketCounter::TicketRange range) const {
    if (range.count == 0) return {};
    const bool spans_two_segments =
        directory_.get_offset(range.first) + range.count > directory_.get_items_per_segment();
    return {range.first,
            range.count,
            {directory_.look_up(range.first),
             spans_two_segments ? directory_.look_up(range.first + range.count - 1) : no_segment}};
  }

  // Calls `function(segment, ticket, count)` for the part of `slots` in each segment.
  template <class Function>
  EVENER_INLINE void for_each_part(const Places& slots, Function function) const {
    const unsigned count =
        simt::min(slots.count, directory_.get_items_per_segment() - directory_.get_offset(slots.first));
    if (count != 0) function(slots.segments[0], slots.first, count);
    if (count != slots.count) function(slots.segments[1], slots.first + count, slots.count - count);
  }

  template <class Part>
  EVENER_INLINE Part& get_element(const Places& slots, unsigned i, std::size_t byte_offset) const {
    const unsigned offset = directory_.get_offset(slots.first + i);
    const Segment segment = offset >= directory_.get_offset(slots.first) ? slots.segments[0] : slots.segments[1];
    return reinterpret_cast<Part*>(simt::assume_global(pool_.data(segment)) + byte_offset)[offset];
  }

  Counters* counters_ = nullptr;
  SegmentDirectory directory_;
  SegmentPoolRef pool_{};
};

// Owns a queue's counters and directory. The pool must exist for as long as the queue is used.
template <QueueElement T, QueueElement Side = NoSideData>
class SegmentedQueue {
  using Ref = SegmentedQueueRef<T, Side>;
  using Counters = typename Ref::Counters;
  using Entry = SegmentDirectory::Entry;

 public:
  explicit SegmentedQueue(const SegmentPool& pool, const Placement& placement = {}, unsigned first_ticket = 0)
      : stream_(placement.stream) {
    const SegmentPoolRef pool_ref = pool.ref();
    const unsigned items_per_segment = compute_items_per_segment(pool_ref.get_segment_bytes());
    const std::size_t entry_count = std::bit_ceil(std::size_t{pool_ref.get_segment_count()} + 1),
                      tickets_per_generation = entry_count * items_per_segment;
    if (std::size_t{pool_ref.get_segment_count()} * items_per_segment > max_capacity)
      throw InvalidArgument("SegmentedQueue: the pool's capacity (" +
                            std::to_string(std::size_t{pool_ref.get_segment_count()} * items_per_segment) +
                            " items) exceeds the maximum (2^28)");
    const std::size_t metadata_bytes = std::size_t{pool_ref.get_segment_count()} *
                                       SegmentDirectory::get_metadata_word_count(items_per_segment) * sizeof(unsigned);
    memory_ = simt::allocate(sizeof(Counters) + entry_count * sizeof(Entry) + metadata_bytes, placement.allocator);
    auto* entries = reinterpret_cast<Entry*>(memory_.get() + sizeof(Counters));
    auto* metadata = reinterpret_cast<SegmentDirectory::Word*>(entries + entry_count);

    const unsigned first = first_ticket & ~static_cast<unsigned>(tickets_per_generation - 1);
    Counters initial_counters{TicketCounter(first), CreditSemaphore(), {}};
    initial_counters.end_ticket.get_nonatomic() = first;
    simt::fill_zero(metadata, metadata_bytes, stream_);
    simt::copy(get_counters(), &initial_counters, sizeof(initial_counters), stream_);
    simt::fill(entries, entry_count, Entry{SlotSequence(first), {}, {}}, stream_);
    ref_ = {get_counters(),
            {entries, metadata, static_cast<unsigned>(std::countr_zero(items_per_segment)),
             static_cast<unsigned>(tickets_per_generation)},
            pool_ref};
  }

  [[nodiscard]] Ref ref() const { return ref_; }

  // Waits for the work on the queue's stream.
  [[nodiscard]] unsigned size() const {
    return simt::copy_to_host<Counters>(get_counters(), stream_).tickets.get_size_nonatomic();
  }

 private:
  // The result is a power of two, so that tickets can wrap around.
  static unsigned compute_items_per_segment(unsigned segment_bytes) {
    unsigned item_count = std::bit_floor(segment_bytes);
    while (item_count != 0 && Ref::get_required_bytes(item_count) > segment_bytes) item_count /= 2;
    if (item_count != 0 && segment_bytes % simt::max(alignof(T), alignof(Side)) == 0) return item_count;
    throw InvalidArgument("SegmentedQueue: segments with segment_bytes (" + std::to_string(segment_bytes) +
                          ") do not suit the item size (" + std::to_string(Ref::get_required_bytes(1)) +
                          ") or alignment (" + std::to_string(simt::max(alignof(T), alignof(Side))) + ")");
  }

  [[nodiscard]] Counters* get_counters() const { return reinterpret_cast<Counters*>(memory_.get()); }

  simt::Stream stream_;
  simt::DeviceMemory memory_;
  Ref ref_;
};

}  // namespace evener::queues
