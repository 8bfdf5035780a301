#pragma once

#include <evener/procedures/context.hpp>
#include <evener/runtime/requests/warp_request_state.hpp>
#include <evener/runtime/scheduler/internal_tasks.hpp>

namespace evener::detail {

// Builds a task's context, and calls its run(). Every technique runs tasks through this, with its own `Spawner`.
// The result and `request` concern only a task of a service.
template <Program ProgramT, class ProcedureT, class Spawner, class States>
EVENER_INLINE RequestUpdate
invoke_task(const ProcedureT& task, [[maybe_unused]] std::uint64_t index,
            const RunContext<ProgramT, threads_of<ProcedureT>, Spawner>& run, const Spawner& spawner,
            [[maybe_unused]] auto&& scratch, [[maybe_unused]] States& states,
            [[maybe_unused]] Accumulator<result_of<ProgramT>>& result, JoinUpdate& join_update,
            [[maybe_unused]] PendingReduction<ProgramT, returns_of<ProcedureT>>& pending_reduction,
            [[maybe_unused]] RequestView request = {}) {
  RequestUpdate request_update;  // NOLINT(misc-const-correctness): not in every program
  if constexpr (is_internal_task<ProcedureT>) {
    const InternalContext<ProgramT, Spawner> context{run.rank, spawner, join_update};
    task.run(context);
  } else {
    Context<ProgramT, ProcedureT, Spawner> context({run, scratch, states}, result, join_update, pending_reduction);
    if constexpr (is_resident<ProgramT>) {
      request_update = task.run_for_request(context, index, request);
    } else if constexpr (IndexedProcedure<ProcedureT>) {
      task.run(context, index);
    } else {
      task.run(context);
    }
    run.wait_for_other_threads([&] {
      spawner.request_stop({StopReason::thread_returned_early, Spawner::Run::template stack_index_of<ProcedureT>});
    });
  }
  return request_update;
}

}  // namespace evener::detail
