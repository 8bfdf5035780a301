// How a range that many blocks share is divided:
//
//   | chunk 0 | chunk 1 | ... |                 tail                  |
//   range.begin               tail_begin                       range.end
//
// A block claims a *chunk* with one atomic, and divides it into a *part* for each of its idle warps. Those warps then
// claim further parts from the *tail*, one at a time. A range with a few batches for each warp of the grid has no tail.
#pragma once

#include <evener/runtime/policies/defaults.hpp>
#include <evener/runtime/scheduler/stack_list.hpp>

namespace evener::detail {

// A service has no broadcasts, because a range would wait for an idle warp while other requests occupy them all. Under
// oldest-first order a range must run upwards.
template <Program ProgramT>
inline constexpr bool has_broadcasts =
    has_indexed_procedure(typename ProgramT::Procedures()) && std::is_same_v<sharing_of<ProgramT>, policy::OnDemand> &&
    !is_resident<ProgramT> && !OldestFirst<ProgramT>;

// The length of each warp's first part of a range that has a tail. A claim by every warp takes about as long as this
// many batches of the smallest tasks do. More would divide longer tasks less evenly.
inline constexpr unsigned first_part_batches = 8;

// Returns how many of a range's tasks precede its tail.
EVENER_HOST_DEVICE constexpr std::uint64_t get_chunked_count(std::uint64_t task_count, unsigned grid_warps,
                                                             unsigned batch_size) {
  const unsigned first_parts_size = grid_warps * first_part_batches * batch_size;
  return task_count > 2 * first_parts_size ? first_parts_size : task_count;
}

template <class Range>
struct RangeDescriptor {
  Range range;
  JoinSlot join_slot;
  std::uint64_t tail_begin;
  unsigned chunk_batches;
  unsigned batch_size;
  unsigned stack;  // of ranges, with this range's priority
  unsigned slot;   // of the BroadcastBoard

  EVENER_INLINE bool has_tail() const { return tail_begin != range.end; }
};

}  // namespace evener::detail
