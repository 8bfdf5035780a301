// All that the host runtime knows about a program. describe_program.hpp derives it from the program's type.
#pragma once

#include <evener/runtime/layout.hpp>
#include <evener/runtime/scheduler/launch_parameters.hpp>
#include <memory>

namespace evener::detail {

inline constexpr std::string_view range_stack_name = "index ranges";

struct StackDescriptor {
  StackLayout layout;     // without the sizes that the planner chooses
  unsigned linked_stack;  // as in StackConfig
  bool has_cost;
  bool is_uncached;  // unless the options give it a size
  // For each warp, if a span has this many elements. It is null for a deferred stack.
  std::size_t (*get_scratch_bytes)(std::size_t element_count);
};

struct KernelDescriptor {
  simt::KernelEntry entry;
  simt::KernelEntry low_occupancy_entry;  // the same code for smaller blocks, with more registers for each thread
};

using PolicyStore = std::unique_ptr<void, void (*)(void*)>;

struct ProgramDescriptor {
  std::vector<KernelDescriptor> kernels;  // the megakernel is the only one
  std::vector<StackDescriptor> stacks;
  std::vector<std::string_view> output_fields;  // their type names, such as "OutputField<&NAME>"
  std::string_view result_type;
  unsigned first_procedure_stack;
  unsigned runnable_stack_count;
  bool is_oldest_first;
  bool has_phases;
  bool prefers_few_warps;

  // Shared memory
  std::size_t block_state_bytes;
  std::size_t shared_state_bytes;  // the user's part of block_state_bytes
  std::size_t warp_state_bytes;    // in front of each warp's stacks
  std::size_t min_scratch_bytes;   // for each warp
  std::size_t scratch_alignment;
  queues::SharedFlag pause_flag;

  // Global and host memory
  std::size_t min_frame_segment_bytes;  // 0 if there are no joins
  std::size_t frame_batch_bytes;        // of the frames that a batch of tasks may open
  std::size_t run_state_bytes;
  std::size_t run_output_bytes;
  std::size_t argument_bytes;
  std::size_t argument_alignment;

  std::size_t (*get_checkpoint_bytes)(unsigned warp_count, std::size_t shared_bytes);  // for each block
  PolicyStore (*make_policy_store)(const policy::Setting& setting);                    // or null if it has none
  void (*bind_parameters)(void* argument, const LaunchParameters& parameters);
};

}  // namespace evener::detail
