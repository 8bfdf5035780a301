// Layout of a join's frame:  | JoinFrame | the continuation's fields | the children's results |
//
// A frame is a chunk, or a whole segment if no chunk is large enough. If a segment is also too small, the results are
// in a SegmentArray, whose header is at the end of the segment. A reducing join has one result, in which all are
// merged.
#pragma once

#include <evener/procedures/atomic_merge.hpp>
#include <evener/procedures/features.hpp>
#include <evener/queues/chunk_cache.hpp>
#include <evener/queues/segment_array.hpp>

namespace evener {

inline constexpr unsigned max_join_results = 1U << 30;

namespace detail {

// The frame of the join that waits for a task, and the location of the task's result.
struct JoinSlot {
  static constexpr unsigned no_slot = ~0U;  // the task writes no result
  static constexpr unsigned in_array = 1U << 31;
  static constexpr unsigned first_reduction = in_array + max_join_results;

  queues::Chunk frame = queues::no_chunk;
  // The result's offset from the frame's start, in results; or `in_array` plus an index in the ResultArray; or
  // `first_reduction` plus the continuation's index in reductions_of.
  unsigned slot = no_slot;

  // Whether the frame stores this task's result by itself, so that exactly one thread must write it.
  EVENER_INLINE bool has_own_result() const { return slot < first_reduction; }
  EVENER_INLINE bool is_reduction() const { return !has_own_result() && slot != no_slot; }
  EVENER_INLINE unsigned get_reduction_index() const { return slot - first_reduction; }

  // The slot of task `index` in a range whose first task has this slot.
  EVENER_INLINE JoinSlot operator+(std::uint64_t index) const {
    return {frame, has_own_result() ? slot + static_cast<unsigned>(index) : slot};
  }
};

template <class Next>
struct StoredResultOf : std::type_identity<joins_of<Next>> {};

// The merged value, or else the chunk that holds it. See ReductionCommitter.
template <ReducingContinuation Next>
struct StoredResultOf<Next>
    : std::conditional<HasAtomicMerge<partial_reduction_of<Next>>, typename partial_reduction_of<Next>::Value,
                       simt::GlobalAtomic<queues::Chunk>> {};

// What the frame of a `Next` stores for a result.
template <class Next>
using stored_result_of = typename StoredResultOf<Next>::type;

// The properties of a frame, packed in one word.
struct JoinFrameInfo {
  static constexpr unsigned in_array = (1U << 22) - 1;  // result count of a frame that uses a ResultArray
  static constexpr unsigned whole_segment = queues::chunk_class_count;
  // In a service: a child has failed or was dropped, so the continuation must not read its result.
  static constexpr unsigned abandoned_flag = 0x80;

  unsigned bits;

  EVENER_INLINE static JoinFrameInfo create(unsigned stack, unsigned size_class, unsigned result_count) {
    return {result_count << 10 | size_class << 8 | stack};
  }

  EVENER_INLINE unsigned get_stack_index() const { return bits % abandoned_flag; }  // the continuation's
  EVENER_INLINE bool is_abandoned() const { return (bits & abandoned_flag) != 0; }
  EVENER_INLINE unsigned get_size_class() const { return bits >> 8 & 3; }
  EVENER_INLINE unsigned get_result_count() const { return bits >> 10; }
};

struct ResultArray {
  queues::SegmentArray elements;
  unsigned size;
};

struct alignas(16) JoinFrame {
  simt::GlobalAtomic<unsigned> ref_count;  // one per LocalRefCount, and one per slot holder not counted in any
  JoinFrameInfo info;
  JoinSlot join_slot;  // the continuation's

  template <class Next>
  static constexpr unsigned continuation_offset = simt::max<unsigned>(alignof(Next), 16);

  template <class Next>
  static constexpr unsigned continuation_end =
      continuation_offset<Next> + (std::is_empty_v<Next> ? 0 : unsigned{sizeof(Next)});

  template <class Next>
  static constexpr unsigned first_slot = divide_up<unsigned>(continuation_end<Next>, sizeof(stored_result_of<Next>));

  // Relaxed ordering suffices: this precedes the hand-off after which the new references can be released.
  EVENER_INLINE void add_references(unsigned count) { ref_count.add(count); }

  // The caller must hold a reference.
  EVENER_INLINE void abandon() { AtomicRef(info.bits).fetch_or(JoinFrameInfo::abandoned_flag); }

  template <class T>
  EVENER_INLINE T& at(std::size_t offset) {
    return *reinterpret_cast<T*>(reinterpret_cast<std::byte*>(this) + offset);
  }

  template <class Next>
  EVENER_INLINE Next& get_continuation() {
    return at<Next>(continuation_offset<Next>);
  }

  template <ReducingContinuation Next>
  EVENER_INLINE stored_result_of<Next>& get_reduction() {
    return at<stored_result_of<Next>>(first_slot<Next> * sizeof(stored_result_of<Next>));
  }

  template <ReducingContinuation Next>
  EVENER_INLINE void initialize_reduction() {
    if constexpr (HasAtomicMerge<partial_reduction_of<Next>>) {
      get_reduction<Next>() = partial_reduction_of<Next>::identity();
    } else {
      get_reduction<Next>().get_nonatomic() = queues::no_chunk;
    }
  }

  EVENER_INLINE ResultArray& get_result_array(const queues::SegmentPoolRef& pool) {
    return at<ResultArray>(pool.get_segment_bytes() - sizeof(ResultArray));
  }

  template <class T>
  EVENER_INLINE T& get_result(const queues::SegmentPoolRef& pool, unsigned slot) {
    if (slot < JoinSlot::in_array) [[likely]]
      return at<T>(slot * sizeof(T));
    return *reinterpret_cast<T*>(
        simt::assume_global(find_in_array(simt::SharedPointer(pool), slot - JoinSlot::in_array, sizeof(T))));
  }

 private:
  EVENER_NOINLINE std::byte* find_in_array(simt::SharedPointer<const queues::SegmentPoolRef> pool, unsigned index,
                                           unsigned bytes) {
    return get_result_array(*pool).elements.get_element(*pool, index, bytes);
  }
};

// The pool requirements of a procedure's frames. The segment and frame sizes are 0 unless it is a continuation.
template <class Next>
struct FrameRequirements {
  static constexpr std::size_t result_bytes =
      sizeof(std::conditional_t<std::is_void_v<joins_of<Next>>, char, joins_of<Next>>);
  static constexpr std::size_t max_chunk_bytes = queues::ChunkSizes().get_bytes(queues::chunk_class_count - 1);

  // The smallest segment that can hold a frame, and can hold any one result.
  static constexpr std::size_t min_segment_bytes =
      Continuation<Next>
          ? simt::max_of(max_chunk_bytes, JoinFrame::continuation_end<Next> + sizeof(ResultArray), result_bytes)
          : 0;

  // The size of a frame with two children. A reduction takes at most a double.
  static constexpr std::size_t typical_bytes =
      Continuation<Next>
          ? JoinFrame::continuation_end<Next> + (ReducingContinuation<Next> ? sizeof(double) : 2 * result_bytes)
          : 0;

  // At most this much memory holds such a frame, with the default segment size.
  static constexpr std::size_t typical_allocation_bytes = [] {
    constexpr queues::ChunkSizes sizes;
    const std::size_t bytes =
        sizes.get_bytes(sizes.get_size_class(typical_bytes)) * (typical_bytes > max_chunk_bytes ? 2 : 1);
    return Continuation<Next> ? simt::max(typical_bytes, bytes) : 0;
  }();
};

// The smallest size class is doubled for a program whose typical frames would otherwise leave it unused.
template <Program ProgramT, class List = typename ProgramT::Procedures>
inline constexpr unsigned min_frame_bytes_of = 0;

template <Program ProgramT, class... Members>
inline constexpr unsigned min_frame_bytes_of<ProgramT, TypeList<Members...>> =
    (... || (Continuation<Members> && FrameRequirements<Members>::typical_bytes <= queues::chunk_unit_bytes))
        ? queues::chunk_unit_bytes
        : 2 * queues::chunk_unit_bytes;

template <Program ProgramT>
EVENER_HOST_DEVICE constexpr queues::ChunkSizes get_frame_sizes() {
  return {min_frame_bytes_of<ProgramT>};
}

}  // namespace detail

// The results of a continuation's children, in spawn order. Valid until the continuation returns.
template <JoinResult T>
class Results {
 public:
  struct Iterator {
    const Results* results;
    unsigned index;

    EVENER_INLINE const T& operator*() const { return (*results)[index]; }
    EVENER_INLINE void operator++() { ++index; }
    EVENER_INLINE bool operator!=(const Iterator& other) const { return index != other.index; }
  };

  EVENER_INLINE Results(const queues::SegmentPoolRef& pool, detail::JoinFrame& frame, detail::JoinFrameInfo info,
                        unsigned first_slot)
      : pool_(pool), frame_(frame), size_(info.get_result_count()), first_slot_(first_slot) {}

  EVENER_INLINE unsigned size() const { return uses_result_array() ? frame_.get_result_array(pool_).size : size_; }

  EVENER_INLINE const T& operator[](unsigned index) const {
    return frame_.get_result<T>(pool_, (uses_result_array() ? detail::JoinSlot::in_array : first_slot_) + index);
  }

  EVENER_INLINE Iterator begin() const { return {this, 0}; }
  EVENER_INLINE Iterator end() const { return {this, size()}; }

 private:
  EVENER_INLINE bool uses_result_array() const { return size_ == detail::JoinFrameInfo::in_array; }

  const queues::SegmentPoolRef& pool_;
  detail::JoinFrame& frame_;
  unsigned size_;
  unsigned first_slot_;
};

}  // namespace evener
