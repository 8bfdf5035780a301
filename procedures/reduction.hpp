// Joins that merge their children's results as they arrive, and store only the merged value.
#pragma once

#include <evener/procedures/join_frame.hpp>

namespace evener::detail {

template <class Value, class... Members>
auto find_reductions(TypeList<Members...>)
    -> union_of<ListIf<ReducingContinuation<Members> && std::is_same_v<joins_of<Members>, Value>, Members>...>;

// The program's reducing continuations whose children return a `Value`.
template <Program ProgramT, class Value>
using reductions_of = decltype(find_reductions<Value>(typename ProgramT::Procedures()));

// Returns the merged results in the frame of a `Next` whose children have all ended.
template <ReducingContinuation Next>
EVENER_INLINE joins_of<Next> read_reduction(const queues::SegmentPoolRef& pool, JoinFrame& frame) {
  using Kind = partial_reduction_of<Next>;
  const stored_result_of<Next>& stored = frame.get_reduction<Next>();
  if constexpr (HasAtomicMerge<Kind>) {
    return round_result<reduction_of<Next>>(stored);
  } else {
    const queues::Chunk chunk = stored.load();
    return chunk != queues::no_chunk ? pool.at<typename Kind::Value>(chunk) : Kind::identity();
  }
}

// The results that one lane has given to a reducing join, merged in registers. ReductionCommitter moves them to the
// frame.
template <Program ProgramT, class Value, class Reductions = reductions_of<ProgramT, Value>>
class PendingReduction {
 public:
  static constexpr bool is_used = false;
};

template <Program ProgramT, class Value, class First, class... Rest>
class PendingReduction<ProgramT, Value, TypeList<First, Rest...>> {
 public:
  using Reductions = TypeList<First, Rest...>;
  static constexpr bool is_used = true;

  // Whether add() may be called for `join_slot` before clear().
  EVENER_INLINE bool accepts(JoinSlot join_slot) const {
    return is_empty() || !join_slot.is_reduction() || join_slot.frame == join_slot_.frame;
  }

  EVENER_INLINE void add(JoinSlot join_slot, const Value& value) {
    visit<Reductions>(join_slot.get_reduction_index(), [&]<class Next>(std::type_identity<Next>) {
      using Kind = partial_reduction_of<Next>;
      simt::store_words<typename Kind::Value>(words_.data(),
                                              is_empty() ? value : Kind::merge(get_value<Next>(), value));
    });
    join_slot_ = join_slot;
  }

  // Returns no_chunk unless there is a value for a `Next`.
  template <class Next>
  EVENER_INLINE queues::Chunk get_frame() const {
    return join_slot_.get_reduction_index() == index_in<Next, Reductions> ? join_slot_.frame : queues::no_chunk;
  }

  template <class Next>
  EVENER_INLINE auto get_value() const {
    return simt::from_words<typename partial_reduction_of<Next>::Value>(words_.data());
  }

  EVENER_INLINE void clear() { join_slot_.frame = queues::no_chunk; }

 private:
  static constexpr std::size_t value_bytes = simt::max_of(sizeof(typename partial_reduction_of<First>::Value),
                                                          sizeof(typename partial_reduction_of<Rest>::Value)...);

  EVENER_INLINE bool is_empty() const { return join_slot_.frame == queues::no_chunk; }

  JoinSlot join_slot_;
  simt::Array<simt::Word, divide_up(value_bytes, sizeof(simt::Word))> words_{};
};

}  // namespace evener::detail
