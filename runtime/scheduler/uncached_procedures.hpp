// Which procedures keep their tasks in global memory by default.
//
// A stack gains from shared memory only if a batch fits there, and otherwise just takes memory from the L1 cache. The
// procedures for which it does not fit are *uncached*. They run one batch a dispatch, and share one copy of the code
// that pushes and pops: inlined for each of them, that code would outgrow the instruction cache.
#pragma once

#include <evener/procedures/block_threads.hpp>
#include <evener/procedures/packed_task.hpp>

namespace evener::detail {

// What a stack needs to run its tasks from shared memory: a batch, and a quarter more in which to gather it.
constexpr std::size_t get_cached_batch_bytes(unsigned threads, std::size_t item_bytes) {
  return divide_up(5 * get_batch_size(threads), 4U) * item_bytes;
}

// Shared memory goes to the procedures with the smallest batches first, and equal ones get it only together.
template <Program ProgramT, class ProcedureT, class... Members>
constexpr bool is_batch_too_large(TypeList<Members...>) {
  constexpr std::size_t block_bytes = 200 << 10;  // about what the stacks can have on sm_80 and sm_90
  constexpr std::size_t own_bytes = get_cached_batch_bytes(threads_of<ProcedureT>, sizeof(PackedTask<ProcedureT>));
  constexpr std::size_t warp_bytes =
      (... + simt::min(own_bytes, get_cached_batch_bytes(threads_of<Members>, sizeof(PackedTask<Members>))));
  return warp_bytes * get_warp_group_size(block_threads_of<ProgramT>) > block_bytes;
}

template <Program ProgramT, class ProcedureT>
inline constexpr bool is_uncached = false;

template <Program ProgramT, class ProcedureT>
  requires(is_in<ProcedureT, typename ProgramT::Procedures> && threads_of<ProcedureT> <= simt::warp_size)
inline constexpr bool is_uncached<ProgramT, ProcedureT> =
    is_batch_too_large<ProgramT, ProcedureT>(typename ProgramT::Procedures());

template <Program ProgramT, class List = typename ProgramT::Procedures>
inline constexpr bool has_uncached_procedures = false;

template <Program ProgramT, class... Members>
inline constexpr bool has_uncached_procedures<ProgramT, TypeList<Members...>> = (... || is_uncached<ProgramT, Members>);

}  // namespace evener::detail
