// Applies the join changes that finished tasks have recorded in their JoinUpdate.
#pragma once

#include <evener/runtime/scheduler/spawner.hpp>

namespace evener::detail {

// Whether a continuation runs from a copy of its fields. It has no results to read, so its frame is free by then.
template <Program ProgramT, class ProcedureT>
inline constexpr bool frees_frame_first =
    Continuation<ProcedureT> && std::is_void_v<joins_of<ProcedureT>> && threads_of<ProcedureT> == 1 &&
    sizeof(ProcedureT) <= 64 && !is_resident<ProgramT>;

template <Program ProgramT, class ProcedureT>
class JoinCommitter {
 public:
  EVENER_INLINE JoinCommitter(const Stacks<ProgramT>& stacks, const Spawner<ProgramT, ProcedureT>& spawner)
      : join_state_(stacks.get_join_state()), spawner_(spawner) {}

  // Call from all threads of a task. Reduces their slot usage; afterwards only rank 0 refers to the join slot and the
  // continuation's frame. A result is not required if `is_continuation_dropped()`.
  EVENER_INLINE void reduce_slot_usage(const auto& thread_group, JoinUpdate& join_update,
                                       std::predicate auto is_continuation_dropped) const {
    if constexpr (threads_of<ProcedureT> > 1) {
      // All threads must have finished accessing the frames. In a wider task, reduce() is a barrier itself.
      if constexpr (threads_of<ProcedureT> <= simt::warp_size) thread_group.sync();
      join_update.slot_usage = thread_group.reduce(join_update.slot_usage);
    }
    if (thread_group.rank != 0) {
      join_update.join_slot.frame = join_update.continuation_frame = queues::no_chunk;
    } else if (!std::is_void_v<returns_of<ProcedureT>> && join_update.join_slot.has_own_result() &&
               join_update.slot_usage.writer_count != 1 && !is_continuation_dropped()) {
      spawner_.request_stop(
          {join_update.slot_usage.writer_count == 0 ? StopReason::result_missing : StopReason::result_duplicated,
           Run::template stack_index_of<ProcedureT>});
      join_update.join_slot.frame = queues::no_chunk;
    }
  }

  // Warp-collective. Call after a batch and a sync_warp().
  EVENER_INLINE void commit_join_updates(const JoinUpdate& join_update) const {
    if constexpr (has_join_slot<ProcedureT>)
      update_ref_count(join_update.join_slot.frame, join_update.slot_usage.successor_count);
    if constexpr (!is_internal_task<ProcedureT>) {
      if (simt::any(join_update.has_allocated_frame)) {
        join_state_.ref_counts.insert_entry(Run::get_pool(), join_update.first_join.frame,
                                            join_update.first_join.child_count, join_update.first_join.stack);
        join_state_.refill_magazines(Run::get_pool());
      }
    }
    if constexpr (Continuation<ProcedureT> && !frees_frame_first<ProgramT, ProcedureT>)
      free_frame(join_update.continuation_frame, join_update.frame_info);
    simt::sync_warp();
  }

  // Warp-collective. A lane without a frame passes no_chunk.
  EVENER_INLINE void free_frame(queues::Chunk frame, JoinFrameInfo frame_info) const {
    constexpr unsigned no_class = ~0U;
    const unsigned lane_class = frame != queues::no_chunk ? frame_info.get_size_class() : no_class;
    for (simt::LaneMask pending_lanes = simt::ballot(lane_class != no_class); pending_lanes != 0;) {
      const unsigned size_class = simt::shuffle_word(simt::all_lanes, lane_class, simt::highest_bit(pending_lanes));
      const simt::LaneMask lanes = simt::ballot(lane_class == size_class);
      if (size_class != JoinFrameInfo::whole_segment) [[likely]] {
        join_state_.free_frames(Run::get_pool(), get_run_state<ProgramT>().depots, size_class, lanes, frame);
      } else if (lane_class == size_class) {
        free_segments(frame, frame_info);
      }
      pending_lanes &= ~lanes;
    }
  }

 private:
  using Run = RunView<ProgramT>;
  static constexpr unsigned release_stack = Run::template stack_index_of<FrameReleaseTaskOf<ProgramT>>;

  // With exactly one successor, the reference is transferred and the count is unchanged.
  EVENER_INLINE void update_ref_count(queues::Chunk frame, unsigned successor_count) const {
    const queues::Chunk shared_frame = successor_count > 1 ? frame : queues::no_chunk;
    const queues::Chunk released_frame = successor_count == 0 ? frame : queues::no_chunk;
    if constexpr (threads_of<ProcedureT> > simt::warp_size) {  // successors are on the stacks of several warps
      if (shared_frame != queues::no_chunk)
        Run::get_pool().template at<JoinFrame>(shared_frame).add_references(successor_count - 1);
      if (released_frame != queues::no_chunk) spawner_.push_frame_release(released_frame);
    } else {
      if (simt::any(shared_frame != queues::no_chunk)) {
        const queues::Chunk uncached_frame =
            join_state_.ref_counts.try_add_successors(shared_frame, successor_count) ? queues::no_chunk : shared_frame;
        join_state_.ref_counts.insert_entry(Run::get_pool(), uncached_frame, successor_count, release_stack);
        simt::sync_warp();
      }
      if (const unsigned stack = join_state_.ref_counts.release_reference(released_frame, release_stack);
          stack != no_stack)
        spawner_.push_frame(stack, released_frame);
    }
  }

  EVENER_NOINLINE static void free_segments(queues::Chunk frame, JoinFrameInfo frame_info) {
    const queues::SegmentPoolRef& pool = Run::get_pool();
    if (frame_info.get_result_count() == JoinFrameInfo::in_array)
      pool.at<JoinFrame>(frame).get_result_array(pool).elements.release(pool);
    pool.release(pool.get_segment(frame));
  }

  JoinState<ProgramT>& join_state_;
  Spawner<ProgramT, ProcedureT> spawner_;
};

}  // namespace evener::detail
