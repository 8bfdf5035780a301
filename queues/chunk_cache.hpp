// An allocator for chunks: small pieces of global memory that are bump-allocated from pool segments and then recycled.
// A chunk may be freed by a different warp than the one that allocated it. The segments stay allocated until
// SegmentPoolRef::release_all().
//
// Free chunks of each size class are kept in three tiers: the warp's magazine (an array in shared memory), the warp's
// local free list, and a depot shared by all warps, which receives the excess when a warp frees more than it allocates.
#pragma once

#include <evener/queues/segment_chain.hpp>
#include <evener/simt/lock.hpp>
#include <utility>

namespace evener::queues {

inline constexpr unsigned chunk_class_count = 3;

// The size classes: 32 or 64 bytes, 128, and 512. A chunk is aligned to its size, up to the alignment of a segment.
struct ChunkSizes {
  unsigned min_bytes = chunk_unit_bytes;

  EVENER_HOST_DEVICE constexpr unsigned get_bytes(unsigned size_class) const {
    return size_class == 0 ? min_bytes : chunk_unit_bytes << 2 * size_class;
  }

  // Returns the smallest class that holds `bytes`, or `chunk_class_count` if none does.
  EVENER_HOST_DEVICE constexpr unsigned get_size_class(std::uint64_t bytes) const {
    return unsigned{bytes > get_bytes(0)} + unsigned{bytes > get_bytes(1)} + unsigned{bytes > get_bytes(2)};
  }
};

// A list of eight free chunks, stored in the first of them. That chunk needs no entry of its own, so entry 0 holds the
// link to the next node.
struct FreeListNode {
  static constexpr unsigned size = chunk_unit_bytes / sizeof(Chunk);
  simt::Array<Chunk, size> chunks;

  EVENER_INLINE Chunk& next() { return chunks[0]; }
};

// The free-list nodes of one size class that no warp owns. Lives in global memory; the zero-initialized state is empty.
// Each call uses a random shard to reduce lock contention, so pop() can miss a few nodes in each of the other shards.
class Depot {
 public:
  EVENER_INLINE void push(const SegmentPoolRef& pool, Chunk node) {
    Shard& shard = get_random_shard();
    shard.lock.hold([&] { pool.at<FreeListNode>(node).next() = shard.top.exchange(node); });
  }

  // Returns no_chunk if the chosen shard is empty.
  EVENER_INLINE Chunk pop(const SegmentPoolRef& pool) {
    Shard& shard = get_random_shard();
    Chunk node = shard.top.load();
    if (node == no_chunk) return node;
    shard.lock.hold([&] {
      node = shard.top.load();
      if (node != no_chunk) shard.top.store(pool.at<FreeListNode>(node).next());
    });
    return node;
  }

  // Warp-collective. No other warp may be using the depot.
  EVENER_INLINE void reset() {
    for (unsigned i = simt::lane(); i < shards_.size(); i += simt::warp_size) shards_[i].top.get_nonatomic() = no_chunk;
  }

 private:
  struct alignas(32) Shard {
    simt::GlobalAtomic<Chunk> top;
    simt::Lock<simt::Space::global> lock;
  };

  EVENER_INLINE Shard& get_random_shard() { return shards_[simt::get_clock_hash() >> 25]; }

  simt::Array<Shard, 128> shards_;
};

using Depots = simt::Array<Depot, chunk_class_count>;

struct Magazine {
  Chunk* chunks;
  unsigned capacity;
};

// One warp's free chunks of one size class. Lives in shared memory; the zero-initialized state is empty. Every call
// must pass the same `magazine`, which is also in shared memory and has at least 2 * warp_size entries.
class alignas(16) ChunkCache {
 public:
  // Any lane may call this, except during refill_magazine() and free(). Returns no_chunk if the pool is exhausted.
  EVENER_INLINE Chunk allocate(const SegmentPoolRef& pool, Depot& depot, Magazine magazine, unsigned bytes) {
    const int index = static_cast<int>(magazine_count_.fetch_sub(1)) - 1;
    if (index >= 0) [[likely]]
      return magazine.chunks[static_cast<unsigned>(index)];
    return allocate_slow_path(simt::SharedPointer(*this), simt::SharedPointer(pool), depot, bytes);
  }

  // Any lane may call this. If it returns true, refill_magazine() must run before the next free().
  EVENER_INLINE bool needs_refill() {
    return static_cast<int>(magazine_count_.get_nonatomic()) <
           (local_node_count_.get_nonatomic() != 0 ? int{simt::warp_size} : 0);
  }

  // Warp-collective. Moves chunks from the local free list until the magazine has one per lane or the list is empty.
  EVENER_INLINE void refill_magazine(const SegmentPoolRef& pool, Magazine magazine) {
    auto magazine_count = static_cast<unsigned>(simt::max(static_cast<int>(magazine_count_.get_nonatomic()), 0));
    unsigned node_count = local_node_count_.get_nonatomic();
    Chunk node = local_free_list_;
    EVENER_NO_UNROLL
    for (; magazine_count < simt::warp_size && node_count != 0; magazine_count += FreeListNode::size, --node_count) {
      const Chunk listed_chunk = pool.at<FreeListNode>(node).chunks[simt::lane() % FreeListNode::size];
      if (simt::lane() < FreeListNode::size)
        magazine.chunks[magazine_count + simt::lane()] = simt::is_leader() ? node : listed_chunk;
      node = simt::shuffle_word(simt::all_lanes, listed_chunk, 0);
    }
    simt::run_on_leader([&] {
      magazine_count_.get_nonatomic() = magazine_count;
      local_node_count_.get_nonatomic() = node_count;
      local_free_list_ = node;
    });
  }

  // Warp-collective. Each lane in `lanes` frees its `chunk`.
  EVENER_INLINE void free(const SegmentPoolRef& pool, Depot& depot, Magazine magazine, simt::LaneMask lanes,
                          Chunk chunk) {
    unsigned magazine_count = magazine_count_.get_nonatomic();
    EVENER_NO_UNROLL
    while (magazine_count + simt::count_bits(lanes) > magazine.capacity)
      release_as_node(pool, depot, &magazine.chunks[magazine_count -= FreeListNode::size]);
    if ((lanes >> simt::lane() & 1) != 0) magazine.chunks[magazine_count + simt::get_rank_in_mask(lanes)] = chunk;
    simt::run_on_leader([&] { magazine_count_.get_nonatomic() = magazine_count + simt::count_bits(lanes); });
  }

 private:
  // The local free list keeps as many chunks as the warp has bump-allocated, since its recursion is likely to reach
  // that depth again, clamped to these bounds. Lower bounds send more nodes through the depot; higher bounds leave more
  // memory with idle warps.
  static constexpr unsigned min_local_chunks = 128, max_local_chunks = 4096;

  EVENER_NOINLINE static Chunk allocate_slow_path(simt::SharedPointer<ChunkCache> cache,
                                                  simt::SharedPointer<const SegmentPoolRef> pool, Depot& depot,
                                                  unsigned bytes) {
    const Chunk chunk = (*cache).allocate_from_free_list(*pool, depot);
    return chunk != no_chunk ? chunk : (*cache).bump_allocate(*pool, bytes);
  }

  // Allocates one chunk from the head of the local free list. If the list is empty, first fetches a node from the
  // depot.
  EVENER_INLINE Chunk allocate_from_free_list(const SegmentPoolRef& pool, Depot& depot) {
    const bool has_local_chunks = partial_count_.load() != 0 || local_node_count_.load() != 0;
    const Chunk depot_node = has_local_chunks ? no_chunk : depot.pop(pool);
    Chunk chunk = no_chunk;
    if (!has_local_chunks && depot_node == no_chunk) return chunk;
    lock_.hold([&] {
      if (depot_node != no_chunk) push_local_node(pool, depot_node);
      if (partial_count_.load() == 0) {
        if (local_node_count_.load() == 0) return;
        local_node_count_.fetch_sub(1);
        partial_node_ = simt::exchange(local_free_list_, pool.at<FreeListNode>(local_free_list_).next());
        partial_count_.store(FreeListNode::size);
      }
      const unsigned last_index = partial_count_.fetch_sub(1) - 1;
      chunk = last_index == 0 ? partial_node_ : pool.at<FreeListNode>(partial_node_).chunks[last_index];
    });
    return chunk;
  }

  EVENER_INLINE Chunk bump_allocate(const SegmentPoolRef& pool, unsigned bytes) {
    const auto [segment, index] =
        segments_.grow_to(pool, bump_count_.fetch_add(1), pool.get_segment_bytes() / bytes, true);
    return segment == no_segment ? no_chunk : pool.get_chunk(segment, index * bytes);
  }

  // Warp-collective. Builds a node from the first FreeListNode::size `chunks`, and pushes it to the local free list or,
  // if that is at its limit, to the depot.
  EVENER_INLINE void release_as_node(const SegmentPoolRef& pool, Depot& depot, const Chunk* chunks) {
    const Chunk node = chunks[0];
    if (simt::lane() < FreeListNode::size) pool.at<FreeListNode>(node).chunks[simt::lane()] = chunks[simt::lane()];
    simt::run_on_leader([&] {
      if (local_node_count_.load() * FreeListNode::size <
          simt::clamp(bump_count_.load(), min_local_chunks, max_local_chunks)) {
        push_local_node(pool, node);
      } else {
        depot.push(pool, node);
      }
    });
  }

  EVENER_INLINE void push_local_node(const SegmentPoolRef& pool, Chunk node) {
    pool.at<FreeListNode>(node).next() = simt::exchange(local_free_list_, node);
    local_node_count_.fetch_add(1);
  }

  simt::SharedAtomic<unsigned> magazine_count_;    // negative after lanes have found the magazine empty
  simt::SharedAtomic<unsigned> local_node_count_;  // the length of `local_free_list_`
  simt::SharedAtomic<unsigned> partial_count_;     // chunks remaining in `partial_node_`
  simt::SharedAtomic<unsigned> bump_count_;
  SegmentChain segments_;
  Chunk local_free_list_;
  Chunk partial_node_;
  simt::Lock<simt::Space::shared> lock_;  // taken by lanes that have found the magazine empty
};

}  // namespace evener::queues
