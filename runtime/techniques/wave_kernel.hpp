#pragma once

#include <evener/runtime/scheduler/invoke_task.hpp>
#include <evener/runtime/techniques/staging_spawner.hpp>

namespace evener::detail {

// Runs a wave's tasks of one procedure. Its shared memory is:  | StagingBuffers | scratch of each task |
// A kernel that is launched from the device is compiled in another way, so each `Driver` has its own.
template <Program ProgramT, class ProcedureT, class Driver>
struct WaveKernel {
  static constexpr bool is_wide = threads_of<ProcedureT> > simt::warp_size;
  static constexpr unsigned max_threads = is_wide ? threads_of<ProcedureT> : 256;

  ProgramT program;
  WaveQueues<ProgramT> wave_queues;
  Wave<ProgramT> wave;

  // How many tasks a block runs side by side.
  EVENER_HOST_DEVICE static unsigned get_tasks_per_block(unsigned warps) {
    return is_wide ? 1 : warps * get_batch_size(threads_of<ProcedureT>);
  }

  static std::size_t get_shared_bytes(unsigned warps) {
    return sizeof(StagingBuffers<ProgramT>) + get_tasks_per_block(warps) * sizeof(scratch_of<ProcedureT>);
  }

  EVENER_INLINE void operator()() const {
    const std::uint64_t tasks = wave.get_task_count(queue_index), chunk_size = get_chunk_size(tasks);
    if (simt::block() * chunk_size >= tasks) return;
    if (simt::thread() == 0) StagingBuffers<ProgramT>::get_block_instance().state = wave_queues.state;
    StagingSpawner<ProgramT>::clear();
    int blocked_count = 0;
    Accumulator<result_of<ProgramT>> result;
    const StagingSpawner<ProgramT> spawner(wave_queues, wave, blocked_count);
    for (std::uint64_t first = simt::block() * chunk_size; first < tasks;
         first += simt::get_block_count() * chunk_size) {
      run_chunk(first, static_cast<unsigned>(simt::min(chunk_size, tasks - first)), spawner, result);
      spawner.flush(typename ProgramT::Procedures());
    }
    const auto warp_result = merge_lanes<partial_result_of<ProgramT>>(result.value());
    if (simt::is_leader()) wave_queues.state->result.add(warp_result);
    if constexpr (HasDependencies<ProgramT>) wave_queues.state->blocked_count.add_lane_deltas(blocked_count);
  }

 private:
  static constexpr unsigned queue_index = queue_index_of<ProgramT, ProcedureT>;

  struct NoStates {
    NoState none;

    template <class>
    EVENER_INLINE NoState& get_thread_state() {
      return none;
    }

    template <class>
    EVENER_INLINE NoState& get_shared_state() {
      return none;
    }
  };

  // The tasks between two flushes. In a large wave, their children fill the staging buffer at a fan-out of 3.
  EVENER_INLINE static unsigned get_chunk_size(std::uint64_t tasks) {
    const unsigned min_size = get_tasks_per_block(simt::get_warp_count());
    const unsigned max_size =
        simt::max(1U, StagingBuffers<ProgramT>::template capacity<ProcedureT> / 3 / min_size) * min_size;
    return tasks > std::uint64_t{simt::get_block_count()} * max_size ? max_size : min_size;
  }

  EVENER_INLINE void run_chunk(std::uint64_t first, unsigned count, const StagingSpawner<ProgramT>& spawner,
                               Accumulator<result_of<ProgramT>>& result) const {
    constexpr unsigned threads = threads_of<ProcedureT>, batch = get_batch_size(threads);
    const bool has_slot = is_wide || simt::lane() / threads < batch;
    const unsigned slot = is_wide ? 0 : simt::warp() * batch + simt::lane() / threads;
    if (!has_slot) return;
    const thread_group_of<threads, StagingSpawner<ProgramT>> thread_group(
        (is_wide ? simt::thread() : simt::lane()) % threads,
        StagingBuffers<ProgramT>::get_block_instance().collective_storage);
    auto& scratch =
        reinterpret_cast<scratch_of<ProcedureT>*>(&StagingBuffers<ProgramT>::get_block_instance() + 1)[slot];
    EVENER_NO_UNROLL
    for (unsigned i = slot; i < count; i += get_tasks_per_block(simt::get_warp_count())) {
      const PackedTask<ProcedureT>& item =
          wave_queues.template at<ProcedureT>(wave.begin[queue_index] + (wave.index_count != 0 ? 0 : first + i));
      const auto invoke = [&](const ProcedureT& task, const PackedTask<ProcedureT>& packed) EVENER_INLINE_LAMBDA {
        NoStates states;
        JoinUpdate join_update;
        PendingReduction<ProgramT, returns_of<ProcedureT>> pending_reduction;
        invoke_task<ProgramT>(task, wave.index_count != 0 ? first + i : packed.get_header().index,
                              {thread_group, program, spawner}, spawner, scratch, states, result, join_update,
                              pending_reduction);
      };
      if constexpr (runs_in_place<ProcedureT>) {
        invoke(reinterpret_cast<const ProcedureT&>(item), item);
      } else {
        const PackedTask<ProcedureT> copy = item;
        invoke(copy.get_task(), copy);
      }
      // The next task reuses the shared memory. A wide task has ended with a barrier already.
      if constexpr (!is_wide && (!std::is_empty_v<scratch_of<ProcedureT>> || takes_whole_block<ProcedureT>))
        thread_group.sync();
    }
  }
};

// Sets up the state for the first wave, which is in the queues already.
template <Program ProgramT>
EVENER_INLINE void initialize_wave_state(WaveState<ProgramT>& state, const Wave<ProgramT>& first) {
  for (unsigned queue_index = 0; queue_index < WaveProcedures<ProgramT>::size; ++queue_index)
    state.spawned_counts[queue_index].word.store(first.end[queue_index]);
  state.stop_info.reset();
  state.blocked_count = {};
  state.result.reset();
}

}  // namespace evener::detail
