// The end of a launch. Each block publishes its result. The last block to exit reports to the host and, if the run has
// terminated, zeroes the device state. A run therefore needs no other stream operation, and a profiler can replay it.
#pragma once

#include <evener/runtime/control/checkpoint.hpp>
#include <evener/runtime/memory/output_writer.hpp>

namespace evener::detail {

template <Program ProgramT>
class KernelEpilogue {
 public:
  EVENER_INLINE KernelEpilogue(const ProgramT& program, const KernelParams<ProgramT>& params,
                               RunOutput<ProgramT>& run_output, const Destination<ProgramT>& destination)
      : program_(program), params_(params), run_output_(run_output), destination_(destination) {}

  // Block-collective. Call after each warp has published its partial result.
  EVENER_INLINE void reduce_block_results() const {
    simt::sync_block();
    reduce_task_counts();
    const bool is_published =
        phase_callback_takes_result<ProgramT> && !has_states<ProgramT>;  // finish() hooks may add to it later
    if (!is_published && !Checkpoint<ProgramT>::has_paused_warp() && simt::warp() == simt::get_warp_count() - 1)
      publish_block_result<ProgramT>();
    if (Checkpoint<ProgramT>::has_paused_warp()) Checkpoint<ProgramT>::save();
    simt::sync_block();
  }

  // Block-collective.
  EVENER_INLINE void exit_block() const {
    if (simt::warp() != 0) return;
    const ExitRole exit_role = simt::run_on_leader(
        [&] { return state_.grid_state.register_block_exit(Checkpoint<ProgramT>::has_paused_warp()); });
    if (exit_role == ExitRole::last_of_run) finalize_run();
    if (exit_role == ExitRole::last_of_slice) finalize_slice();
  }

 private:
  static constexpr unsigned stack_count = Stacks<ProgramT>::runnable_stack_count;

  // The stacks are divided among the warps. For each stack, lane i reads the task count of warp i.
  EVENER_INLINE void reduce_task_counts() const {
    EVENER_NO_UNROLL
    for (unsigned stack = simt::warp(); stack < stack_count; stack += simt::get_warp_count()) {
      const std::uint64_t warp_task_count =
          simt::lane() < simt::get_warp_count()
              ? Stacks<ProgramT>(simt::lane(), params_.layout).get_state(stack).task_count
              : 0;
      const std::uint64_t tasks = simt::reduce_lanes(warp_task_count, Plus());
      if (simt::is_leader() && tasks != 0) state_.task_counts[stack].add(tasks);
    }
  }

  template <class Function>
  EVENER_INLINE static void for_each_lane_stack(Function function) {
    EVENER_UNROLL
    for (unsigned i = 0; i * simt::warp_size < stack_count; ++i) {
      if (const unsigned stack = i * simt::warp_size + simt::lane(); stack < stack_count) function(i, stack);
    }
  }

  EVENER_INLINE void finalize_slice() const {
    for_each_lane_stack(
        [&](unsigned, unsigned stack) { run_output_.task_counts[stack] = state_.task_counts[stack].load(); });
    simt::run_on_leader([&] {
      run_output_.pause = state_.grid_state.get_pause_reason();
      run_output_.peak_segments = params_.layout.pool.get_counters().peak_count.load();
      state_.grid_state.end_slice();
    });
  }

  EVENER_INLINE void finalize_run() const {
    // Each load takes a third of a microsecond, so all are issued before the first is used.
    unsigned& peak = params_.layout.pool.get_counters().peak_count.get_nonatomic();
    const unsigned peak_segments = peak;
    const StopInfo stop_info = state_.grid_state.get_stop_info();
    simt::Array<std::uint64_t, divide_up(stack_count, simt::warp_size)> tasks{};
    for_each_lane_stack([&](unsigned i, unsigned stack) { tasks[i] = state_.task_counts[stack].get_nonatomic(); });
    const typename result_of<ProgramT>::Value result = state_.results.reduce_all_blocks();

    for_each_lane_stack([&](unsigned i, unsigned stack) {
      run_output_.task_counts[stack] = tasks[i];
      state_.task_counts[stack].get_nonatomic() = 0;
    });
    simt::run_on_leader([&] {
      run_output_.result = result;
      run_output_.peak_segments = peak_segments;
      run_output_.pause = PauseReason::none;
      run_output_.stopped = stop_info.reason == StopReason::stopped;
      if (destination_.result != nullptr) *destination_.result = result;
      peak = 0;
      report_failure(find_failure(stop_info));
      finalize_features();
    });
    reset_run_state(stop_info.reason != StopReason::none);
  }

  EVENER_INLINE void finalize_features() const {
    if constexpr (HasPhases<ProgramT>)
      run_output_.last_phase = state_.grid_state.get_termination_detector()
                                   .load_state(params_.initial_tasks.get_partition_count())
                                   .get_phase();
    if constexpr (has_costs<ProgramT>) run_output_.rounds = simt::exchange(state_.round_state.cost_range, {}).round;
    if constexpr (HasBest<ProgramT>) {
      const bool has_incumbent = simt::exchange(state_.best.has_incumbent.get_nonatomic(), 0) != 0;
      run_output_.has_best = has_incumbent;
      run_output_.best = state_.best.incumbent;
      state_.best.encoded_score.get_nonatomic() = 0;
      if (destination_.best != nullptr && has_incumbent) *destination_.best = state_.best.incumbent;
      if (destination_.best != nullptr && !has_incumbent) destination_.best->score = best_of<ProgramT>::decode_score(0);
    }
  }

  EVENER_INLINE Failure find_failure(StopInfo stop_info) const {
    const Failure output_failure = OutputWriter<ProgramT>(program_).finalize_outputs();
    if constexpr (HasDependencies<ProgramT>) {
      if (const Failure unresolved = state_.blocked_count.check_unresolved_tasks(program_.dependencies, stop_info))
        return unresolved;
    }
    return stop_info.reason == StopReason::none || stop_info.reason == StopReason::stopped ? output_failure
                                                                                           : Failure{stop_info};
  }

  // Keeps the first failure, because several runs may end before the host reads the output.
  EVENER_INLINE void report_failure(const Failure& failure) const {
    if (destination_.failed != nullptr) *destination_.failed = failure ? 1 : 0;
    if (failure && !run_output_.failure) run_output_.failure = failure;
  }

  EVENER_INLINE void reset_run_state(bool was_stopped) const {
    state_.grid_state.reset();
    state_.results.reset();
    if constexpr (has_broadcasts<ProgramT>) state_.broadcast_board.reset();
    if constexpr (has_costs<ProgramT>) state_.round_state.histogram.clear();
    if constexpr (has_joins<ProgramT>) {
      for (queues::Depot& depot : state_.depots) depot.reset();
    }
    // Join frames keep their segments until now, as do the deferred tasks of an epoch that never started.
    if (has_joins<ProgramT> || (has_epochs<ProgramT> && was_stopped)) params_.layout.pool.release_all();
    simt::run_on_leader([&] { params_.layout.pool.get_counters().grown_count.get_nonatomic() = 0; });
  }

  const ProgramT& program_;
  const KernelParams<ProgramT>& params_;
  RunOutput<ProgramT>& run_output_;
  const Destination<ProgramT>& destination_;
  RunState<ProgramT>& state_ = *params_.layout.state;
};

}  // namespace evener::detail
