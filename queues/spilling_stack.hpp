// A warp's stack of equal-sized items. The newest are cached in shared memory, and the rest spill to pool segments.
//
//   stack index   0          spilled_count       spilled_count + capacity          size
//                 |  in segments  |       in the cache       |  overflow, in segments  |
//
// Every item has a fixed position in the chain of segments, and shared memory is a write-back cache for one range of
// them. A push that finds the cache full therefore writes to the segments without moving any item, which makes it safe
// in divergent code. refill_cache() later moves the cached range back to the top, when the whole warp can copy.
#pragma once

#include <evener/queues/segment_chain.hpp>
#include <utility>

namespace evener::queues {

// Lives in shared memory. The zero-initialized state is an empty stack.
struct alignas(16) StackState {
  simt::SharedAtomic<unsigned> count;  // items from the start of the cache up, including the overflow
  unsigned spilled_count;              // items below the cache
  std::uint64_t task_count;            // a counter for the stack's owner; the stack does not use it
  SegmentChain chain;
};

// The parameters that the fast paths of push and pop need.
struct StackCache {
  unsigned offset;      // in bytes, from the stack's state
  unsigned capacity;    // in items; may be 0
  unsigned item_bytes;  // a multiple of 4
};

struct StackShape {
  StackCache cache;
  unsigned items_per_segment;
  unsigned batch_size;  // the maximum number of items in one pop
};

// A snapshot of a stack's counts. Do not construct one while lanes are pushing.
struct StackCounts {
  unsigned count;
  unsigned spilled_count;

  EVENER_INLINE explicit StackCounts(StackState& state)
      : count(state.count.get_nonatomic()), spilled_count(state.spilled_count) {}

  EVENER_INLINE unsigned size() const { return count + spilled_count; }

  EVENER_INLINE bool has_overflowed(const StackShape& shape) const { return count > shape.cache.capacity; }

  // Whether refill_cache() must precede a pop, either for correctness or to get a full batch.
  EVENER_INLINE bool needs_refill(const StackShape& shape) const {
    const unsigned min_count = spilled_count != 0 ? shape.batch_size : 0;
    return count < min_count || has_overflowed(shape);
  }
};

// A view of one stack. Members are warp-collective unless their comment says otherwise.
class SpillingStack {
 public:
  // The newest items, popped from the stack. They stay readable until the next push.
  struct Batch {
    unsigned first;  // the index at which read() starts
    unsigned count;
    bool is_cached;
  };

  // `state`, `shape` and `pool` are in shared memory. `cache` equals shape.cache, but may come from faster storage.
  EVENER_INLINE SpillingStack(StackState& state, const StackShape& shape, const SegmentPoolRef& pool,
                              const StackCache& cache)
      : state_(&state), shape_(shape), pool_(pool), cache_(cache) {}

  EVENER_INLINE StackCounts get_counts() const { return StackCounts(*state_); }
  EVENER_INLINE bool needs_refill() const { return get_counts().needs_refill(shape_); }
  EVENER_INLINE unsigned capacity() const { return cache_.capacity; }
  EVENER_INLINE unsigned item_bytes() const { return cache_.item_bytes; }

  // Any lane may call this at any time. Reserves `count` items, and returns the index of the first, for write().
  EVENER_INLINE unsigned reserve(unsigned count) const { return state_->count.fetch_add(count); }

  // Any lane may call this at any time. Calls `store` with the address of a reserved item. If the pool is exhausted it
  // returns false instead, and the next refill_cache() fails. `store` has two call sites, rather than one with a
  // selected pointer, so that the compiler knows which address is in shared memory.
  template <class Store>
  EVENER_INLINE bool write(unsigned item_index, Store store) const {
    if (item_index < cache_.capacity) [[likely]] {
      store(get_cache_address(item_index));
      return true;
    }
    std::byte* item = get_segment_span(state_->spilled_count + item_index).first;
    if (item != nullptr) store(item);
    return item != nullptr;
  }

  // Any lane may call this at any time. If the pool is exhausted, the next refill_cache() fails.
  template <class Item>
  EVENER_INLINE void push(const Item& item) const {
    write(reserve(1), [&](std::byte* address) { *reinterpret_cast<Item*>(address) = item; });
  }

  // Any lane may call this at any time. Reserves an item and returns its address. If the pool is exhausted it returns
  // null, and the next refill_cache() fails.
  EVENER_INLINE std::byte* reserve_address() const {
    const unsigned item_index = reserve(1);
    if (item_index < cache_.capacity) return get_cache_address(item_index);
    return find_span(*state_, shape_, pool_, state_->spilled_count + item_index).first;
  }

  // Like write(), with a copy of the item_bytes() at `item`.
  EVENER_INLINE void write_copy(unsigned item_index, const void* item) const {
    write(item_index, [&](std::byte* address) { simt::copy_words(address, item, item_bytes()); });
  }

  // Like write(), for `count` consecutive items. `store` receives each item's address and its offset from `first`.
  template <class Store>
  EVENER_INLINE bool write_each(unsigned first, unsigned count, Store store) const {
    unsigned done_count = 0;
    const auto write_run = [&](std::byte* address, unsigned end) {
      EVENER_NO_UNROLL
      for (; done_count < end; ++done_count, address += cache_.item_bytes) store(address, done_count);
    };
    if (first < cache_.capacity) write_run(get_cache_address(first), simt::min(count, cache_.capacity - first));
    while (done_count != count) {
      const SegmentSpan span = get_segment_span(state_->spilled_count + first + done_count);
      if (span.first == nullptr) return false;
      write_run(span.first, simt::min(count, done_count + span.item_count));
    }
    return true;
  }

  // Loads the newest items into the cache, or leaves it empty if it cannot hold a batch. Returns false if items were
  // lost because the pool was exhausted; after that, only clear() is allowed.
  EVENER_INLINE bool refill_cache() const {
    if (!write_back()) return false;
    const unsigned size = state_->spilled_count;
    const unsigned count = get_refill_count(size);
    transfer<Direction::to_cache>(size - count, count);
    set_counts(size - count, count);
    // Keep one spare segment, so that a stack that oscillates around a segment boundary does not keep calling the pool.
    simt::run_on_leader(
        [&] { state_->chain.trim(pool_, size - count + shape_.items_per_segment, shape_.items_per_segment); });
    return true;
  }

  // Call from a single lane, while none is pushing. Without a cache, refill_cache() has nothing to copy, and seldom a
  // segment to release. In that case this takes its place, and returns true.
  EVENER_INLINE bool try_skip_refill() const {
    const unsigned size = get_counts().size();
    if (capacity() != 0 || state_->chain.has_failed() ||
        state_->chain.length() * shape_.items_per_segment >= size + 2 * shape_.items_per_segment)
      return false;
    state_->spilled_count = size;
    state_->count.get_nonatomic() = 0;
    return true;
  }

  // How many of `size` items refill_cache() leaves in the cache. A half-full cache can grow and shrink equally far.
  EVENER_INLINE unsigned get_refill_count(unsigned size) const {
    return simt::min(size, cache_.capacity < shape_.batch_size ? 0 : simt::max(shape_.batch_size, cache_.capacity / 2));
  }

  // Pops up to `max_count` items from the cache or, if that is empty, from the segments. The cache must not have
  // overflowed.
  EVENER_INLINE Batch pop(unsigned max_count) const {
    const StackCounts counts = this->get_counts();
    return counts.count != 0 ? pop_cached(counts.count, max_count)
                             : pop_from_counter(state_->spilled_count, counts.spilled_count, max_count, false);
  }

  // Like pop(), for a caller that knows that the cache holds `count` items.
  EVENER_INLINE Batch pop_cached(unsigned count, unsigned max_count) const {
    return pop_from_counter(state_->count.get_nonatomic(), count, max_count, true);
  }

  // Any lane may call this. Returns `load(address)` for item `index` of `batch`. Sync the warp before the next push.
  template <class Load>
  EVENER_INLINE auto read(const Batch& batch, unsigned index, Load load) const {
    if (batch.is_cached) [[likely]]
      return load(get_cache_address(batch.first + index));
    return load(get_segment_span(batch.first + index).first);
  }

  // Any lane may call this. The cache must not be empty.
  template <class Item>
  EVENER_INLINE const Item& get_first_cached() const {
    return *reinterpret_cast<const Item*>(get_cache_address(0));
  }

  // Copies all of a batch's items to `to`, oldest first.
  EVENER_INLINE void copy_out(const Batch& batch, std::byte* to) const {
    if (batch.is_cached) return simt::warp_copy(to, get_cache_address(batch.first), batch.count * item_bytes());
    EVENER_NO_UNROLL
    for (unsigned i = 0; i < batch.count; ++i)
      simt::warp_copy(to + i * item_bytes(), get_segment_span(batch.first + i).first, item_bytes());
  }

  // Moves all items of `other` to this stack, which must be cleared and have the same item size. Returns false if
  // `other` has lost items, as refill_cache() does.
  EVENER_INLINE bool move_from(const SpillingStack& other) const {
    const bool fits = other.get_counts().count <= simt::min(capacity(), other.capacity());
    if (!fits && !other.write_back()) return false;
    simt::warp_copy(get_cache_address(0), other.get_cache_address(0), other.get_counts().count * item_bytes());
    if (simt::is_leader()) {
      state_->count.get_nonatomic() = simt::exchange(other.state_->count.get_nonatomic(), 0);
      state_->spilled_count = simt::exchange(other.state_->spilled_count, 0);
      state_->chain = simt::exchange(other.state_->chain, {});
    }
    simt::sync_warp();
    return true;
  }

  // Call from a single lane. Makes `parcel` the contents of this stack, which must be cleared.
  EVENER_INLINE void adopt_parcel(Parcel parcel) const {
    if (parcel.count == 0) return;
    state_->chain.initialize_with(parcel.segment);
    state_->spilled_count = parcel.count;
  }

  // Call from a single lane. Drops the items, and returns all segments to the pool.
  EVENER_INLINE void clear() const {
    state_->count.get_nonatomic() = 0;
    state_->spilled_count = 0;
    state_->chain.clear(pool_);
  }

 private:
  friend class StackSplitter;

  static constexpr unsigned max_items = 1U << 31;  // so that no item index overflows

  EVENER_INLINE static Batch pop_from_counter(unsigned& counter, unsigned top, unsigned max_count, bool is_cached) {
    const unsigned count = simt::min(top, max_count);
    simt::sync_warp();  // every lane has read the counter
    if (simt::is_leader()) counter = top - count;
    return {top - count, count, is_cached};
  }

  EVENER_INLINE std::byte* get_cache_address(unsigned item_index) const {
    return reinterpret_cast<std::byte*>(state_) + (cache_.offset + item_index * cache_.item_bytes);
  }

  // The range from one item to the end of its segment.
  struct SegmentSpan {
    std::byte* first;  // or null if the pool is exhausted
    unsigned item_count;
  };

  EVENER_INLINE SegmentSpan get_segment_span(unsigned item_index) const {
    return locate_item(simt::SharedPointer(*state_), simt::SharedPointer(shape_), simt::SharedPointer(pool_),
                       item_index);
  }

  // Not inlined, and with few arguments: every spawn contains a call to it, which should cost the task few registers.
  EVENER_NOINLINE static SegmentSpan locate_item(simt::SharedPointer<StackState> state,
                                                 simt::SharedPointer<const StackShape> shape,
                                                 simt::SharedPointer<const SegmentPoolRef> pool, unsigned item_index) {
    return find_span(*state, *shape, *pool, item_index);
  }

  EVENER_INLINE static SegmentSpan find_span(StackState& state, const StackShape& shape, const SegmentPoolRef& pool,
                                             unsigned item_index) {
    const auto [segment, index] =
        state.chain.grow_to(pool, item_index, shape.items_per_segment, item_index < max_items);
    if (segment == no_segment) return {};
    return {pool.data(segment) + index * shape.cache.item_bytes, shape.items_per_segment - index};
  }

  enum class Direction : std::uint8_t { to_segments, to_cache };

  // Copies the first `count` items of the cache to or from the segments, where they start at index `first`.
  template <Direction CopyDirection>
  EVENER_INLINE bool transfer(unsigned first, unsigned count) const {
    EVENER_NO_UNROLL
    for (unsigned done_count = 0; done_count != count;) {
      const auto [address, span_count] = simt::run_on_leader([&] { return get_segment_span(first + done_count); });
      if (address == nullptr) return false;
      const unsigned run_length = simt::min(count - done_count, span_count);
      if constexpr (CopyDirection == Direction::to_segments) {
        simt::warp_copy(address, get_cache_address(done_count), run_length * cache_.item_bytes);
      } else {
        simt::warp_copy_async(get_cache_address(done_count), address, run_length * cache_.item_bytes);
      }
      done_count += run_length;
    }
    return true;
  }

  // Leaves every item in the segments, and the cache empty.
  EVENER_INLINE bool write_back() const {
    const unsigned count = state_->count.get_nonatomic();
    const unsigned spilled_count = state_->spilled_count;
    if (state_->chain.has_failed()) return false;
    if (!transfer<Direction::to_segments>(spilled_count, simt::min(count, cache_.capacity))) return false;
    set_counts(spilled_count + count, 0);
    return true;
  }

  EVENER_INLINE void set_counts(unsigned spilled_count, unsigned count) const {
    simt::run_on_leader([&] {
      state_->spilled_count = spilled_count;
      state_->count.get_nonatomic() = count;
    });
  }

  StackState* state_;
  const StackShape& shape_;
  const SegmentPoolRef& pool_;
  StackCache cache_;
};

}  // namespace evener::queues
