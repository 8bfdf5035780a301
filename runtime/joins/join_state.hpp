#pragma once

#include <evener/procedures/block_threads.hpp>
#include <evener/runtime/joins/ref_count_cache.hpp>

namespace evener::detail {

// A warp's state for joins: its reference count cache and its frame allocator. Lives in shared memory,
// zero-initialized.
//
// More cache entries keep more joins out of global memory, and a larger magazine (an array of free frames) absorbs
// longer bursts of allocations or frees. Both take shared memory from the stacks, so they are doubled only in a block
// whose warps have enough.
template <Program ProgramT>
class JoinState {
  static constexpr bool has_spare_shared_memory = block_threads_of<ProgramT> <= block_threads_for_joins;

  template <class... Members>
  static constexpr unsigned get_size_class_mask(TypeList<Members...>) {
    return (... | (Continuation<Members>
                       ? 1U << get_frame_sizes<ProgramT>().get_size_class(FrameRequirements<Members>::typical_bytes)
                       : 0));
  }

  // Only the size classes of joins with two children get a large magazine. Joins with more children are less numerous.
  static constexpr unsigned typical_class_mask = get_size_class_mask(typename ProgramT::Procedures());
  static constexpr unsigned small_magazine_size = 64, large_magazine_size = has_spare_shared_memory ? 256 : 128;

  EVENER_HOST_DEVICE static constexpr unsigned get_magazine_size(unsigned size_class) {
    return (typical_class_mask >> size_class & 1) != 0 ? large_magazine_size : small_magazine_size;
  }

  EVENER_HOST_DEVICE static constexpr unsigned get_magazine_offset(unsigned size_class) {
    unsigned offset = 0;
    for (unsigned i = 0; i < queues::chunk_class_count; ++i) offset += i < size_class ? get_magazine_size(i) : 0;
    return offset;
  }

  EVENER_INLINE queues::Magazine get_magazine(unsigned size_class) {
    return {magazines_.data() + get_magazine_offset(size_class), get_magazine_size(size_class)};
  }

 public:
  RefCountCache<has_spare_shared_memory ? 9 : 8> ref_counts;

  // Any lane may call it. Returns no_chunk if the pool is exhausted.
  EVENER_INLINE queues::Chunk allocate_frame(const queues::SegmentPoolRef& pool, queues::Depots& depots,
                                             unsigned size_class) {
    return caches_[size_class].allocate(pool, depots[size_class], get_magazine(size_class),
                                        get_frame_sizes<ProgramT>().get_bytes(size_class));
  }

  // Warp-collective. Call between any allocate_frame() and the next free_frames().
  EVENER_INLINE void refill_magazines(const queues::SegmentPoolRef& pool) {
    const unsigned lane_class = simt::min(simt::lane(), queues::chunk_class_count - 1);
    simt::LaneMask refill_mask =
        simt::ballot(caches_[lane_class].needs_refill()) & simt::make_low_mask(queues::chunk_class_count);
    if (refill_mask != 0) simt::sync_warp();
    EVENER_NO_UNROLL
    for (; refill_mask != 0; refill_mask &= refill_mask - 1) {
      const unsigned size_class = simt::lowest_bit(refill_mask);
      caches_[size_class].refill_magazine(pool, get_magazine(size_class));
    }
  }

  // Warp-collective. Each lane in `lanes` frees its `frame`.
  EVENER_INLINE void free_frames(const queues::SegmentPoolRef& pool, queues::Depots& depots, unsigned size_class,
                                 simt::LaneMask lanes, queues::Chunk frame) {
    caches_[size_class].free(pool, depots[size_class], get_magazine(size_class), lanes, frame);
  }

 private:
  simt::Array<queues::ChunkCache, queues::chunk_class_count> caches_;
  simt::Array<queues::Chunk, get_magazine_offset(queues::chunk_class_count)> magazines_;
};

}  // namespace evener::detail
