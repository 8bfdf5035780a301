// Publishes a large range while blocks are idle. Recursive splitting would take one transfer, of several microseconds,
// for each doubling of the number of busy warps.
//
// No chunk belongs to a particular block, so the range is finished by whichever blocks are resident. Each chunk carries
// a credit, and a reference to the range's join.
#pragma once

#include <evener/runtime/balancing/send_context.hpp>

namespace evener::detail {

// A range whose descriptor is on the board, but whose chunks cannot be claimed yet.
struct PendingBroadcast {
  unsigned slot = 0;
  unsigned chunk_count = 0;  // 0 if there is no such range
};

template <Program ProgramT>
class RangeBroadcaster {
  using Range = range_layout_of<ProgramT>;

 public:
  // Warp-collective. `range` was popped from `stack`. On success, its join reference has been transferred.
  template <class PriorityRange>
  EVENER_INLINE static bool try_broadcast(const PriorityRange& range, JoinSlot join_slot, unsigned stack) {
    RangeDescriptor<Range> descriptor = make_descriptor(range, join_slot, stack);
    if (!is_long_enough(descriptor)) [[likely]]
      return false;
    // The reservation does not wait for this load.
    const std::uint32_t idle_bits = get_run_state<ProgramT>().grid_state.load_lane_idle_bits();
    PendingBroadcast broadcast;
    if (simt::is_leader()) broadcast = try_reserve_slot(descriptor);
    if (!are_enough_blocks_idle(simt::warp_sum(simt::count_bits(idle_bits)))) {
      if (broadcast.chunk_count != 0) get_board().cancel_reservation(broadcast.slot, broadcast.chunk_count);
      return false;
    }
    if (!simt::any(broadcast.chunk_count != 0)) return false;

    if (simt::is_leader()) {
      get_board().open(descriptor);
      if (has_joins<ProgramT> && join_slot.frame != queues::no_chunk)
        get_device_layout<ProgramT>()
            .pool.template at<JoinFrame>(join_slot.frame)
            .add_references(broadcast.chunk_count - 1);
      get_run_state<ProgramT>().grid_state.get_termination_detector().issue_credits(broadcast.chunk_count);
    }
    SendContext<ProgramT>::prepare_inter_block_transfer();
    simt::run_on_leader([&] { publish(broadcast); });
    return true;
  }

  // Call from a single lane, between two phases, in the second of which `busy_count` blocks have tasks already. If this
  // warp has deferred just one range, puts it on the board. The caller must issue the credits, and call publish().
  EVENER_INLINE static PendingBroadcast try_open_deferred_range(unsigned busy_count) {
    if (!are_enough_blocks_idle(simt::get_block_count() - busy_count)) return {};
    EVENER_NO_UNROLL
    for (unsigned stack = 0; stack < Stacks<ProgramT>::range_stack_count; ++stack) {
      const queues::SpillingStack deferred = Stacks<ProgramT>()[Stacks<ProgramT>::next_phase_begin + stack];
      if (deferred.get_counts().size() != 1 || deferred.get_counts().count != 1 || deferred.capacity() == 0) continue;
      RangeDescriptor<Range> descriptor =
          make_descriptor(deferred.template get_first_cached<PackedTask<Range>>().get_task(), {}, stack);
      const PendingBroadcast broadcast = is_long_enough(descriptor) ? try_reserve_slot(descriptor) : PendingBroadcast{};
      if (broadcast.chunk_count == 0) continue;
      get_board().open(descriptor);
      deferred.clear();
      return broadcast;
    }
    return {};
  }

  // Call from a single lane.
  EVENER_INLINE static void publish(PendingBroadcast broadcast) {
    get_board().publish(broadcast.slot, broadcast.chunk_count);
    if (Stacks<ProgramT>().is_profiling_enabled())
      Stacks<ProgramT>::add_to_counter(0, ProfileCounter::inter_block_transfers, broadcast.chunk_count);
  }

 private:
  EVENER_INLINE static BroadcastBoard<Range>& get_board() { return get_run_state<ProgramT>().broadcast_board; }

  // With fewer, most chunks would wait.
  EVENER_INLINE static bool are_enough_blocks_idle(unsigned idle_count) {
    return 4 * idle_count >= simt::get_block_count();
  }

  // A range with less than a batch for each warp of this block is finished before other blocks could start on it.
  EVENER_INLINE static bool is_long_enough(const RangeDescriptor<Range>& descriptor) {
    return descriptor.range.end - descriptor.range.begin >= simt::get_warp_count() * descriptor.batch_size;
  }

  // try_reserve_slot() fills in the remaining fields.
  template <class PriorityRange>
  EVENER_INLINE static RangeDescriptor<Range> make_descriptor(const PriorityRange& range, JoinSlot join_slot,
                                                              unsigned stack) {
    const unsigned procedure_stack = Stacks<ProgramT>::range_stack_count + range.procedure;
    return {.range = {range.begin, range.end, range.source, range.procedure, 1, 0},
            .join_slot = join_slot,
            .tail_begin = 0,
            .chunk_batches = 0,
            .batch_size = get_device_layout<ProgramT>().stacks[procedure_stack].shape.batch_size,
            .stack = stack,
            .slot = 0};
  }

  // Call from a single lane.
  EVENER_INLINE static PendingBroadcast try_reserve_slot(RangeDescriptor<Range>& descriptor) {
    constexpr unsigned min_chunk_batches = 4;  // one for each warp scheduler
    constexpr unsigned max_attempts = 3;
    const unsigned block_count = simt::get_block_count();
    const auto chunked_count = static_cast<unsigned>(get_chunked_count(
        descriptor.range.end - descriptor.range.begin, block_count * simt::get_warp_count(), descriptor.batch_size));
    descriptor.tail_begin = descriptor.range.begin + chunked_count;
    descriptor.chunk_batches =
        simt::max(min_chunk_batches, divide_up(chunked_count, block_count * descriptor.batch_size));
    const unsigned chunk_count = divide_up(chunked_count, descriptor.chunk_batches * descriptor.batch_size);
    // A chain of ranges takes the slots in turn, so that it does not wait for the previous holders.
    unsigned slot = get_scheduler_state<ProgramT>().coordinator_state.last_slot.load() + 1;
    EVENER_NO_UNROLL
    for (unsigned attempt = 0; attempt < max_attempts; ++attempt, slot += 1 + (simt::get_clock_hash() >> 27)) {
      descriptor.slot = slot % broadcast_slot_count;
      if (get_board().try_reserve(descriptor.slot, chunk_count)) return {descriptor.slot, chunk_count};
    }
    return {};
  }
};

}  // namespace evener::detail
