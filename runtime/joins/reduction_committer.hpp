// Moves the results that a warp's lanes have given to reducing joins into the frames of those joins.
//
// If one atomic instruction implements the merge, the frame holds the value. For any other operator a lock would
// serialize thousands of warps, so the frame holds a reference to a chunk with a *partial* value. A warp takes that
// chunk, merges it with its own, and puts the result back if no other has arrived meanwhile. Each repetition leaves one
// chunk fewer, and warps that hold different chunks merge in parallel.
#pragma once

#include <evener/procedures/reduction.hpp>
#include <evener/runtime/joins/join_committer.hpp>

namespace evener::detail {

// All members are warp-collective.
template <Program ProgramT, class ProcedureT>
class ReductionCommitter {
  using Pending = PendingReduction<ProgramT, returns_of<ProcedureT>>;

 public:
  EVENER_INLINE ReductionCommitter(const Stacks<ProgramT>& stacks, const Spawner<ProgramT, ProcedureT>& spawner)
      : stacks_(stacks), spawner_(spawner) {}

  // The warp must still hold a reference to each frame.
  EVENER_INLINE void flush(Pending& pending) const {
    flush_each(pending, typename Pending::Reductions());
    pending.clear();
  }

  // For reducing continuations that have ended. A lane without one passes no_chunk.
  EVENER_INLINE void free_partial([[maybe_unused]] queues::Chunk frame) const {
    if constexpr (!HasAtomicMerge<partial_reduction_of<ProcedureT>>)
      free_chunk<ProcedureT>(frame != queues::no_chunk ? get_reduction<ProcedureT>(frame).load() : frame);
  }

 private:
  using Run = RunView<ProgramT>;

  template <class Next>
  using PartialValue = typename partial_reduction_of<Next>::Value;

  template <class Next>
  static constexpr unsigned size_class = get_frame_sizes<ProgramT>().get_size_class(sizeof(PartialValue<Next>));

  template <class Next>
  EVENER_INLINE static stored_result_of<Next>& get_reduction(queues::Chunk frame) {
    return Run::get_frame(frame).template get_reduction<Next>();
  }

  template <class... Reductions>
  EVENER_INLINE void flush_each(const Pending& pending, TypeList<Reductions...>) const {
    (merge_into_frames<Reductions>(pending.template get_frame<Reductions>(), pending.template get_value<Reductions>()),
     ...);
  }

  // A lane without a value passes no_chunk.
  template <class Next>
  EVENER_INLINE void merge_into_frames(queues::Chunk frame, const PartialValue<Next>& lane_value) const {
    using Kind = partial_reduction_of<Next>;
    if (!simt::any(frame != queues::no_chunk)) return;
    const simt::LaneMask matches = simt::match_lanes(simt::all_lanes, frame);
    const PartialValue<Next> value =
        simt::reduce_lane_groups(frame != queues::no_chunk ? matches : 1U << simt::lane(), lane_value,
                                 [](const auto& a, const auto& b) -> PartialValue<Next> { return Kind::merge(a, b); });
    if (simt::get_rank_in_mask(matches) != 0) frame = queues::no_chunk;
    if constexpr (HasAtomicMerge<Kind>) {
      if (frame != queues::no_chunk) merge_atomically<Kind>(get_reduction<Next>(frame), value);
      simt::sync_warp();  // The leader releases the references.
    } else {
      merge_into_partials<Next>(frame, value);
    }
  }

  template <class Next>
  EVENER_INLINE void merge_into_partials(queues::Chunk frame, const PartialValue<Next>& value) const {
    queues::Chunk own = queues::no_chunk;
    simt::sync_warp();
    do {
      queues::Chunk unused = queues::no_chunk;
      if (frame != queues::no_chunk) {
        stored_result_of<Next>& partial = get_reduction<Next>(frame);
        // Pairs with the release below.
        const queues::Chunk taken = partial.template exchange<simt::Order::acquire>(queues::no_chunk);
        if (own == queues::no_chunk) {
          own = store_value<Next>(taken, value);
        } else if (taken != queues::no_chunk) {
          store_value<Next>(own, Run::get_pool().template at<PartialValue<Next>>(taken));
          unused = taken;
        }
        if (own == queues::no_chunk ||
            partial.template compare_exchange<simt::Order::release>(queues::no_chunk, own) == queues::no_chunk)
          frame = queues::no_chunk;
      }
      free_chunk<Next>(unused);
    } while (simt::any(frame != queues::no_chunk));
  }

  // Any lane may call this. Merges `value` into `chunk` or, for no_chunk, copies it to a new one. Returns the chunk, or
  // no_chunk if the pool is exhausted.
  template <class Next>
  EVENER_INLINE queues::Chunk store_value(queues::Chunk chunk, const PartialValue<Next>& value) const {
    const bool is_new = chunk == queues::no_chunk;
    if (is_new) chunk = spawner_.allocate_frame(size_class<Next>);
    if (chunk == queues::no_chunk) {
      spawner_.request_stop({StopReason::pool_exhausted, Run::template stack_index_of<Next>});
    } else {
      auto& stored = Run::get_pool().template at<PartialValue<Next>>(chunk);
      ::new (static_cast<void*>(&stored))
          PartialValue<Next>(is_new ? value : PartialValue<Next>(partial_reduction_of<Next>::merge(stored, value)));
    }
    return chunk;
  }

  template <class Next>
  EVENER_INLINE void free_chunk(queues::Chunk chunk) const {
    simt::sync_warp();
    stacks_.get_join_state().refill_magazines(Run::get_pool());
    JoinCommitter<ProgramT, ProcedureT>(stacks_, spawner_)
        .free_frame(chunk, JoinFrameInfo::create(0, size_class<Next>, 0));
    simt::sync_warp();
  }

  Stacks<ProgramT> stacks_;
  Spawner<ProgramT, ProcedureT> spawner_;
};

}  // namespace evener::detail
