#pragma once

#include <evener/procedures/packed_task.hpp>

namespace evener::detail {

// A procedure that the runtime adds to every program, once per priority. It represents a range of tasks that are not
// stored yet: an indexed task with each index, or each element of an array of tasks. A long range splits recursively,
// so it takes logarithmic memory and is load-balanced like any other recursion. In a join it holds one reference, and
// its successors inherit its slot.
template <class List, int Priority>
struct RangeTask;

template <class List, int Priority>
inline constexpr bool has_join_slot<RangeTask<List, Priority>> = Features<List>::joins;

template <class ProcedureT>
inline constexpr bool is_range_task = false;

template <class List, int Priority>
inline constexpr bool is_range_task<RangeTask<List, Priority>> = true;

template <Program ProgramT, class ProcedureT>
using RangeTaskOf = RangeTask<typename ProgramT::Procedures, priority_of<ProcedureT>>;

template <class... Members, int Priority>
struct RangeTask<TypeList<Members...>, Priority> {
  using List = TypeList<Members...>;

  static constexpr unsigned threads = simt::warp_size;
  static constexpr int priority = Priority;
  static constexpr unsigned fan_out = 8;           // more would need a deeper stack; fewer, more splits
  static constexpr unsigned batches_per_leaf = 4;  // more would amortize this task better, but fill the stack
  static constexpr std::size_t source_bytes =
      simt::max_of(sizeof(void*), (IndexedProcedure<Members> ? sizeof(Members) : 0)...);

  std::uint64_t begin;
  std::uint64_t end;
  // The indexed task, or a pointer to the array. An odd word count avoids padding, which nvcc copies byte by byte.
  simt::Array<simt::Word, divide_up(source_bytes, sizeof(simt::Word)) | 1> source;
  unsigned procedure : 30;
  unsigned is_spread : 1;       // It descends from a range that was divided among all warps, so it can run from a loop.
  unsigned needs_division : 1;  // It is spread, but must be divided first.

  template <class ProcedureT, class Source>
  EVENER_HOST_DEVICE static RangeTask create(std::uint64_t count, const Source& from) {
    RangeTask range{0, count, {}, index_in<ProcedureT, List>, 0, 0};
    if constexpr (!std::is_empty_v<Source>) simt::store_words(range.source.data(), from);
    return range;
  }

  template <class ProcedureT>
  EVENER_INLINE PackedTask<ProcedureT> get_item(std::uint64_t index, JoinSlot first_slot) const {
    const TaskHeader header{index, first_slot + index};
    if constexpr (IndexedProcedure<ProcedureT>) {
      return {simt::from_words<ProcedureT>(source.data()), header};
    } else {
      return {simt::from_words<const ProcedureT*>(source.data())[index], header};
    }
  }

  EVENER_INLINE void run(auto& context) const {
    if (begin == end) return;
    unsigned grain_size = 0;
    visit<List>(procedure, [&]<class ProcedureT>(std::type_identity<ProcedureT>) {
      if constexpr (priority_of<ProcedureT> == Priority && !Continuation<ProcedureT>) {
        grain_size = simt::max(threads, batches_per_leaf * get_batch_size(threads_of<ProcedureT>));
        if (end - begin <= grain_size) spawn_all<ProcedureT>(context);
      }
    });
    if (end - begin <= grain_size) return;
    if (context.spawner.try_broadcast(*this, context.join_update.join_slot)) {
      context.join_update.join_slot = {};
    } else {
      split(context, grain_size);
    }
  }

 private:
  template <class ProcedureT>
  EVENER_INLINE void spawn_all(auto& context) const {
    spawn_sequence<ProcedureT>(context, static_cast<unsigned>(end - begin), [&](unsigned offset) {
      return get_item<ProcedureT>(begin + offset, context.join_update.join_slot);
    });
  }

  EVENER_INLINE void split(auto& context, unsigned grain_size) const {
    // Subrange sizes are multiples of the warp size, so that arrays are read in aligned, full batches.
    const auto subrange_size = simt::max<std::uint64_t>(
        grain_size, round_up<std::uint64_t>(divide_up<std::uint64_t>(end - begin, fan_out), threads));
    const unsigned subrange_count = simt::count_bits(simt::ballot(begin + context.rank * subrange_size < end));
    spawn_sequence<RangeTask>(context, subrange_count, [&](unsigned subrange_index) {
      RangeTask subrange = *this;
      subrange.needs_division = 0;
      subrange.begin = begin + subrange_index * subrange_size;
      subrange.end = simt::min(end, subrange.begin + subrange_size);
      return PackedTask<RangeTask>(subrange, {.join_slot = context.join_update.join_slot});
    });
  }

  // With oldest-first order the sequence is reversed, so that its first item ends up on top of the stack.
  template <class ProcedureT, class MakeItem>
  EVENER_INLINE static void spawn_sequence(auto& context, unsigned count, MakeItem make_item) {
    if (context.rank == 0) context.join_update.slot_usage.successor_count = count;
    context.spawner.template push_sequence<ProcedureT>(
        count, [&](unsigned i) { return make_item(context.oldest_first ? count - 1 - i : i); });
  }
};

// Ranges up to this size are stored by the spawning thread in a loop; a longer one becomes a RangeTask. The limit
// follows from the pool's reserve, which holds 8 items, and 1 KiB, per running task.
template <class ProcedureT>
inline constexpr std::size_t max_inline_range_size =
    simt::clamp<std::size_t>(1024 / sizeof(PackedTask<ProcedureT>), 8, 32);

template <class ProcedureT>
EVENER_INLINE unsigned get_range_item_count(std::uint64_t count) {
  return count > max_inline_range_size<ProcedureT> ? 1 : static_cast<unsigned>(count);
}

// Pushes `task` with each index below `count`, which must not be 0.
template <Program ProgramT, class ProcedureT, class Spawner>
EVENER_INLINE void push_range(const Spawner& spawner, std::uint64_t count, const ProcedureT& task, JoinSlot first) {
  if (count > max_inline_range_size<ProcedureT>) {
    spawner.push(RangeTaskOf<ProgramT, ProcedureT>::template create<ProcedureT>(count, task), {.join_slot = first});
  } else {
    spawner.push_each(static_cast<unsigned>(count), task, first);
  }
}

}  // namespace evener::detail
