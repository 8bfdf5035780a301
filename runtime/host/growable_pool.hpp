#pragma once

#include <evener/queues/segment_pool.hpp>
#include <evener/simt/host.hpp>

namespace evener::detail {

struct PoolSizes {
  std::size_t initial_count;  // of segments
  std::size_t reserve_count;  // replaces it if the pool cannot grow in place
  std::size_t max_count;
  std::size_t segment_bytes;
};

// The memory of a runtime's segment pool. Where it can, it reserves addresses for its maximum size, and then grows in
// place, even while a kernel uses it. Memory from a user's allocator must be copied to grow.
class GrowablePool {
 public:
  GrowablePool(const PoolSizes& sizes, const Placement& placement)
      : placement_(placement), segment_bytes_(sizes.segment_bytes) {
    if (placement.allocator == nullptr && sizes.initial_count < sizes.max_count) {
      reserved_ = std::make_unique<ReservedRanges>(sizes.max_count, segment_bytes_);
      if (reserved_->links.data() == nullptr || reserved_->segments.data() == nullptr) reserved_.reset();
    }
    if (reserved_) {
      state_bytes_ = queues::SegmentPoolRef::get_state_bytes(sizes.max_count);
      grow(sizes.initial_count);
    } else {
      segment_count_ = sizes.reserve_count;
      state_bytes_ = queues::SegmentPoolRef::get_state_bytes(segment_count_);
    }
    memory_ = simt::allocate(state_bytes_ + (reserved_ ? 0 : get_links_bytes() + segment_count_ * segment_bytes_),
                             placement.allocator);
    clear();
  }

  bool grows_in_place() const { return reserved_ != nullptr; }
  std::size_t get_segment_count() const { return segment_count_; }

  queues::SegmentPoolRef ref() const {
    return {memory_.get(), get_links(), get_segments(), static_cast<unsigned>(segment_count_),
            static_cast<unsigned>(segment_bytes_)};
  }

  // Frees every segment, in stream order.
  void clear() { simt::fill_zero(memory_.get(), state_bytes_, placement_.stream); }

  // Unless grows_in_place(), no kernel may be using the pool. If it throws, the pool is unchanged.
  void grow(std::size_t segment_count) {
    if (reserved_) {
      reserved_->links.commit(segment_count * sizeof(queues::SegmentLinks));
      reserved_->segments.commit(segment_count * segment_bytes_);
      segment_count_ = segment_count;
    } else {
      GrowablePool larger({segment_count, segment_count, segment_count, segment_bytes_}, placement_);
      larger.copy_from(*this);
      *this = std::move(larger);
    }
  }

  // `other` has the same segment size, and no more segments. No kernel may be using either. Waits for the copy.
  void copy_from(const GrowablePool& other) {
    clear();
    simt::start_copy(memory_.get(), other.memory_.get(), queues::SegmentPoolRef::get_state_bytes(other.segment_count_),
                     placement_.stream);
    simt::start_copy(get_links(), other.get_links(), other.segment_count_ * sizeof(queues::SegmentLinks),
                     placement_.stream);
    simt::copy(get_segments(), other.get_segments(), other.segment_count_ * segment_bytes_, placement_.stream);
  }

 private:
  struct ReservedRanges {
    ReservedRanges(std::size_t max_count, std::size_t segment_bytes)
        : links(max_count * sizeof(queues::SegmentLinks)), segments(max_count * segment_bytes) {}

    simt::VirtualMemory links, segments;
  };

  std::size_t get_links_bytes() const { return queues::SegmentPoolRef::get_links_bytes(segment_count_); }

  std::byte* get_links() const { return reserved_ ? reserved_->links.data() : memory_.get() + state_bytes_; }
  std::byte* get_segments() const { return reserved_ ? reserved_->segments.data() : get_links() + get_links_bytes(); }

  Placement placement_;
  std::size_t segment_bytes_;
  std::size_t segment_count_ = 0;
  std::size_t state_bytes_ = 0;
  std::unique_ptr<ReservedRanges> reserved_;
  simt::DeviceMemory memory_;  // | counters | bitmap |, followed by | links | segments | if no ranges are reserved
};

}  // namespace evener::detail
