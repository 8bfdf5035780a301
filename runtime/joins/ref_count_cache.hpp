// A per-warp, direct-mapped cache of join frame reference counts, so that most joins need no atomic in global memory.
//
// An entry counts several tasks on this warp's stacks, and holds a single reference in the frame's global count. When
// the last of those tasks ends, the frame is pushed onto the stack that the entry names: the continuation's if the
// entry was the only reference, and otherwise that of FrameReleaseTask. Flushing an entry moves its count into the
// frame. All entries must be flushed before any task leaves the warp.
#pragma once

#include <evener/runtime/scheduler/stack_list.hpp>

namespace evener::detail {

// Lives in shared memory; the zero-initialized cache is empty. All members are warp-collective, and inactive lanes pass
// no_chunk.
template <unsigned SlotBits>
class RefCountCache {
 public:
  // Inserts an entry for `count` tasks that replace one reference. Flushes the entry that it evicts.
  EVENER_INLINE void insert_entry(const queues::SegmentPoolRef& pool, queues::Chunk frame, unsigned count,
                                  unsigned stack) {
    constexpr unsigned being_inserted = 1U << 31;
    LocalRefCount& entry = get_entry(frame);
    simt::sync_warp();
    const unsigned old_state = frame != queues::no_chunk ? entry.state.exchange(being_inserted) : being_inserted;
    simt::sync_warp();
    const bool won = old_state != being_inserted;
    const bool fits = won && count <= max_count;
    if (won) {
      flush_to_frame(pool, simt::exchange(entry.frame, frame), decode_count(old_state));
      entry.state.get_nonatomic() = fits ? count * count_increment + stack : 0;
    }
    if (frame != queues::no_chunk && !fits) pool.at<JoinFrame>(frame).add_references(count - 1);
  }

  // Replaces one task with `successor_count` tasks. Returns false if no entry can count them; the caller should then
  // insert one.
  EVENER_INLINE bool try_add_successors(queues::Chunk frame, unsigned successor_count) {
    const int count = get_cached_count(frame);
    const bool is_added = count > 0 && count <= int{max_count} && successor_count <= max_count / simt::warp_size;
    if (is_added) get_entry(frame).state.fetch_add((successor_count - 1) * count_increment);
    return is_added;
  }

  // Releases the reference of a finished task. Returns the stack to push its frame onto, or no_stack.
  EVENER_INLINE unsigned release_reference(queues::Chunk frame, unsigned release_stack) {
    if (get_cached_count(frame) <= 0) return frame != queues::no_chunk ? release_stack : no_stack;
    const unsigned old_state = get_entry(frame).state.fetch_sub(count_increment);
    if (decode_count(old_state) > 1) return no_stack;
    return decode_count(old_state) == 1 ? old_state % count_increment : release_stack;
  }

  EVENER_INLINE void flush_all(const queues::SegmentPoolRef& pool) {
    simt::sync_warp();
    // Most entries are often unused, and this way their loads overlap.
    unsigned used_mask = 0;
    EVENER_UNROLL
    for (unsigned i = 0; i < entries_.size() / simt::warp_size; ++i)
      used_mask |= entries_[i * simt::warp_size + simt::lane()].state.get_nonatomic() != 0 ? 1U << i : 0;
    EVENER_NO_UNROLL
    for (; used_mask != 0; used_mask &= used_mask - 1) {
      LocalRefCount& entry = entries_[simt::lowest_bit(used_mask) * simt::warp_size + simt::lane()];
      flush_to_frame(pool, entry.frame, decode_count(simt::exchange(entry.state.get_nonatomic(), 0)));
    }
    simt::sync_warp();
  }

 private:
  static constexpr unsigned count_increment = 256;
  static constexpr unsigned max_count = 1 << 21;  // Low enough that no batch can overflow `state`.

  struct alignas(8) LocalRefCount {
    queues::Chunk frame;
    // A signed count above an 8-bit stack index. The entry is valid only if the count is positive.
    simt::SharedAtomic<unsigned> state;
  };

  EVENER_INLINE static int decode_count(unsigned state) { return static_cast<int>(state) >> 8; }
  EVENER_INLINE LocalRefCount& get_entry(queues::Chunk frame) {
    return entries_[frame * 0x9e3779b9 >> (32 - SlotBits)];
  }

  EVENER_INLINE int get_cached_count(queues::Chunk frame) {
    const LocalRefCount& entry = get_entry(frame);
    const int count = decode_count(entry.state.load());
    return entry.frame == frame ? count : 0;
  }

  EVENER_INLINE static void flush_to_frame(const queues::SegmentPoolRef& pool, queues::Chunk frame, int count) {
    if (count > 1) pool.at<JoinFrame>(frame).add_references(static_cast<unsigned>(count - 1));
  }

  simt::Array<LocalRefCount, 1 << SlotBits> entries_;
};

}  // namespace evener::detail
