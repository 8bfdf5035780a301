// What the blocks of a run share in global memory, and what the last block reports to the host.
#pragma once

#include <evener/procedures/dependencies.hpp>
#include <evener/procedures/incumbent.hpp>
#include <evener/runtime/control/run_summary.hpp>
#include <evener/runtime/phases/cost_histogram.hpp>
#include <evener/runtime/ranges/broadcast_board.hpp>
#include <evener/runtime/scheduler/stack_list.hpp>

namespace evener::detail {

template <class ProgramT>
struct BestOf : std::type_identity<Highest<int>> {};  // a placeholder, for which RunState has no member

template <HasBest ProgramT>
struct BestOf<ProgramT> : std::type_identity<typename ProgramT::Best> {};

template <class ProgramT>
using best_of = typename BestOf<ProgramT>::type;

// Warp-collective.
template <ResultKind Result>
EVENER_INLINE typename Result::Value merge_lanes(const typename Result::Value& value) {
  using Value = typename Result::Value;
  return simt::reduce_lanes(value, [](const Value& a, const Value& b) -> Value { return Result::merge(a, b); });
}

// Each block's partial result. A block stores it when it exits or, if the phase callback reads the result, whenever it
// runs out of work.
template <Program ProgramT>
class BlockResults {
  using Result = partial_result_of<ProgramT>;
  using Value = typename Result::Value;

 public:
  EVENER_INLINE void store_block_result(const Value& value) {
    values_[simt::block()] = value;
    if constexpr (phase_callback_takes_result<ProgramT>) is_stored_[simt::block()] = true;
  }

  // Warp-collective. A load takes a third of a microsecond, so several are issued before the first is used.
  EVENER_INLINE typename result_of<ProgramT>::Value reduce_all_blocks() const {
    constexpr unsigned loads_in_flight = sizeof(Value) <= 16 ? 5 : 1;  // enough for 160 multiprocessors
    Value value = Result::identity();
    EVENER_NO_UNROLL
    for (unsigned first = simt::lane(); first < simt::get_block_count(); first += loads_in_flight * simt::warp_size) {
      EVENER_UNROLL
      for (unsigned block = first; block != first + loads_in_flight * simt::warp_size; block += simt::warp_size) {
        value = Result::merge(value, block < simt::get_block_count() ? load_block_result(block) : Result::identity());
      }
    }
    return round_result<result_of<ProgramT>>(merge_lanes<Result>(value));
  }

  // Warp-collective.
  EVENER_INLINE void reset() {
    if constexpr (phase_callback_takes_result<ProgramT>) {
      for (unsigned block = simt::lane(); block < simt::get_block_count(); block += simt::warp_size)
        is_stored_[block] = false;
    }
  }

 private:
  EVENER_INLINE Value load_block_result(unsigned block) const {
    const Value value = values_[block];
    if constexpr (phase_callback_takes_result<ProgramT>) return is_stored_[block] ? value : Result::identity();
    return value;
  }

  simt::Array<Value, max_blocks> values_;
  MemberIf<phase_callback_takes_result<ProgramT>, simt::Array<bool, max_blocks>> is_stored_;
};

// Zero between runs, except for the values in `results` and the free slots of `broadcast_board`.
template <Program ProgramT>
struct RunState {  // NOLINT(clang-analyzer-optin.performance.Padding): contended words have their own cache lines
  GridState grid_state;
  MemberIf<has_broadcasts<ProgramT>, BroadcastBoard<range_layout_of<ProgramT>>> broadcast_board;
  simt::Array<simt::GlobalAtomic<std::uint64_t>, StackLists<ProgramT>::Runnable::size> task_counts;
  BlockedTaskCount blocked_count;
  BlockResults<ProgramT> results;
  simt::Array<bool, max_blocks> has_checkpoint;  // for each block
  MemberIf<HasBest<ProgramT>, IncumbentState<best_of<ProgramT>>> best;
  MemberIf<has_joins<ProgramT>, queues::Depots> depots;
  MemberIf<has_costs<ProgramT>, RoundState<simt::Space::global>> round_state;
  MemberIf<outputs_of<ProgramT>::size != 0, simt::Array<CacheAligned<std::uint64_t>, outputs_of<ProgramT>::size>>
      output_counts;
};

// In mapped host memory.
template <Program ProgramT>
struct RunOutput : RunSummary {
  typename result_of<ProgramT>::Value result;
  typename best_of<ProgramT>::Value best;
};

// Device addresses to which a run writes its outcome. Each may be null.
template <Program ProgramT>
struct Destination {
  typename result_of<ProgramT>::Value* result = nullptr;
  // If nothing was offered, only its score is written, as the worst value of the type.
  typename best_of<ProgramT>::Value* best = nullptr;
  unsigned* failed = nullptr;  // 1 if the run has failed, and otherwise 0
};

}  // namespace evener::detail
