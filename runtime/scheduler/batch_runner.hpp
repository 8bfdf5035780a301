#pragma once

#include <evener/runtime/control/activity.hpp>
#include <evener/runtime/joins/reduction_committer.hpp>
#include <evener/runtime/profiling/profile_recorder.hpp>
#include <evener/runtime/requests/request_accumulator.hpp>
#include <evener/runtime/requests/request_slot.hpp>
#include <evener/runtime/scheduler/invoke_task.hpp>

namespace evener::detail {

// What the tasks of one worker read and accumulate, from the start of a launch to its end. Each lane has a copy.
template <Program ProgramT>
struct WorkerContext {
  const ProgramT& program;
  Stacks<ProgramT> stacks;
  UserState<ProgramT>& states;
  Accumulator<result_of<ProgramT>> result{};
  SpawnState spawn_state{};
  MemberIf<is_resident<ProgramT>, RequestAccumulator<ProgramT>> request_accumulator{};
  unsigned published_stack = no_stack;

  // Warp-collective. `stack` is no_stack if the warp runs no tasks.
  EVENER_INLINE void publish_activity(unsigned stack) {
    if (simt::exchange(published_stack, stack) != stack) store_activity(stacks.get_layout(), stack);
  }

  // Warp-collective. A warp group counts its tasks when it stages them.
  EVENER_INLINE void record_dispatch(unsigned stack, DispatchCounts dispatch_counts, bool is_wide) const {
    if (!is_wide && simt::is_leader()) stacks.get_state(stack).task_count += dispatch_counts.get_task_count();
    if (stacks.is_profiling_enabled()) [[unlikely]]
      ProfileRecorder<ProgramT>::end_dispatch(stack, dispatch_counts);
  }
};

// Runs the batches of one dispatch. All members are warp-collective. Call execute_batch() and commit_batch() for each
// batch, and then finish_dispatch().
template <Program ProgramT, class ProcedureT>
class BatchRunner {
 public:
  static constexpr unsigned stack_index = Stacks<ProgramT>::template index_of<ProcedureT>;

  EVENER_INLINE BatchRunner(WorkerContext<ProgramT>& worker, BatchLoop<ProgramT>& batch_loop)
      : worker_(worker), spawner_(worker.stacks, batch_loop, worker.spawn_state) {}

  // Each lane with `has_task` runs its part of a task.
  EVENER_INLINE JoinUpdate execute_batch(bool has_task, const PackedTask<ProcedureT>& item, unsigned rank,
                                         stored_scratch_of<ProcedureT>& scratch) {
    JoinUpdate join_update;
    if constexpr (is_resident<ProgramT>)
      worker_.spawn_state.request_slot = has_task ? get_request_slot<ProgramT>(item) : no_request;
    if constexpr (keeps_pending_reduction) {
      if (simt::any(has_task && !pending_reduction_.accepts(item.get_header().join_slot))) flush_reduction();
    }
    if constexpr (std::is_base_of_v<FrameReleaseTask, ProcedureT>) {
      FrameReleaseTask::run_batch<ProgramT>(has_task ? item.get_task().chunk : queues::no_chunk, spawner_);
    } else if constexpr (is_resident<ProgramT> && !is_internal_task<ProcedureT>) {
      execute_request_batch(has_task, item, rank, scratch, join_update);
    } else if constexpr (frees_frame_first<ProgramT, ProcedureT>) {
      execute_continuation_copies(has_task, item, rank, scratch, join_update);
    } else {
      if (has_task) execute_task(item, rank, scratch, worker_.result, join_update, false);
    }
    return join_update;
  }

  EVENER_INLINE void commit_batch([[maybe_unused]] const JoinUpdate& join_update) {
    simt::sync_warp();
    if constexpr (!is_wide && Continuation<ProcedureT>) flush_reduction();
    if constexpr (ReducingContinuation<ProcedureT>)
      ReductionCommitter<ProgramT, ProcedureT>(worker_.stacks, spawner_).free_partial(join_update.continuation_frame);
    if constexpr (has_joins<ProgramT>)
      JoinCommitter<ProgramT, ProcedureT>(worker_.stacks, spawner_).commit_join_updates(join_update);
    if constexpr (CostedProcedure<ProcedureT>) {
      simt::SharedAtomic<unsigned>& remaining_batches = get_scheduler_state<ProgramT>().epoch_state.remaining_batches;
      if (simt::is_leader() && static_cast<int>(remaining_batches.load()) > 0) remaining_batches.fetch_sub(1);
      if (simt::is_leader()) get_scheduler_state<ProgramT>().round_state.histogram.add_batch();
    }
  }

  EVENER_INLINE void flush_results() {
    if constexpr (keeps_pending_reduction) flush_reduction();
  }

  EVENER_INLINE void finish_dispatch(DispatchCounts dispatch_counts) {
    flush_results();
    worker_.record_dispatch(stack_index, dispatch_counts, is_wide);
  }

 private:
  using Pending = PendingReduction<ProgramT, returns_of<ProcedureT>>;

  static constexpr bool is_wide = threads_of<ProcedureT> > simt::warp_size;

  // A warp's join references stay on its stacks until the dispatch ends, so results can stay in registers for as long.
  // The exceptions: a continuation can make the next batch's task ready, and a wide task's reference is in one warp.
  static constexpr bool keeps_pending_reduction = Pending::is_used && !is_wide && !Continuation<ProcedureT>;

  EVENER_INLINE void flush_reduction() {
    if constexpr (Pending::is_used)
      ReductionCommitter<ProgramT, ProcedureT>(worker_.stacks, spawner_).flush(pending_reduction_);
  }

  EVENER_INLINE void execute_request_batch(bool has_task, const PackedTask<ProcedureT>& item, unsigned rank,
                                           stored_scratch_of<ProcedureT>& scratch, JoinUpdate& join_update) {
    const unsigned slot = worker_.spawn_state.request_slot;
    const auto& slots = worker_.program.service_ref;
    worker_.request_accumulator.begin_batch(slots, slot);
    Accumulator<result_of<ProgramT>> result;
    std::uint64_t delta = 0;
    if (has_task) {
      delta =
          execute_task(item, rank, scratch, result, join_update, worker_.request_accumulator.is_dropped(slots, slot));
      delta -= rank % simt::warp_size == 0 ? 1 : 0;  // Each warp of the task holds one reference.
    }
    worker_.request_accumulator.end_batch(slots, slot, static_cast<std::int64_t>(delta), result.value());
  }

  // In a chain of joins, the next join then takes this frame, wherever the continuation runs.
  EVENER_INLINE void execute_continuation_copies(bool has_task, const PackedTask<ProcedureT>& item, unsigned rank,
                                                 stored_scratch_of<ProcedureT>& scratch, JoinUpdate& join_update) {
    simt::Words<ProcedureT> fields{};
    JoinFrameInfo frame_info{};
    if (has_task) {
      // NOLINTNEXTLINE(misc-const-correctness): not for every procedure
      JoinFrame& frame = RunView<ProgramT>::get_frame(item.frame);
      frame_info = frame.info;
      join_update.join_slot = frame.join_slot;
      if constexpr (!std::is_empty_v<ProcedureT>) fields = simt::to_words(frame.get_continuation<ProcedureT>());
    }
    simt::sync_warp();
    JoinCommitter<ProgramT, ProcedureT>(worker_.stacks, spawner_)
        .free_frame(has_task ? item.frame : queues::no_chunk, frame_info);
    simt::sync_warp();
    if (has_task)
      run_task(simt::from_words<ProcedureT>(fields.data()), 0, rank, scratch, worker_.result, join_update, false);
  }

  EVENER_INLINE bool is_request_dropped() const {
    if constexpr (is_resident<ProgramT>)
      return worker_.program.service_ref.request_states[worker_.spawn_state.request_slot].is_dropped();
    return false;
  }

  // In a service, returns how many references to the task's request this thread has created.
  EVENER_INLINE std::uint64_t execute_task(const PackedTask<ProcedureT>& item, unsigned rank,
                                           stored_scratch_of<ProcedureT>& scratch,
                                           Accumulator<result_of<ProgramT>>& result, JoinUpdate& join_update,
                                           bool is_dropped) {
    const auto run = [&](const ProcedureT& task, std::uint64_t index) EVENER_INLINE_LAMBDA {
      return run_task(task, index, rank, scratch, result, join_update, is_dropped);
    };
    if constexpr (Continuation<ProcedureT>) {
      JoinFrame& frame = RunView<ProgramT>::get_frame(item.frame);
      join_update.continuation_frame = item.frame;
      join_update.frame_info = frame.info;
      join_update.join_slot = frame.join_slot;
      if constexpr (is_resident<ProgramT>) is_dropped |= join_update.frame_info.is_abandoned();
      return run(frame.get_continuation<ProcedureT>(), 0);
    } else {
      const TaskHeader header = item.get_header();
      join_update.join_slot = header.join_slot;
      if constexpr (runs_in_place<ProcedureT>) {
        return run(reinterpret_cast<const ProcedureT&>(item), header.index);
      } else {
        return run(item.get_task(), header.index);
      }
    }
  }

  EVENER_INLINE std::uint64_t run_task(const ProcedureT& task, std::uint64_t index, unsigned rank,
                                       stored_scratch_of<ProcedureT>& scratch, Accumulator<result_of<ProgramT>>& result,
                                       JoinUpdate& join_update, bool is_dropped) {
    const TaskThreadGroup<threads_of<ProcedureT>, barriers_of<ProgramT>> thread_group(
        rank, get_scheduler_state<ProgramT>().collective_storage);
    const RequestUpdate request_update = invoke_task<ProgramT>(
        task, index, {thread_group, worker_.program, spawner_}, spawner_, get_declared_scratch(scratch), worker_.states,
        result, join_update, pending_reduction_, {worker_.spawn_state.request_slot, is_dropped});
    if constexpr (is_resident<ProgramT> && has_join_slot<ProcedureT>) {
      if ((is_dropped || request_update.has_failed) && join_update.join_slot.frame != queues::no_chunk) [[unlikely]]
        RunView<ProgramT>::get_frame(join_update.join_slot.frame).abandon();
    }
    if constexpr (is_wide) flush_reduction();  // before the barrier in reduce_slot_usage()
    if constexpr (has_joins<ProgramT> && has_join_slot<ProcedureT>)
      JoinCommitter<ProgramT, ProcedureT>(worker_.stacks, spawner_).reduce_slot_usage(thread_group, join_update, [&] {
        return is_request_dropped();
      });
    return request_update.reference_count;
  }

  EVENER_INLINE static decltype(auto) get_declared_scratch(stored_scratch_of<ProcedureT>& scratch) {
    if constexpr (has_dynamic_scratch<ProcedureT>) {
      return scratch_of<ProcedureT>(&scratch, get_scratch_element_count<ProgramT, ProcedureT>());
    } else {
      return scratch;
    }
  }

  WorkerContext<ProgramT>& worker_;
  Spawner<ProgramT, ProcedureT> spawner_;
  Pending pending_reduction_;
};

}  // namespace evener::detail
