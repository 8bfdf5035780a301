// Counts and times a warp's dispatches. It is called only when profiling is enabled, and kept out of the worker loop's
// code.
#pragma once

#include <evener/runtime/scheduler/shared_memory.hpp>

namespace evener::detail {

// The task and batch counts of a dispatch, packed into one word so that one addition updates both. A batch loop ends
// long before 2^20 tasks.
class DispatchCounts {
 public:
  static constexpr unsigned max_batches = 4095;

  DispatchCounts() = default;
  EVENER_INLINE DispatchCounts(unsigned task_count, unsigned batch_count)
      : bits_(task_count + batch_count * batch_increment) {}

  EVENER_INLINE void add_batch(unsigned tasks) { bits_ += tasks + batch_increment; }
  EVENER_INLINE unsigned get_task_count() const { return bits_ % batch_increment; }
  EVENER_INLINE unsigned get_batch_count() const { return bits_ / batch_increment; }

 private:
  static constexpr unsigned batch_increment = 1U << 20;

  unsigned bits_ = 0;
};

// All members are warp-collective.
template <Program ProgramT>
class ProfileRecorder {
 public:
  // Starts timing a dispatch or a wait.
  EVENER_INLINE static void start_timer() {
    if (simt::is_leader()) get_warp_state().start_ns = simt::get_time_ns();
  }

  // If a stack's cache is too small for a batch, `fetched` tasks are read directly from its segments.
  EVENER_INLINE static void begin_dispatch(unsigned stack, unsigned fetched) {
    if (fetched != 0) count_fetched(stack, fetched);
    start_timer();
  }

  EVENER_NOINLINE static void end_wait(bool found_work) {
    if (!simt::is_leader()) return;
    WarpProfileState& state = get_warp_state();
    state.idle_ns += simt::get_time_ns() - state.start_ns;
    if (!found_work)
      Stacks<ProgramT>::add_to_counter(Stacks<ProgramT>::runnable_stack_count, ProfileCounter::idle_ns,
                                       simt::exchange(state.idle_ns, 0));
  }

  // A dispatch is either traced or counted. The host adds the trace records to the counters, which makes tracing
  // cheaper.
  EVENER_NOINLINE static void end_dispatch(unsigned stack, DispatchCounts dispatch_counts) {
    if (!simt::is_leader()) return;
    WarpProfileState& state = get_warp_state();
    const std::uint64_t now = simt::get_time_ns();
    if (state.idle_ns != 0)
      Stacks<ProgramT>::add_to_counter(stack, ProfileCounter::idle_ns, simt::exchange(state.idle_ns, 0));
    const auto worker = static_cast<std::uint16_t>(simt::block() * simt::get_warp_count() + simt::warp());
    if (try_append_record(state, {state.start_ns, now, dispatch_counts.get_task_count(),
                                  static_cast<std::uint16_t>(dispatch_counts.get_batch_count()), worker, stack}))
      return;
    Stacks<ProgramT>::add_to_counter(stack, ProfileCounter::tasks, dispatch_counts.get_task_count());
    Stacks<ProgramT>::add_to_counter(stack, ProfileCounter::batches, dispatch_counts.get_batch_count());
    Stacks<ProgramT>::add_to_counter(stack, ProfileCounter::busy_ns, now - state.start_ns);
  }

 private:
  EVENER_INLINE static WarpProfileState& get_warp_state() {
    return get_scheduler_state<ProgramT>().profile_states[simt::warp()];
  }

  EVENER_NOINLINE static void count_fetched(unsigned stack, unsigned tasks) {
    if (simt::is_leader()) Stacks<ProgramT>::add_to_counter(stack, ProfileCounter::fetched, tasks);
  }

  // Returns false if tracing is disabled or the trace is full.
  EVENER_INLINE static bool try_append_record(WarpProfileState& state, const TraceRecord& trace_record) {
    const ProfileBuffers& profile_buffers = get_device_layout<ProgramT>().profile_buffers;
    if (profile_buffers.page_count == 0) return false;
    if (state.next_record % ProfileBuffers::records_per_page == 0) {
      const std::uint64_t page = profile_buffers.totals->allocated_pages.fetch_add(1);
      state.next_record = page < profile_buffers.page_count
                              ? static_cast<unsigned>(page) * ProfileBuffers::records_per_page
                              : WarpProfileState::trace_full;
    }
    if (state.next_record == WarpProfileState::trace_full) {
      profile_buffers.totals->dropped_records.add(1);
      return false;
    }
    profile_buffers.records[state.next_record++] = trace_record;
    return true;
  }
};

}  // namespace evener::detail
