// What the host and a running kernel exchange through mapped host memory. None of it depends on the program.
#pragma once

#include <evener/procedures/stop_info.hpp>
#include <evener/runtime/balancing/grid_state.hpp>

namespace evener::detail {

// Written by the last block of a launch. RunOutput adds the values whose types depend on the program.
struct RunSummary {
  unsigned peak_segments;
  bool stopped;
  PauseReason pause;  // after a pause, only peak_segments and task_counts are valid
  Failure failure;    // the first since the host last cleared it

  // Each of these three is written only by a program that has the feature.
  unsigned last_phase;
  unsigned rounds;
  bool has_best;

  simt::Array<std::uint64_t, policy::no_stack> task_counts;  // for each runnable stack
};

// For a host that monitors a running kernel. The host writes the two flags, and the device the counts.
struct HostControlBlock {
  simt::Atomic<unsigned, simt::Space::mapped> pause_requested;  // until the host resumes the run
  simt::Atomic<unsigned, simt::Space::mapped> yield_requested;  // only to end the current slice
  simt::Array<simt::Atomic<std::uint64_t, simt::Space::mapped>, policy::no_stack> task_counts;

  EVENER_INLINE bool is_pause_requested() const { return (pause_requested.load() | yield_requested.load()) != 0; }
};

// What one worker is running. It includes the time at which it was stored, so a word that stays the same identifies a
// long task.
struct WorkerActivity {
  static constexpr unsigned stack_mask = 0xff;

  unsigned word = 0;  // 0 while the worker is idle

  EVENER_INLINE static WorkerActivity from_dispatch(unsigned stack) {
    return {simt::get_cycle_count() * (stack_mask + 1) + stack + 1};
  }

  unsigned get_stack_index() const { return (word & stack_mask) - 1; }
};

}  // namespace evener::detail
