// Chooses a program's maximum block size. Smaller blocks leave more registers per thread and more shared memory per
// warp.
#pragma once

#include <evener/procedures/features.hpp>

namespace evener {
namespace detail {

// Each thread holds a copy of the task's fields. Above 128 bytes, that is over half of the 64 registers per thread in a
// block of 1024 threads.
template <class ProcedureT>
inline constexpr bool has_large_payload =
    sizeof(ProcedureT) > 128 && !runs_in_place<ProcedureT> && !Continuation<ProcedureT>;

// The tasks of an ordered range. More of them would only poll, and delay those that the others wait for.
template <class ProcedureT>
inline constexpr bool waits_for_tasks = requires { ProcedureT::waits_for_tasks; };

// If joins of narrow tasks nest, a warp can have hundreds open, which need more than 1/32 of a block's shared memory.
inline constexpr unsigned block_threads_for_joins = 768;

// The maximum threads per block: by default, and when LaunchResources finds that the default leaves too few registers.
struct BlockThreads {
  unsigned default_threads, low_occupancy_threads;
};

template <class ProgramT, class... Members>
constexpr BlockThreads choose_block_threads(TypeList<Members...>) {
  if constexpr (requires { ProgramT::block_threads; }) {
    return {static_cast<unsigned>(ProgramT::block_threads), static_cast<unsigned>(ProgramT::block_threads)};
  } else {
    constexpr unsigned max_threads = simt::max_warps * simt::warp_size;
    const unsigned required_threads =
        round_up(simt::max_of(0U, (takes_whole_block<Members> ? threads_of<Members> : 0U)...), simt::warp_size);
    if (required_threads != 0) return {required_threads, required_threads};
    const bool has_nested_joins = (... || (Continuation<Members> && ReturningProcedure<Members>));
    const unsigned low_occupancy_threads =
        (... && (threads_of<Members> <= max_threads / 2)) ? max_threads / 2 : max_threads;
    if ((... || (has_large_payload<Members> || waits_for_tasks<Members>)))
      return {low_occupancy_threads, low_occupancy_threads};
    return {has_nested_joins && !Features<TypeList<Members...>>::warp_groups ? block_threads_for_joins : max_threads,
            low_occupancy_threads};
  }
}

template <class ProgramT, class List = typename ProgramT::Procedures>
inline constexpr bool prefers_few_warps = false;

template <class ProgramT, class... Members>
inline constexpr bool prefers_few_warps<ProgramT, TypeList<Members...>> =
    (... || waits_for_tasks<Members>) && !requires { ProgramT::block_threads; };

template <class ProgramT>
inline constexpr unsigned low_occupancy_threads_of =
    choose_block_threads<ProgramT>(typename ProgramT::Procedures()).low_occupancy_threads;

}  // namespace detail

// The maximum number of threads per block.
template <class ProgramT>
inline constexpr unsigned block_threads_of =
    detail::choose_block_threads<ProgramT>(typename ProgramT::Procedures()).default_threads;

}  // namespace evener
