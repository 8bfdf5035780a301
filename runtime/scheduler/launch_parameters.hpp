// The parts of a kernel's argument that the host runtime computes. None of them depends on the program's type.
#pragma once

#include <evener/queues/spilling_stack.hpp>
#include <evener/runtime/control/run_summary.hpp>
#include <evener/runtime/phases/cost_histogram.hpp>
#include <evener/runtime/profiling/profile_buffers.hpp>

namespace evener::detail {

struct alignas(16) StackConfig {
  queues::StackShape shape;
  unsigned min_ready_count;     // a stack with fewer items runs only if every other stack has too few as well
  float item_weight;            // the fullness that one item adds
  std::uint16_t priority_rank;  // how many distinct priorities are lower than its own
  // For a deferred stack, the stack that its tasks move to. For a runnable one, the stack of its next generation, or
  // else its own index.
  std::uint16_t linked_stack;
};

// A run is one launch, or several that each resume where the previous one paused.
struct TimeSlice {
  bool is_resumed = false;
  std::uint64_t budget_ns = 0;               // or 0 for no limit
  HostControlBlock* host_control = nullptr;  // or null if the host does not monitor the run
  std::byte* checkpoint_buffer = nullptr;    // holds the blocks' shared memory during a pause
  simt::GlobalAtomic<unsigned>* activities =
      nullptr;  // max_warps WorkerActivity words a block, if the host samples them
};

// What the host passes to ProgramDescriptor::bind_parameters, which copies it into the DeviceLayout.
struct LaunchParameters {
  const StackConfig* stacks;
  unsigned stacks_offset;
  unsigned stack_bytes;
  queues::SegmentPoolRef pool;
  void* run_state;
  AdmissionLimit admission_limit;
  TimeSlice slice;
  ProfileBuffers profile_buffers;
  const void* policy_store;
};

}  // namespace evener::detail
