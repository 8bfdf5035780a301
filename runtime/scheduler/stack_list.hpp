// Which stacks a warp has. Each is named by a type: a procedure for those that it runs, and Deferred for the rest.
#pragma once

#include <evener/runtime/policies/scheduled.hpp>
#include <evener/runtime/scheduler/internal_tasks.hpp>
#include <evener/runtime/scheduler/stack_role.hpp>

namespace evener::detail {

using policy::no_stack;

// Tasks of `ProcedureT` that may not run yet. They stay with the warp that spawned them.
template <class ProcedureT, StackRole Role>
struct Deferred {};

template <class ProcedureT, StackRole Role>
class PackedTask<Deferred<ProcedureT, Role>> : public PackedTask<ProcedureT> {};

template <StackRole Role, bool IsNeeded, class... Members>
auto make_deferred_list(TypeList<Members...>)
    -> std::conditional_t<IsNeeded, TypeList<Deferred<Members, Role>...>, TypeList<>>;

template <Program ProgramT, class List = typename ProgramT::Procedures>
struct StackLists;

template <Program ProgramT, class... Members>
struct StackLists<ProgramT, TypeList<Members...>> {
  using Ranges = union_of<RangeTaskOf<ProgramT, Members>...>;
  using Spawned = union_of<Ranges, ListIf<!Continuation<Members>, Members>...>;
  using Costed = union_of<ListIf<CostedProcedure<Members>, Members>...>;
  using ReadmitTasks = union_of<ListIf<CostedProcedure<Members>, ReadmitTask<Members>>...>;

  using Runnable =
      union_of<Ranges, Members..., ListIf<has_joins<ProgramT>, FrameReleaseTaskOf<ProgramT>>, ReadmitTasks>;
  using NextGeneration = decltype(make_deferred_list<StackRole::next_generation, OldestFirst<ProgramT>>(Spawned()));
  using Suspended =
      decltype(make_deferred_list<StackRole::suspended, is_resident<ProgramT>>(union_of<Runnable, NextGeneration>()));
  using NextPhase = decltype(make_deferred_list<StackRole::next_phase, HasPhases<ProgramT>>(Spawned()));
  using DistantRound = decltype(make_deferred_list<StackRole::distant_round, true>(Costed()));
  using NextRound = decltype(make_deferred_list<StackRole::next_round, true>(Costed()));
  using All = union_of<Runnable, NextGeneration, Suspended, NextPhase, DistantRound, NextRound>;
};

// RangeTask has the same layout for every priority.
template <Program ProgramT>
using range_layout_of = typename MemberAt<0, typename StackLists<ProgramT>::Ranges>::type;

// Whether a run has several epochs: phases, or the rounds in which tasks with a cost run.
template <Program ProgramT>
inline constexpr bool has_epochs = HasPhases<ProgramT> || has_costs<ProgramT>;

}  // namespace evener::detail
