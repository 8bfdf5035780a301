// Optional features of a procedure or program. A feature that is not declared has no cost.
#pragma once

#include <evener/procedures/traits.hpp>

namespace evener {

// `using Returns = T`: the task can be a child in a join, with a result of type T (or void).
template <class ProcedureT>
concept ReturningProcedure = requires { typename ProcedureT::Returns; };

// `using Joins = T`: the task is the continuation of children whose results have type T (or void).
template <class ProcedureT>
concept Continuation = requires { typename ProcedureT::Joins; };

template <class T>
concept JoinResult = std::is_void_v<T> || (std::is_trivially_copyable_v<T> && alignof(T) <= simt::shared_alignment);

// `cost() const` or `cost(std::uint64_t index) const`, returning a number. Tasks of lower cost run first.
template <class ProcedureT>
concept CostedProcedure = requires { &ProcedureT::cost; };

// `static constexpr int priority`: a warp runs its tasks of the highest priority first.
template <class ProcedureT>
inline constexpr int priority_of = 0;

template <class ProcedureT>
  requires requires { ProcedureT::priority; }
inline constexpr int priority_of<ProcedureT> = ProcedureT::priority;

// `using Best = Highest<...>` or `Lowest<...>`
template <class ProgramT>
concept HasBest = requires { typename ProgramT::Best; };

// A field `DependenciesRef dependencies`
template <class ProgramT>
concept HasDependencies = requires(const ProgramT& program) { program.dependencies.counters; };

namespace detail {

// These tests are outside the concepts, where nvcc would warn that a flag in an unnamed namespace is never used.
template <class ProgramT>
inline constexpr bool enables_oldest_first = false;

template <class ProgramT>
  requires requires { ProgramT::oldest_first; }
inline constexpr bool enables_oldest_first<ProgramT> = ProgramT::oldest_first;

template <class ProgramT>
inline constexpr bool enables_phases = false;

template <class ProgramT>
  requires requires { ProgramT::phases; }
inline constexpr bool enables_phases<ProgramT> = ProgramT::phases;

// True for the program of a Service, which never terminates. It receives tasks through two functions:
// - try_acquire_requests(load), called by one lane, returns whether it acquired requests for its warp;
// - admit_requests(ctx), warp-collective, must follow a successful call, and spawns them.
template <class ProgramT>
inline constexpr bool is_resident = false;

// The state of a warp that looks for requests. It is monopolized if one background request occupies it, and much of the
// grid.
enum class WarpLoad : std::uint8_t { idle, busy, monopolized };

template <class ProgramT>
using partial_result_of = partial_kind_of<result_of<ProgramT>>;

// stl::span<T> or std::span<T>.
template <class T>
concept DynamicSpan = requires {
  typename T::element_type;
  requires T::extent == ~std::size_t{0};
};

// The type stored in shared memory for a Scratch: the Scratch itself, or the element type of a span.
template <class Scratch>
struct StoredScratch : std::type_identity<Scratch> {};

template <DynamicSpan Scratch>
struct StoredScratch<Scratch> : std::type_identity<typename Scratch::element_type> {};

template <class ProcedureT>
using stored_scratch_of = typename StoredScratch<scratch_of<ProcedureT>>::type;

// `using Scratch = stl::span<T>`, with `static std::size_t scratch_size(const Program&)`
template <class ProcedureT>
inline constexpr bool has_dynamic_scratch = !std::is_same_v<stored_scratch_of<ProcedureT>, scratch_of<ProcedureT>>;

template <class ProcedureT>
struct ReturnsOf : std::type_identity<void> {};

template <ReturningProcedure ProcedureT>
struct ReturnsOf<ProcedureT> : std::type_identity<typename ProcedureT::Returns> {};

template <class ProcedureT>
struct JoinsOf : std::type_identity<void> {};

template <Continuation ProcedureT>
struct JoinsOf<ProcedureT> : std::type_identity<typename ProcedureT::Joins> {};

template <class Joins>
struct ReductionKind {};

template <class Kind>
struct ReductionKind<Reduction<Kind>> : std::type_identity<Kind> {};

// The ResultKind with which a continuation merges its children's results.
template <class ProcedureT>
using reduction_of = typename ReductionKind<typename ProcedureT::Joins>::type;

template <class ProcedureT>
using partial_reduction_of = partial_kind_of<reduction_of<ProcedureT>>;

template <class ProcedureT>
concept ReducingContinuation = Continuation<ProcedureT> && requires { typename reduction_of<ProcedureT>; };

template <ReducingContinuation ProcedureT>
struct JoinsOf<ProcedureT> : std::type_identity<typename reduction_of<ProcedureT>::Value> {};

template <class ProcedureT>
using returns_of = typename ReturnsOf<ProcedureT>::type;

template <class ProcedureT>
using joins_of = typename JoinsOf<ProcedureT>::type;

// Whether a continuation's frame has a slot for each child's result.
template <class ProcedureT>
inline constexpr bool stores_results = !std::is_void_v<joins_of<ProcedureT>> && !ReducingContinuation<ProcedureT>;

// A base for a procedure that wraps `ProcedureT`, and has its `Returns` if there is one.
template <class ProcedureT>
struct ReturnsBase {};

template <ReturningProcedure ProcedureT>
struct ReturnsBase<ProcedureT> {
  using Returns = typename ProcedureT::Returns;
};

// Whether tasks of `ProcedureT` can hold a JoinSlot.
template <class ProcedureT>
inline constexpr bool has_join_slot = ReturningProcedure<ProcedureT> || Continuation<ProcedureT>;

// Detects `void between_phases(auto& ctx) const`, which may take the current result as a second parameter. See
// is_run_invocable for why this is not a requires-expression.
template <class ProgramT, class Void, class... Arguments>
inline constexpr bool is_phase_callback_invocable = false;

template <class ProgramT, class... Arguments>
inline constexpr bool is_phase_callback_invocable<
    ProgramT, decltype(void(std::declval<ProgramT&>().between_phases(std::declval<Arguments>()...))), Arguments...> =
    true;

template <class ProgramT>
inline constexpr bool phase_callback_takes_result =
    is_phase_callback_invocable<ProgramT, void, AnyContext&, const typename result_of<ProgramT>::Value&>;

template <class ProgramT>
inline constexpr bool has_phase_callback =
    phase_callback_takes_result<ProgramT> || is_phase_callback_invocable<ProgramT, void, AnyContext&>;

template <class List>
struct Features;

template <class... Members>
struct Features<TypeList<Members...>> {
  static constexpr bool joins = (... || Continuation<Members>);
  static constexpr bool costs = (... || CostedProcedure<Members>);
  static constexpr bool priorities = (... || (priority_of<Members> != 0));
  static constexpr bool warp_groups = (... || (threads_of<Members> > simt::warp_size));
  static constexpr bool dynamic_scratch = (... || has_dynamic_scratch<Members>);
};

template <Program ProgramT>
inline constexpr bool has_joins = Features<typename ProgramT::Procedures>::joins;

template <Program ProgramT>
inline constexpr bool has_costs = Features<typename ProgramT::Procedures>::costs;

template <Program ProgramT>
inline constexpr bool has_priorities = Features<typename ProgramT::Procedures>::priorities;

template <Program ProgramT>
inline constexpr bool has_warp_groups = Features<typename ProgramT::Procedures>::warp_groups;

template <Program ProgramT>
inline constexpr bool uses_dynamic_scratch = Features<typename ProgramT::Procedures>::dynamic_scratch;

// The placeholder for a member that only some programs need. Do not use it with [[no_unique_address]]: nvcc 13.0 can
// then read the following members at different offsets than the host wrote them.
struct EmptyMember {};

template <bool Needed, class T>
using MemberIf = std::conditional_t<Needed, T, EmptyMember>;

// A wide task with large fields runs from its staged copy in shared memory, to avoid a copy per thread.
template <class ProcedureT>
inline constexpr bool runs_in_place =
    threads_of<ProcedureT> >= 16 && sizeof(ProcedureT) > 64 && !Continuation<ProcedureT>;

}  // namespace detail

// `static constexpr bool phases = true`, or a `between_phases` callback.
template <class ProgramT>
concept HasPhases = detail::has_phase_callback<ProgramT> || detail::enables_phases<ProgramT>;

// `static constexpr bool oldest_first = true`
template <class ProgramT>
concept OldestFirst = detail::enables_oldest_first<ProgramT>;

}  // namespace evener
