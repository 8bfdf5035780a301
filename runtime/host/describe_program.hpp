// Derives a ProgramDescriptor from a program's type.
#pragma once

#include <evener/runtime/host/program_descriptor.hpp>
#include <evener/runtime/scheduler/kernel.hpp>
#include <limits>

namespace evener::detail {

template <Program ProgramT, class List = typename StackLists<ProgramT>::All>
class StackDescriber;

template <Program ProgramT, class... All>
class StackDescriber<ProgramT, TypeList<All...>> {
 public:
  static std::vector<StackDescriptor> describe_stacks() { return {describe_stack(std::type_identity<All>())...}; }

 private:
  template <class ProcedureT>
  static constexpr unsigned index_of = Stacks<ProgramT>::template index_of<ProcedureT>;

  template <class ProcedureT>
  static StackDescriptor describe_stack(std::type_identity<ProcedureT>) {
    using NextGeneration = Deferred<ProcedureT, StackRole::next_generation>;
    StackDescriptor stack = describe_runnable<ProcedureT>(range_stack_name, StackRole::ranges);
    if constexpr (!is_range_task<ProcedureT>) {
      stack.layout.procedure = get_type_name<ProcedureT>();
      stack.layout.returns_type = get_type_name<returns_of<ProcedureT>>();
      stack.layout.role = Continuation<ProcedureT> ? StackRole::continuations : StackRole::tasks;
    }
    if constexpr (is_in<NextGeneration, TypeList<All...>>) stack.linked_stack = index_of<NextGeneration>;
    return stack;
  }

  // A frame release may be all that a continuation waits for, so it has the highest priority of any continuation.
  static StackDescriptor describe_stack(std::type_identity<FrameReleaseTaskOf<ProgramT>>) {
    StackDescriptor stack =
        describe_runnable<FrameReleaseTaskOf<ProgramT>>("join frame releases", StackRole::frame_releases);
    stack.layout.priority = simt::max_of((Continuation<All> ? priority_of<All> : std::numeric_limits<int>::min())...);
    return stack;
  }

  template <class ProcedureT>
  static StackDescriptor describe_stack(std::type_identity<ReadmitTask<ProcedureT>>) {
    return describe_runnable<ReadmitTask<ProcedureT>>(get_type_name<ProcedureT>(), StackRole::readmissions);
  }

  template <class ProcedureT, StackRole Role>
  static StackDescriptor describe_stack(std::type_identity<Deferred<ProcedureT, Role>>) {
    constexpr bool is_readmitted = CostedProcedure<ProcedureT> && Role != StackRole::next_generation;
    StackLayout layout = describe_stack(std::type_identity<ProcedureT>()).layout;
    layout.role = Role;
    return {layout, index_of<std::conditional_t<is_readmitted, ReadmitTask<ProcedureT>, ProcedureT>>, false,
            is_uncached<ProgramT, ProcedureT>, nullptr};
  }

  template <class ProcedureT>
  static StackDescriptor describe_runnable(std::string_view name, StackRole role) {
    return {.layout = {.procedure = name,
                       .role = role,
                       .priority = priority_of<ProcedureT>,
                       .threads = threads_of<ProcedureT>,
                       .item_bytes = sizeof(PackedTask<ProcedureT>)},
            .linked_stack = index_of<ProcedureT>,
            .has_cost = CostedProcedure<ProcedureT>,
            .is_uncached = is_uncached<ProgramT, ProcedureT>,
            .get_scratch_bytes = get_scratch_bytes<ProcedureT>};
  }
};

template <Program ProgramT>
void bind_parameters(void* argument, const LaunchParameters& parameters) {
  DeviceLayout<ProgramT>& layout = static_cast<Kernel<ProgramT>*>(argument)->params.layout;
  std::memcpy(layout.stacks.data(), parameters.stacks, sizeof(layout.stacks));
  layout.stacks_offset = parameters.stacks_offset;
  layout.stack_bytes = parameters.stack_bytes;
  layout.pool = parameters.pool;
  layout.state = static_cast<RunState<ProgramT>*>(parameters.run_state);
  layout.admission_limit = parameters.admission_limit;
  layout.slice = parameters.slice;
  layout.profile_buffers = parameters.profile_buffers;
  if constexpr (has_store<ProgramT>)
    layout.store = static_cast<const store_of<ProgramT>*>(parameters.policy_store)->ref();
}

template <class Store>
PolicyStore make_policy_store(const policy::Setting& setting) {
  return {new Store(setting), [](void* store) { delete static_cast<Store*>(store); }};
}

template <Program ProgramT, class... Members, class... OutputFields>
ProgramDescriptor describe_program(TypeList<Members...>, TypeList<OutputFields...>) {
  using Runnable = typename StackLists<ProgramT>::Runnable;
  ProgramDescriptor program{
      .kernels = {{simt::get_kernel_entry<Kernel<ProgramT>>(),
                   simt::get_kernel_entry<Kernel<ProgramT>, low_occupancy_threads_of<ProgramT>>()}},
      .stacks = StackDescriber<ProgramT>::describe_stacks(),
      .output_fields = {get_type_name<OutputFields>()...},
      .result_type = get_type_name<typename result_of<ProgramT>::Value>(),
      .first_procedure_stack = Stacks<ProgramT>::range_stack_count,
      .runnable_stack_count = Runnable::size,
      .is_oldest_first = OldestFirst<ProgramT>,
      .has_phases = HasPhases<ProgramT>,
      .prefers_few_warps = prefers_few_warps<ProgramT>,
      .block_state_bytes = sizeof(BlockState<ProgramT>),
      .shared_state_bytes = sizeof(BlockState<ProgramT>::shared_states),
      .warp_state_bytes = Stacks<ProgramT>::state_bytes,
      .min_scratch_bytes = fixed_scratch_bytes<ProgramT>,
      .scratch_alignment = get_scratch_alignment<ProgramT>(Runnable()),
      .pause_flag = get_pause_flag<ProgramT>(),
      .min_frame_segment_bytes = simt::max_of(FrameRequirements<Members>::min_segment_bytes...),
      .frame_batch_bytes = simt::max_of(FrameRequirements<Members>::typical_allocation_bytes...) *
                           simt::max_of((has_join_slot<Members> ? get_batch_size(threads_of<Members>) : 0)...),
      .run_state_bytes = sizeof(RunState<ProgramT>),
      .run_output_bytes = sizeof(RunOutput<ProgramT>),
      .argument_bytes = sizeof(Kernel<ProgramT>),
      .argument_alignment = alignof(Kernel<ProgramT>),
      .get_checkpoint_bytes = Checkpoint<ProgramT>::get_checkpoint_bytes,
      .make_policy_store = nullptr,
      .bind_parameters = bind_parameters<ProgramT>};
  if constexpr (has_store<ProgramT>) program.make_policy_store = make_policy_store<store_of<ProgramT>>;
  return program;
}

template <Program ProgramT>
ProgramDescriptor describe_program() {
  return describe_program<ProgramT>(typename ProgramT::Procedures(), outputs_of<ProgramT>());
}

}  // namespace evener::detail
