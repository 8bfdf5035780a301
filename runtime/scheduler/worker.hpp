// The worker loop. A worker is one warp, which runs this loop from the start of a launch to its end.
#pragma once

#include <evener/runtime/balancing/idle_loop.hpp>
#include <evener/runtime/requests/request_scheduler.hpp>
#include <evener/runtime/scheduler/executor.hpp>

namespace evener::detail {

template <Program ProgramT>
class Worker {
 public:
  EVENER_INLINE Worker(const ProgramT& program, const Stacks<ProgramT>& stacks, UserState<ProgramT>& states)
      : program_(program), stacks_(stacks), executor_(program, stacks, states) {}

  EVENER_INLINE void run() {
    if (get_device_layout<ProgramT>().slice.is_resumed) executor_.restore_state();
    while (const Dispatch dispatch = select_next_dispatch()) {
      const bool should_continue = dispatch.is_assigned_part || share_excess_work(dispatch);
      if (should_continue || dispatch.uses_warp_group) {
        execute_dispatch(dispatch);
      } else if (Checkpoint<ProgramT>::try_pause_warp()) {
        break;
      }
    }
    executor_.publish_activity(no_stack);
    executor_.flush_request();
    executor_.finish_launch();
  }

 private:
  struct Dispatch {
    unsigned stack;
    bool uses_warp_group;           // The warp group has staged tasks of that stack.
    bool is_assigned_part = false;  // The coordinator has assigned this warp a part of a broadcast range.

    EVENER_INLINE explicit operator bool() const { return stack != no_stack; }
  };

  // In order of preference: an assigned part, the warp group's next tasks, one of this warp's own stacks, or work from
  // another warp.
  EVENER_INLINE Dispatch select_next_dispatch() {
    for (;;) {
      if (has_assigned_part()) return {get_chunk_stack(), false, true};
      if constexpr (has_warp_groups<ProgramT>) {
        if (warp_group_.is_member() && stage_next_round()) return {warp_group_.get_stack_index(), true};
      }
      if constexpr (is_resident<ProgramT>) schedule_requests();
      const unsigned stack = selector_.select_stack();
      if (stack != no_stack) [[likely]]
        return {stack, false};
      if (!try_find_more_work()) return {no_stack, false};
    }
  }

  // For a warp without runnable tasks. Returns false when the run has terminated or paused.
  EVENER_INLINE bool try_find_more_work() {
    if constexpr (is_resident<ProgramT>) {
      executor_.flush_request();
      if (RequestScheduler<ProgramT>(program_).try_resume_tasks()) return true;
    }
    if (load_balancer_.try_fetch_work(selector_)) return true;
    executor_.flush_outputs();
    if constexpr (has_epochs<ProgramT>) {
      if (EpochScheduler<ProgramT>().try_advance_phase_locally()) return true;
    }
    may_have_part_ = true;
    return load_balancer_.wait_with_timers_suspended([&] { return wait_for_work(); });
  }

  EVENER_INLINE bool has_assigned_part() {
    if constexpr (has_broadcasts<ProgramT>) {
      return simt::exchange(may_have_part_, false) &&
             simt::any(!get_scheduler_state<ProgramT>().chunk.assigned_parts[simt::warp()].is_empty());
    }
    return false;
  }

  EVENER_INLINE static unsigned get_chunk_stack() {
    if constexpr (has_broadcasts<ProgramT>) return get_scheduler_state<ProgramT>().chunk.descriptor.stack;
    return no_stack;
  }

  // Returns false if the run is pausing.
  EVENER_INLINE bool share_excess_work(Dispatch dispatch) {
    const bool should_continue = load_balancer_.share_excess_work(dispatch.uses_warp_group ? no_stack : dispatch.stack);
    if (!is_resident<ProgramT> && load_balancer_.consume_control_poll_event()) executor_.expire_activity();
    return should_continue;
  }

  // Returns false if the warp group has dissolved.
  EVENER_INLINE bool stage_next_round() {
    if (warp_group_.is_forming()) prepare_to_join_group();
    return warp_group_.stage_next_round(stacks_, get_warp_scratch<ProgramT>(warp_group_.get_first_warp()),
                                        get_scheduler_state<ProgramT>().staging_limits);
  }

  EVENER_INLINE void execute_dispatch(Dispatch dispatch) {
    bool has_run = true;
    executor_.publish_activity(dispatch.stack);
    if (is_uncached_stack(dispatch.stack, typename ProgramT::Procedures())) {
      executor_.run_uncached_batch(load_balancer_, dispatch.stack);
      return load_balancer_.run_after_batch_hook();
    }
    visit<typename StackLists<ProgramT>::Runnable>(
        dispatch.stack, [&]<class ProcedureT>(std::type_identity<ProcedureT>) {
          if constexpr (threads_of<ProcedureT> <= simt::warp_size) {
            if constexpr (!is_uncached<ProgramT, ProcedureT>)
              executor_.template run_batches<ProcedureT>(load_balancer_);
          } else if (dispatch.uses_warp_group) {
            executor_.template run_staged_tasks<ProcedureT>(load_balancer_, warp_group_.get_first_warp());
          } else {
            prepare_to_join_group();
            warp_group_.request_group(dispatch.stack, get_warp_group_size(threads_of<ProcedureT>));
            has_run = false;
          }
        });
    if (has_run) load_balancer_.run_after_batch_hook();
  }

  template <class... Members>
  EVENER_INLINE static bool is_uncached_stack(unsigned stack, TypeList<Members...>) {
    return (... || (is_uncached<ProgramT, Members> && stack == Stacks<ProgramT>::template index_of<Members>));
  }

  // Idle warps normally admit a service's requests. This admits some when no warp is idle.
  EVENER_INLINE void schedule_requests() {
    const RequestScheduler<ProgramT> request_scheduler(program_);
    const bool has_polled = load_balancer_.consume_control_poll_event();
    if (!has_polled && !request_scheduler.has_mixed_urgencies()) return;
    executor_.flush_request();
    if (request_scheduler.reschedule(has_polled)) executor_.run_program_callback(load_balancer_);
  }

  // The other members may be running long tasks.
  EVENER_INLINE void prepare_to_join_group() {
    executor_.flush_request_unless_widespread();
    executor_.publish_activity(no_stack);
  }

  // Returns false when the run has terminated or paused.
  EVENER_INLINE bool wait_for_work() {
    executor_.expire_activity();
    if constexpr (phase_callback_takes_result<ProgramT>) executor_.publish_warp_result();
    if (stacks_.is_profiling_enabled()) ProfileRecorder<ProgramT>::start_timer();
    const bool should_continue =
        IdleLoop<ProgramT>::wait_for_work(program_, [&] { executor_.run_program_callback(load_balancer_); });
    if (stacks_.is_profiling_enabled()) ProfileRecorder<ProgramT>::end_wait(should_continue);
    return should_continue;
  }

  const ProgramT& program_;
  Stacks<ProgramT> stacks_;
  Executor<ProgramT> executor_;
  bool may_have_part_ = true;  // A part is assigned only as the block starts, or while this warp waits.
  StackSelector<ProgramT> selector_{stacks_};
  LoadBalancer<ProgramT> load_balancer_{program_, stacks_};
  WarpGroup<ProgramT> warp_group_{get_scheduler_state<ProgramT>().warp_groups,
                                  get_scheduler_state<ProgramT>().idle_warps};
};

}  // namespace evener::detail
