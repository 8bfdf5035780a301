#pragma once

#include <evener/runtime/ranges/block_chunk.hpp>
#include <evener/runtime/scheduler/count.hpp>
#include <evener/runtime/scheduler/stacks.hpp>

namespace evener::detail {

// The first work of a run: one task, or a range. A range is divided into partitions, which blocks claim, and each
// partition into one warp range for each warp, so that every warp can start at once. In a program with broadcasts, the
// partitions of a long range are followed by a tail, as its chunks would be.
template <Program ProgramT>
class InitialTasks {
  using Range = range_layout_of<ProgramT>;

 public:
  template <class ProcedureT>
  static InitialTasks make_single(const ProcedureT& task) {
    InitialTasks initial_tasks;
    initial_tasks.stack_ = Stacks<ProgramT>::template index_of<ProcedureT>;
    initial_tasks.partition_count_ = 1;
    const PackedTask<ProcedureT> item(task, {});
    memcpy(initial_tasks.task_.data(), &item, sizeof(item));
    return initial_tasks;
  }

  // `source` is an indexed task, or a pointer to `count` tasks that the device can read.
  template <class ProcedureT, class Source>
  static InitialTasks make_range(const Count& count, const Source& source, const simt::Grid& grid) {
    InitialTasks initial_tasks;
    initial_tasks.stack_ = Stacks<ProgramT>::template index_of<RangeTaskOf<ProgramT, ProcedureT>>;
    initial_tasks.partition_count_ = grid.blocks;
    initial_tasks.warp_count_ = grid.warps;
    initial_tasks.batch_size_ = get_batch_size(threads_of<ProcedureT>);
    initial_tasks.count_ = count;
    initial_tasks.range_ = Range::template create<ProcedureT>(0, source);
    initial_tasks.range_.is_spread = 1;
    if (count.is_on_device()) return initial_tasks;
    initial_tasks.partitioning_ = initial_tasks.compute_partitioning(count.read());
    // An empty range has one partition too, since only the return of a credit ends a phase.
    initial_tasks.partition_count_ = simt::max(
        1U,
        static_cast<unsigned>(divide_up(initial_tasks.partitioning_.count, initial_tasks.partitioning_.per_partition)));
    return initial_tasks;
  }

  EVENER_INLINE unsigned get_partition_count() const { return partition_count_; }

  // Call from a single lane, on the block's copy. Pushes the warp ranges [first, last) of `partition` on an idle warp's
  // stack. An empty range is pushed only if `first` is 0.
  EVENER_INLINE void push_initial_tasks(unsigned partition, unsigned first, unsigned last,
                                        const Stacks<ProgramT>& stacks) const {
    const Partitioning sizes = count_.is_on_device() ? partition_on_device(simt::SharedPointer(*this)) : partitioning_;
    const auto get_range_begin = [&](unsigned warp) { return sizes.get_range_begin(partition, warp); };
    if (first != 0 && get_range_begin(first) == get_range_begin(last)) return;
    if (stack_ >= Stacks<ProgramT>::range_stack_count)
      return stacks[stack_].write_copy(stacks[stack_].reserve(1), task_.data());
    Range subrange = range_;
    subrange.begin = get_range_begin(first);
    subrange.end = get_range_begin(last);
    stacks[stack_].push(PackedTask<Range>(subrange, {}));
  }

  // Whether a block's first partition becomes its chunk, and so need not pass through the stacks.
  EVENER_INLINE bool starts_as_chunk() const {
    return has_broadcasts<ProgramT> && stack_ < Stacks<ProgramT>::range_stack_count;
  }

  // Warp-collective, as the block starts with `partition`. Returns false if the count on the device is invalid.
  EVENER_INLINE bool try_open_chunk(unsigned partition, BlockChunk<Range>& chunk) const {
    const std::uint64_t count = count_.read();
    if (count > max_index_count) return false;
    const Partitioning sizes = count_.is_on_device() ? compute_partitioning(count) : partitioning_;
    const AssignedPart part{static_cast<unsigned>(sizes.get_range_begin(partition, simt::lane())),
                            static_cast<unsigned>(sizes.get_range_begin(partition, simt::lane() + 1))};
    chunk.assigned_parts[simt::lane()] = part;
    chunk.part_sizers[simt::lane()].start();
    const unsigned user_count = simt::count_bits(simt::ballot(!part.is_empty()));
    if (simt::is_leader()) {
      chunk.descriptor = {.range = range_,
                          .join_slot = {},
                          .tail_begin = sizes.count,
                          .chunk_batches = 0,
                          .batch_size = batch_size_,
                          .stack = stack_,
                          .slot = initial_range_slot};
      chunk.descriptor.range.end = count;
      chunk.open(user_count);
    }
    return true;
  }

 private:
  struct Partitioning {
    std::uint64_t count, per_partition, per_warp;

    EVENER_INLINE std::uint64_t get_range_begin(unsigned partition, unsigned warp) const {
      return simt::min(count, partition * per_partition + simt::min(per_partition, warp * per_warp));
    }
  };

  EVENER_HOST_DEVICE std::uint64_t get_partitioned_count(std::uint64_t task_count) const {
    return has_broadcasts<ProgramT> ? get_chunked_count(task_count, partition_count_ * warp_count_, batch_size_)
                                    : task_count;
  }

  EVENER_HOST_DEVICE Partitioning compute_partitioning(std::uint64_t task_count) const {
    const std::uint64_t count = get_partitioned_count(task_count);
    const auto get_part_size = [&](std::uint64_t total, std::uint64_t part_count) {
      return round_up<std::uint64_t>(simt::max<std::uint64_t>(1, divide_up(total, part_count)), batch_size_);
    };
    const std::uint64_t per_partition = get_part_size(count, partition_count_);
    return {count, per_partition, get_part_size(per_partition, warp_count_)};
  }

  // For a count in device memory. There is then one partition for each block, and the last ones may be empty.
  EVENER_NOINLINE static Partitioning partition_on_device(simt::SharedPointer<const InitialTasks> initial_tasks) {
    const std::uint64_t count = (*initial_tasks).count_.read();
    if (count > max_index_count) request_stop<ProgramT>({StopReason::invalid_task_count, 0});
    return (*initial_tasks).compute_partitioning(count > max_index_count ? 0 : count);
  }

  template <class... Members>
  static constexpr std::size_t get_max_word_count(TypeList<Members...>) {
    return simt::max_of(PackedTask<Members>::word_count...);
  }

  unsigned stack_ = 0;
  unsigned partition_count_ = 0;
  unsigned warp_count_ = 0;
  unsigned batch_size_ = 0;
  Count count_;
  Partitioning partitioning_{};
  Range range_{};
  simt::Array<simt::Word, get_max_word_count(typename ProgramT::Procedures())> task_{};
};

}  // namespace evener::detail
