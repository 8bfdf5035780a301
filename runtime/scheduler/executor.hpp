#pragma once

#include <evener/runtime/control/checkpoint.hpp>
#include <evener/runtime/ranges/range_runner.hpp>

namespace evener::detail {

// Runs a dispatch: converts the untyped items of a stack back to their procedure's type. All members are
// warp-collective.
template <Program ProgramT>
class Executor {
 public:
  EVENER_INLINE Executor(const ProgramT& program, const Stacks<ProgramT>& stacks, UserState<ProgramT>& states)
      : worker_{program, stacks, states} {}

  // Runs the newest tasks of a narrow procedure, one batch at a time, until BatchLoop ends the loop.
  template <class ProcedureT>
  EVENER_INLINE void run_batches(LoadBalancer<ProgramT>& load_balancer) {
    constexpr unsigned batch_size = get_batch_size(threads_of<ProcedureT>);
    const queues::SpillingStack stack = worker_.stacks.template get_stack<ProcedureT>();
    BatchLoop<ProgramT> batch_loop(load_balancer, stack.capacity(), batch_size);
    BatchRunner<ProgramT, ProcedureT> runner(worker_, batch_loop);
    BatchSlot<ProcedureT> batch_slot(get_warp_scratch<ProgramT>(simt::warp()),
                                     get_scratch_element_count<ProgramT, ProcedureT>());
    constexpr bool may_be_spread = is_range_task<ProcedureT> && has_broadcasts<ProgramT>;
    RangeSource source = RangeSource::own_stack;  // NOLINT(misc-const-correctness): not for every procedure
    if constexpr (may_be_spread) source = RangeRunner(worker_, batch_loop, batch_slot).select_source();
    if (source == RangeSource::none) return;
    DispatchCounts dispatch_counts;
    unsigned fetched_count = 0;
    if (source == RangeSource::own_stack) {
      const queues::SpillingStack::Batch first = stack.pop(batch_size);
      if (first.count == 0) return simt::sync_warp();  // A stopped run has dropped the tasks.
      fetched_count = first.is_cached ? 0 : first.count;
      dispatch_counts.add_batch(batch_slot.load_batch(stack, first));
    }
    if (worker_.stacks.is_profiling_enabled())
      ProfileRecorder<ProgramT>::begin_dispatch(runner.stack_index, fetched_count);
    if constexpr (may_be_spread) {
      if (RangeRunner(worker_, batch_loop, batch_slot).try_run(source)) return;
    }
    for (;;) {
      const JoinUpdate join_update = runner.execute_batch(batch_slot.has_task(), batch_slot.get_packed_task(),
                                                          batch_slot.get_rank(), batch_slot.get_scratch());
      const unsigned now = simt::get_cycle_count();  // Read early to hide the latency.
      runner.commit_batch(join_update);
      const unsigned count = stack.get_counts().count;
      if (may_be_spread || !batch_loop.should_continue(count, now)) break;
      dispatch_counts.add_batch(batch_slot.load_batch(stack, stack.pop_cached(count, batch_size)));
    }
    if (!may_be_spread || dispatch_counts.get_task_count() != 0) runner.finish_dispatch(dispatch_counts);
  }

  // Runs one batch of an uncached procedure. All such procedures share the code around their own.
  EVENER_INLINE void run_uncached_batch(const LoadBalancer<ProgramT>& load_balancer, unsigned stack_index) {
    const queues::SpillingStack stack = worker_.stacks[stack_index];
    const queues::SpillingStack::Batch batch =
        stack.pop(get_device_layout<ProgramT>().stacks[stack_index].shape.batch_size);
    if (batch.count == 0) return simt::sync_warp();  // A stopped run has dropped the tasks.
    if (worker_.stacks.is_profiling_enabled()) [[unlikely]]
      ProfileRecorder<ProgramT>::begin_dispatch(stack_index, batch.is_cached ? 0 : batch.count);
    const std::byte* lane_item = stack.read(batch, simt::lane() < batch.count ? simt::lane() : 0,
                                            [](const std::byte* address) { return address; });
    visit<typename ProgramT::Procedures>(
        stack_index - Stacks<ProgramT>::range_stack_count, [&]<class ProcedureT>(std::type_identity<ProcedureT>) {
          if constexpr (is_uncached<ProgramT, ProcedureT>) {
            BatchLoop<ProgramT> unused(load_balancer, 0, 0);
            BatchRunner<ProgramT, ProcedureT> runner(worker_, unused);
            BatchSlot<ProcedureT> batch_slot(get_warp_scratch<ProgramT>(simt::warp()),
                                             get_scratch_element_count<ProgramT, ProcedureT>());
            batch_slot.load_batch(lane_item, batch.count);
            runner.commit_batch(runner.execute_batch(batch_slot.has_task(), batch_slot.get_packed_task(),
                                                     batch_slot.get_rank(), batch_slot.get_scratch()));
            runner.flush_results();
          }
        });
    worker_.record_dispatch(stack_index, {batch.count, 1}, false);
  }

  // Runs this warp's part of the wide tasks that its warp group has staged.
  template <class ProcedureT>
  EVENER_INLINE void run_staged_tasks(LoadBalancer<ProgramT>& load_balancer, unsigned first_warp) {
    constexpr unsigned group_size = get_warp_group_size(threads_of<ProcedureT>);
    Workspace<ProcedureT>& workspace =
        *reinterpret_cast<Workspace<ProcedureT>*>(get_warp_scratch<ProgramT>(first_warp));
    const unsigned rank = (simt::warp() - first_warp) * simt::warp_size + simt::lane();
    BatchLoop<ProgramT> unused(load_balancer, 0, 0);
    BatchRunner<ProgramT, ProcedureT> runner(worker_, unused);
    if (worker_.stacks.is_profiling_enabled()) ProfileRecorder<ProgramT>::start_timer();
    simt::sync_warp();  // All lanes have read the stack counts, which spawns modify.
    const unsigned start = simt::get_cycle_count();
    DispatchCounts dispatch_counts;
    // Read before the first task's barrier, after which a member may stage the next round.
    const unsigned lane_count =
        get_scheduler_state<ProgramT>().warp_groups.staged_counts[first_warp + simt::min(simt::lane(), group_size - 1)];
    EVENER_NO_UNROLL
    for (unsigned member = 0; member < group_size; ++member) {
      // NOLINTNEXTLINE(readability-suspicious-call-argument): lane i has the count of member i
      const unsigned staged_count = simt::shuffle_word(simt::all_lanes, lane_count, member);
      EVENER_NO_UNROLL
      for (unsigned remaining = staged_count; remaining != 0; --remaining) {
        dispatch_counts.add_batch(rank < simt::warp_size ? 1 : 0);  // Only the group's first warp counts the tasks.
        const unsigned item_index = member * get_staging_capacity(sizeof(PackedTask<ProcedureT>)) + remaining - 1;
        runner.commit_batch(runner.execute_batch(true, workspace.items[item_index], rank, workspace.scratch));
      }
    }
    const unsigned elapsed_cycles = simt::get_cycle_count() - start;
    if (rank == 0)
      get_scheduler_state<ProgramT>().staging_limits[runner.stack_index].record_round(dispatch_counts.get_task_count(),
                                                                                      elapsed_cycles);
    runner.finish_dispatch(dispatch_counts);
  }

  // Calls the program's between_phases() on one thread, while no other warp has work. For a resident program, calls
  // admit_requests() instead.
  EVENER_INLINE void run_program_callback(LoadBalancer<ProgramT>& load_balancer) {
    BatchLoop<ProgramT> unused(load_balancer, 0, 0);
    using CallbackSpawner = Spawner<ProgramT, ProgramT, !is_resident<ProgramT>>;
    const RunContext<ProgramT, 1, CallbackSpawner> context({0, get_scheduler_state<ProgramT>().collective_storage},
                                                           worker_.program,
                                                           {worker_.stacks, unused, worker_.spawn_state});
    if constexpr (is_resident<ProgramT>) {
      worker_.program.admit_requests(context);
      worker_.request_accumulator.bypass_cache_once();
    } else if constexpr (phase_callback_takes_result<ProgramT>) {
      const typename result_of<ProgramT>::Value partial_result = get_run_state<ProgramT>().results.reduce_all_blocks();
      simt::run_on_leader([&] { worker_.program.between_phases(context, partial_result); });
    } else if constexpr (has_phase_callback<ProgramT>) {
      simt::run_on_leader([&] { worker_.program.between_phases(context); });
    }
  }

  EVENER_INLINE void publish_activity(unsigned stack) { worker_.publish_activity(stack); }
  EVENER_INLINE void expire_activity() { worker_.published_stack = ~0U; }
  EVENER_INLINE void flush_outputs() const { OutputWriter<ProgramT>(worker_.program).flush(); }

  // These two concern the request that a service's warp is working on. See RequestAccumulator.
  EVENER_INLINE void flush_request() {
    if constexpr (is_resident<ProgramT>) worker_.request_accumulator.flush(worker_.program.service_ref);
  }

  EVENER_INLINE void flush_request_unless_widespread() {
    if constexpr (is_resident<ProgramT>) {
      if (!worker_.request_accumulator.is_request_widespread()) flush_request();
    }
  }

  // Stores the warp's partial result in its scratch.
  EVENER_INLINE void publish_warp_result() const {
    const auto warp_result = merge_lanes<partial_result_of<ProgramT>>(worker_.result.value());
    if (simt::is_leader()) get_warp_result<ProgramT>(simt::warp()) = warp_result;
  }

  // After a pause, reloads the warp's partial result and the thread states.
  EVENER_INLINE void restore_state() {
    worker_.states.restore(Checkpoint<ProgramT>::get_saved_thread_state());
    if (simt::is_leader()) worker_.result.add_partial(get_warp_result<ProgramT>(simt::warp()));
  }

  // Block-collective. Call when the run has terminated or paused.
  EVENER_INLINE void finish_launch() {
    if (has_states<ProgramT> && Checkpoint<ProgramT>::has_paused_warp()) {
      worker_.states.save(Checkpoint<ProgramT>::get_saved_thread_state());
    } else {
      worker_.states.finish(worker_.program, worker_.result);
    }
    publish_warp_result();
    if constexpr (HasDependencies<ProgramT>)
      get_run_state<ProgramT>().blocked_count.add_lane_deltas(worker_.spawn_state.blocked_count);
  }

 private:
  WorkerContext<ProgramT> worker_;
};

}  // namespace evener::detail
