#pragma once

#include <evener/queues/output_staging_buffer.hpp>
#include <evener/runtime/balancing/poll_timers.hpp>
#include <evener/runtime/control/block_control_cache.hpp>
#include <evener/runtime/joins/join_state.hpp>
#include <evener/runtime/scheduler/uncached_procedures.hpp>

namespace evener::detail {

// A view of all stacks of one warp. Its shared memory layout is:
// | stack states | PollTimers | JoinState | output staging buffers | stack caches |
template <Program ProgramT>
class Stacks {
  using Lists = StackLists<ProgramT>;

 public:
  // The stacks are indexed in this order.
  static constexpr unsigned range_stack_count = Lists::Ranges::size;
  static constexpr unsigned runnable_stack_count = Lists::Runnable::size;  // Includes the range stacks.
  static constexpr unsigned suspended_begin = runnable_stack_count + Lists::NextGeneration::size;
  static constexpr unsigned next_phase_begin = suspended_begin + Lists::Suspended::size;
  static constexpr unsigned distant_round_begin = next_phase_begin + Lists::NextPhase::size;
  static constexpr unsigned next_round_begin = distant_round_begin + Lists::DistantRound::size;
  static constexpr unsigned stack_count = Lists::All::size;

  static constexpr unsigned timers_offset = stack_count * sizeof(queues::StackState);
  static constexpr unsigned join_state_offset = timers_offset + sizeof(PollTimers);
  static constexpr unsigned output_buffers_offset =
      join_state_offset + (has_joins<ProgramT> ? sizeof(JoinState<ProgramT>) : 0);
  static constexpr unsigned state_bytes =
      output_buffers_offset + outputs_of<ProgramT>::size * sizeof(queues::OutputStagingBuffer);

  template <class ProcedureT>
  static constexpr unsigned index_of = index_in<ProcedureT, typename Lists::All>;

  EVENER_INLINE explicit Stacks(unsigned warp = simt::warp(),
                                const DeviceLayout<ProgramT>& layout = get_device_layout<ProgramT>())
      : layout_(layout),
        memory_(
            simt::pin_shared_address(simt::get_shared_memory() + (layout.stacks_offset + warp * layout.stack_bytes))) {}

  EVENER_INLINE queues::StackState& get_state(unsigned index) const {
    return reinterpret_cast<queues::StackState*>(memory_)[index];
  }

  EVENER_INLINE PollTimers& get_poll_timers() const { return *reinterpret_cast<PollTimers*>(memory_ + timers_offset); }

  EVENER_INLINE JoinState<ProgramT>& get_join_state() const {
    return *reinterpret_cast<JoinState<ProgramT>*>(memory_ + join_state_offset);
  }

  EVENER_INLINE queues::OutputStagingBuffer& get_output_buffer(unsigned output_index) const {
    return reinterpret_cast<queues::OutputStagingBuffer*>(memory_ + output_buffers_offset)[output_index];
  }

  EVENER_INLINE queues::SpillingStack operator[](unsigned index) const {
    return make_stack_view(index, get_device_layout<ProgramT>().stacks[index].shape.cache);
  }

  // Like operator[], but with the item size as a compile-time constant.
  template <class ProcedureT>
  EVENER_INLINE queues::SpillingStack get_stack() const {
    const queues::StackCache& cache = layout_.stacks[index_of<ProcedureT>].shape.cache;
    return make_stack_view(index_of<ProcedureT>, {cache.offset, cache.capacity, sizeof(PackedTask<ProcedureT>)});
  }

  EVENER_INLINE unsigned get_stack_size(unsigned index) const { return queues::StackCounts(get_state(index)).size(); }

  // Any lane may call this at any time. Reserves an item on one of the calling warp's stacks, and returns its address,
  // or null if the pool is exhausted.
  EVENER_NOINLINE static std::byte* reserve_item(unsigned index) { return Stacks()[index].reserve_address(); }

  // Warp-collective. Calls `function(index)` for each non-empty stack in [begin, end) that satisfies
  // `predicate(index)`, which a single lane evaluates.
  template <std::predicate<unsigned> Predicate, std::invocable<unsigned> Function>
  EVENER_INLINE void for_each_nonempty(unsigned begin, unsigned end, Predicate predicate, Function function) const {
    EVENER_NO_UNROLL
    for (unsigned first = begin; first < end; first += simt::warp_size) {
      const unsigned lane_stack = first + simt::lane();
      simt::sync_warp();
      simt::LaneMask found = simt::ballot(lane_stack < end && get_stack_size(lane_stack) != 0 && predicate(lane_stack));
      simt::sync_warp();
      EVENER_NO_UNROLL
      for (; found != 0; found &= found - 1) function(first + simt::lowest_bit(found));
    }
  }

  // Warp-collective. Call before any task is transferred to another warp.
  EVENER_INLINE void flush_ref_counts() const {
    if constexpr (has_joins<ProgramT>) get_join_state().ref_counts.flush_all(get_device_layout<ProgramT>().pool);
  }

  // Call from a single lane. Moves this warp's counts of executed tasks to RunState.
  EVENER_NOINLINE static void publish_task_counts() {
    EVENER_NO_UNROLL
    for (unsigned stack = 0; stack < runnable_stack_count; ++stack) {
      const std::uint64_t task_count = simt::exchange(Stacks().get_state(stack).task_count, 0);
      if (task_count != 0) get_run_state<ProgramT>().task_counts[stack].add(task_count);
    }
  }

  // In the worker loop this is the kernel's argument, which is cheaper to read than its copy in shared memory.
  EVENER_INLINE const DeviceLayout<ProgramT>& get_layout() const { return layout_; }
  EVENER_INLINE bool is_profiling_enabled() const { return layout_.profile_buffers.counters != nullptr; }

  // Call from a single lane. Adds to a profile counter of the calling warp, if profiling is enabled.
  EVENER_INLINE static void add_to_counter(unsigned index, ProfileCounter counter, std::uint64_t amount = 1) {
    ProfileBuffers::Word* counters = get_device_layout<ProgramT>().profile_buffers.counters;
    if (counters == nullptr || amount == 0) return;
    const unsigned worker = simt::block() * simt::get_warp_count() + simt::warp();
    counters[ProfileBuffers::get_counter_index(worker, runnable_stack_count, index, counter)].add(amount);
  }

  // Call from a single lane. The stacks must have been cleared.
  EVENER_INLINE void receive_segment(policy::Parcel parcel) const {
    (*this)[parcel.stack].adopt_parcel(parcel.tasks);
    add_to_counter(parcel.stack, ProfileCounter::received, parcel.tasks.count);
  }

  // Warp-collective. Refills the cache of one of the calling warp's stacks.
  EVENER_INLINE static void refill_cache(unsigned index) {
    if (Stacks().is_profiling_enabled()) count_refill(index);
    if (!Stacks()[index].refill_cache()) abort_on_overflow(index);
  }

  // Warp-collective. For a stack that has lost tasks: stops the run and clears the stack.
  EVENER_INLINE static void abort_on_overflow(unsigned index) {
    simt::run_on_leader([&] {
      request_stop<ProgramT>({StopReason::pool_exhausted, index});
      Stacks()[index].clear();
    });
  }

  // Warp-collective. Drops the tasks of the stacks below `stack_limit`, by default all of the current epoch, and
  // returns their segments to the pool.
  EVENER_INLINE void clear(unsigned stack_limit = next_phase_begin) const {
    simt::sync_warp();
    EVENER_NO_UNROLL
    for (unsigned index = simt::lane(); index < stack_limit; index += simt::warp_size) (*this)[index].clear();
    simt::sync_warp();
  }

 private:
  static_assert(runnable_stack_count <= no_stack,
                "evener: procedures, procedures with a cost and distinct priorities must be at most 126 together");

  EVENER_NOINLINE static void count_refill(unsigned index) {
    if (!simt::is_leader() || index >= runnable_stack_count) return;
    const queues::SpillingStack stack = Stacks()[index];
    const unsigned refilled_count = stack.get_refill_count(stack.get_counts().size());
    add_to_counter(index, ProfileCounter::fetched,
                   refilled_count - simt::min(refilled_count, stack.get_counts().count));
  }

  EVENER_INLINE queues::SpillingStack make_stack_view(unsigned index, const queues::StackCache& cache) const {
    return {get_state(index), get_device_layout<ProgramT>().stacks[index].shape, get_device_layout<ProgramT>().pool,
            cache};
  }

  const DeviceLayout<ProgramT>& layout_;
  std::byte* memory_;
};

}  // namespace evener::detail
