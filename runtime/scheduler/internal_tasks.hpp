// The procedures that the runtime adds to a program that needs them. RangeTask, the third, is in procedures/.
#pragma once

#include <evener/procedures/join_update.hpp>
#include <evener/procedures/range_task.hpp>

namespace evener::detail {

template <class... Members>
EVENER_HOST_DEVICE constexpr bool has_indexed_procedure(TypeList<Members...>) {
  return (... || IndexedProcedure<Members>);
}

// The context that an internal task receives.
template <Program ProgramT, class Spawner>
struct InternalContext {
  static constexpr bool oldest_first = OldestFirst<ProgramT>;

  unsigned rank;
  const Spawner& spawner;
  JoinUpdate& join_update;
};

// Releases one reference to a join frame that other warps may also reference. It is a task so that a whole batch shares
// the cost of the fences.
struct FrameReleaseTask {
  queues::Chunk chunk;

  // Warp-collective, in place of run(). Lanes without a task pass no_chunk.
  template <Program ProgramT, class Spawner>
  EVENER_INLINE static void run_batch(queues::Chunk chunk, const Spawner& spawner) {
    // A join over a range may have millions of children, so lanes with the same frame share an atomic.
    const simt::LaneMask lanes = has_indexed_procedure(typename ProgramT::Procedures())
                                     ? simt::match_lanes(simt::all_lanes, chunk)
                                     : 1U << simt::lane();
    if (chunk == queues::no_chunk || simt::get_rank_in_mask(lanes) != 0) return;
    JoinFrame& frame = Spawner::Run::get_frame(chunk);
    // Every decrement is a release, and the last one acquires them all.
    if (frame.ref_count.fetch_sub<simt::Order::acq_rel>(simt::count_bits(lanes)) == simt::count_bits(lanes))
      spawner.push_frame(frame.info.get_stack_index(), chunk);
  }
};

// In a service, the stack items that refer to a frame carry its request's slot, so that the frame need not grow.
struct RequestFrameReleaseTask : FrameReleaseTask {
  unsigned slot;
};

template <Program ProgramT>
using FrameReleaseTaskOf = std::conditional_t<is_resident<ProgramT>, RequestFrameReleaseTask, FrameReleaseTask>;

// Spawns a deferred task with a cost again, so that it either runs in this round or is deferred to the next. It is a
// task so that a large backlog is load-balanced. Its item has the same layout as that of the deferred task.
template <class ProcedureT>
struct ReadmitTask {
  static constexpr int priority = priority_of<ProcedureT>;

  PackedTask<ProcedureT> item;

  EVENER_INLINE void run(const auto& context) const { context.spawner.push(item.get_task(), item.get_header()); }
};

template <class ProcedureT>
inline constexpr bool is_readmit_task<ReadmitTask<ProcedureT>> = true;

template <class ProcedureT>
inline constexpr bool is_internal_task =
    is_range_task<ProcedureT> || is_readmit_task<ProcedureT> || std::is_base_of_v<FrameReleaseTask, ProcedureT>;

}  // namespace evener::detail
