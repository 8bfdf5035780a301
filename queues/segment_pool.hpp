// A pool of segments: fixed-size pieces of global memory that any lane of a grid can acquire and release.
#pragma once

#include <evener/queues/capacity.hpp>
#include <evener/simt/warp.hpp>

namespace evener::queues {

using Segment = std::uint32_t;
inline constexpr Segment no_segment = ~Segment{0};

// A 32-bit address within the pool, in units of `chunk_unit_bytes`. It is offset by 1, so that 0 means no chunk.
using Chunk = std::uint32_t;
inline constexpr Chunk no_chunk = 0;
inline constexpr unsigned chunk_unit_bytes = 32;

// A segment of items in transfer from one stack to another. It belongs to neither.
struct Parcel {
  Segment segment;
  unsigned count;  // 0 for no parcel
};

// A segment's neighbours in its owner's chain.
struct SegmentLinks {
  Segment below;
  Segment above;
};

// Bits of a SharedAtomic<unsigned> that has the same offset in the shared memory of every block.
struct SharedFlag {
  std::uint16_t offset;
  std::uint16_t bits;

  // In the calling block.
  EVENER_INLINE void raise() const {
    reinterpret_cast<simt::SharedAtomic<unsigned>*>(simt::get_shared_memory() + offset)->fetch_or(bits);
  }
};

// In mapped host memory. Through it a running kernel asks the host to map more memory at the end of a pool.
struct GrowthChannel {
  static constexpr unsigned final_flag = 1U << 31;

  simt::Atomic<unsigned, simt::Space::mapped> full_count;     // from the device: a segment count that was too small
  simt::Atomic<unsigned, simt::Space::mapped> segment_count;  // from the host, with final_flag if it cannot grow
};

// The device-side view of a pool. One bit per segment records whether it is allocated, so there is no contended free
// list, no ABA problem and no counter that wraps. In the zero-initialized state all segments are free.
class SegmentPoolRef {
 public:
  struct alignas(128) Counters {
    simt::GlobalAtomic<unsigned> allocated_count;
    simt::GlobalAtomic<unsigned> peak_count;
    simt::GlobalAtomic<unsigned> grown_count;  // the last GrowthChannel::segment_count that a lane has read, or 0
  };

  SegmentPoolRef() = default;

  // The sizes of the first two arrays that the constructor takes. The state is the counters, followed by the bitmap.
  static std::size_t get_state_bytes(std::size_t segment_count) {
    return round_up(sizeof(Counters) + divide_up<std::size_t>(segment_count, 8), alignof(Counters));
  }
  static std::size_t get_links_bytes(std::size_t segment_count) {
    return round_up(segment_count * sizeof(SegmentLinks), alignof(Counters));
  }

  SegmentPoolRef(std::byte* state, std::byte* links, std::byte* data, unsigned segment_count, unsigned segment_bytes)
      : counters_(reinterpret_cast<Counters*>(state)),
        bitmap_(reinterpret_cast<simt::GlobalAtomic<std::uint32_t>*>(state + sizeof(Counters))),
        links_(reinterpret_cast<SegmentLinks*>(links)),
        data_(data),
        segment_count_(segment_count),
        segment_bytes_(segment_bytes) {}

  // After this call, an acquire() that takes the number of allocated segments above `threshold` raises `flag`.
  void set_high_watermark(unsigned threshold, SharedFlag flag) { high_watermark_ = {threshold, flag}; }

  // After this call, an acquire() that finds the pool full waits for the host to grow it.
  void set_growth_channel(GrowthChannel* channel) { growth_channel_ = channel; }

  // How many of `segment_count` segments can be allocated at once. A large pool keeps 1/64 of them free, which bounds
  // the expected number of probes in acquire().
  EVENER_HOST_DEVICE static constexpr unsigned get_capacity(unsigned segment_count) {
    constexpr unsigned max_exact_count = 1 << 16;
    return segment_count - (segment_count > max_exact_count ? (segment_count - max_exact_count) / 64 : 0);
  }

  // Returns no_segment if the pool is full. The search starts at a hash of the warp and `hint`, so callers seldom
  // contend, and a repeated call finds the segment that it had before, still in the cache. After a full bitmap word it
  // rehashes: linear probing would form clusters, and take time in proportion to the pool's size.
  EVENER_INLINE Segment acquire(unsigned hint) const {
    std::uint32_t hash = ((simt::block() * simt::max_warps + simt::warp()) * 0x3779 + hint) * 0x9e3779b9;
    auto segment = static_cast<Segment>(std::uint64_t{hash} * segment_count_ >> 32);
    // Incrementing the count reserves a segment, so the search terminates. The first attempt on the bitmap is issued
    // without waiting for the result of the increment.
    const unsigned allocated_count = get_counters().allocated_count.fetch_add(1) + 1;
    std::uint32_t old_bits = set_segment_bit(segment);
    if (allocated_count > get_capacity(segment_count_)) [[unlikely]] {
      // The search restarts, so that few values are live during the wait.
      if ((old_bits >> segment % 32 & 1) == 0) clear_segment_bit(segment);
      if (!wait_for_growth(allocated_count)) {
        get_counters().allocated_count.subtract(1);
        return no_segment;
      }
      hash = allocated_count * 0x9e3779b9;
      segment = 0;
      old_bits = ~0U;
    }
    get_counters().peak_count.raise_to(allocated_count);
    if (allocated_count > high_watermark_.threshold) high_watermark_.flag.raise();
    for (; (old_bits >> segment % 32 & 1) != 0; old_bits = set_segment_bit(segment)) {
      simt::spin_once();
      segment = ~old_bits != 0 ? segment / 32 * 32 + simt::lowest_bit(~old_bits) : no_segment;
      if (segment < segment_count_) continue;
      const unsigned segment_count = simt::max(segment_count_, load_grown_count());
      if (segment < segment_count) continue;
      hash = hash * 0x2c9277b5 + 2 * simt::lane() + 1;  // a generator with a full period
      segment = static_cast<Segment>(std::uint64_t{hash} * segment_count >> 32);
    }
    return segment;
  }

  EVENER_INLINE void release(Segment segment) const {
    clear_segment_bit(segment);
    get_counters().allocated_count.subtract(1);
  }

  // Warp-collective. Frees every segment. No other warp may be using the pool.
  EVENER_INLINE void release_all() const {
    using simt::detail::Word4;
    const auto count = divide_up<unsigned>(simt::max(segment_count_, load_grown_count()), 8 * sizeof(Word4));
    for (unsigned i = simt::lane(); i < count; i += simt::warp_size) reinterpret_cast<Word4*>(bitmap_)[i] = {};
    if (simt::is_leader()) get_counters().allocated_count.get_nonatomic() = 0;
  }

  // These three require the segment size to be a multiple of `chunk_unit_bytes`.
  EVENER_INLINE Chunk get_chunk(Segment segment, unsigned offset) const {
    return segment * (segment_bytes_ / chunk_unit_bytes) + offset / chunk_unit_bytes + 1;
  }

  EVENER_INLINE Segment get_segment(Chunk chunk) const { return (chunk - 1) / (segment_bytes_ / chunk_unit_bytes); }

  template <class T>
  EVENER_INLINE T& at(Chunk chunk) const {
    return *reinterpret_cast<T*>(simt::assume_global(data_) + std::size_t{chunk - 1} * chunk_unit_bytes);
  }

  EVENER_INLINE bool is_exhausted() const {
    return get_counters().allocated_count.load() >= get_capacity(segment_count_);
  }
  EVENER_HOST_DEVICE unsigned get_segment_count() const { return segment_count_; }
  EVENER_HOST_DEVICE unsigned get_segment_bytes() const { return segment_bytes_; }

  EVENER_HOST_DEVICE std::byte* data(Segment segment) const { return data_ + std::size_t{segment} * segment_bytes_; }
  EVENER_INLINE SegmentLinks& get_links(Segment segment) const { return links_[segment]; }
  EVENER_HOST_DEVICE Counters& get_counters() const { return *counters_; }

 private:
  struct HighWatermark {
    unsigned threshold = ~0U;
    SharedFlag flag{};
  };

  EVENER_INLINE unsigned load_grown_count() const {
    return get_counters().grown_count.load() & ~GrowthChannel::final_flag;
  }

  // Returns false if the pool cannot grow to a capacity of `allocated_count`. An outlined function would cost every
  // spawn more registers.
  EVENER_INLINE bool wait_for_growth(unsigned allocated_count) const {
    // About 10 s. The host cannot respond while another of its threads holds a driver lock and waits for this kernel.
    constexpr unsigned max_polls = 10'000'000 / simt::host_poll_us;
    if (growth_channel_ == nullptr) return false;
    EVENER_NO_UNROLL
    for (unsigned poll_count = 0;; ++poll_count) {
      const unsigned word = get_counters().grown_count.load();
      if (allocated_count <= get_capacity(word & ~GrowthChannel::final_flag)) return true;
      if ((word & GrowthChannel::final_flag) != 0) return false;
      // The request is repeated, since a lane with an older count may overwrite it.
      get_counters().grown_count.raise_to(
          poll_count < max_polls ? simt::poll_host(growth_channel_->full_count, word, growth_channel_->segment_count)
                                 : word | GrowthChannel::final_flag);
    }
  }

  // Returns the previous value of the segment's bitmap word. Pairs with release().
  EVENER_INLINE std::uint32_t set_segment_bit(Segment segment) const {
    return bitmap_[segment / 32].fetch_or<simt::Order::acquire>(1U << (segment % 32));
  }

  EVENER_INLINE void clear_segment_bit(Segment segment) const {
    bitmap_[segment / 32].keep_bits<simt::Order::release>(~(1U << (segment % 32)));  // pairs with acquire()
  }

  Counters* counters_;
  simt::GlobalAtomic<std::uint32_t>* bitmap_;
  SegmentLinks* links_;
  std::byte* data_;
  unsigned segment_count_;
  unsigned segment_bytes_;
  HighWatermark high_watermark_;
  GrowthChannel* growth_channel_ = nullptr;
};

// Owns a pool's memory:  | counters | bitmap | links | segments |.
class SegmentPool {
 public:
  SegmentPool(unsigned segment_count, unsigned segment_bytes, const Placement& placement = {})
      : stream_(placement.stream), state_bytes_(SegmentPoolRef::get_state_bytes(segment_count)) {
    if (segment_count == 0 || segment_bytes == 0 || segment_bytes % 16 != 0) {
      throw InvalidArgument("SegmentPool: segment_count (" + std::to_string(segment_count) +
                            ") must be at least 1, and segment_bytes (" + std::to_string(segment_bytes) +
                            ") a positive multiple of 16");
    }
    const std::size_t data_offset = state_bytes_ + SegmentPoolRef::get_links_bytes(segment_count);
    memory_ = simt::allocate(data_offset + std::size_t{segment_count} * segment_bytes, placement.allocator);
    std::byte* base = memory_.get();
    ref_ = {base, base + state_bytes_, base + data_offset, segment_count, segment_bytes};
    clear();
    simt::synchronize_stream(stream_);
  }

  // Frees every segment, in stream order.
  void clear() { simt::fill_zero(memory_.get(), state_bytes_, stream_); }

  // Waits for the work on the pool's stream, and returns the number of segments in use.
  [[nodiscard]] unsigned get_allocated_count() const {
    return simt::copy_to_host(&ref_.get_counters(), stream_).allocated_count.get_nonatomic();
  }

  SegmentPoolRef ref() const { return ref_; }

 private:
  simt::Stream stream_;
  std::size_t state_bytes_;
  simt::DeviceMemory memory_;
  SegmentPoolRef ref_{};
};

}  // namespace evener::queues
