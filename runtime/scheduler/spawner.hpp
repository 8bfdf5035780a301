#pragma once

#include <evener/runtime/ranges/range_broadcaster.hpp>
#include <evener/runtime/scheduler/batch_loop.hpp>
#include <evener/runtime/scheduler/run_view.hpp>

namespace evener::detail {

// What a lane's spawns read or accumulate across tasks.
struct SpawnState {
  int blocked_count = 0;      // this lane's contribution to RunState::blocked_count
  unsigned request_slot = 0;  // of the running task, in a service
};

// Pushes the tasks that a task of `Parent` spawns onto its warp's stacks. Any lane may call any member from any branch,
// unless noted otherwise. A pushed task cannot start, or leave the warp, before its parent has finished.
template <Program ProgramT, class Parent, bool ForNextPhase = false>
class Spawner {
 public:
  using Run = RunView<ProgramT>;
  using Barriers = barriers_of<ProgramT>;

  EVENER_INLINE Spawner(const Stacks<ProgramT>& stacks, BatchLoop<ProgramT>& batch_loop, SpawnState& state)
      : stacks_(stacks), batch_loop_(batch_loop), state_(state) {}

  EVENER_INLINE Spawner<ProgramT, Parent, true> get_next_phase_spawner() const {
    return {stacks_, batch_loop_, state_};
  }

  template <class ProcedureT>
  EVENER_INLINE void push(const ProcedureT& task, const TaskHeader& header) const {
    const PackedTask<ProcedureT> item(task, header);
    route_task(task, header, [&]<class Target>(std::type_identity<Target>) {
      if constexpr (is_uncached<ProgramT, ProcedureT>) {
        std::byte* address = Stacks<ProgramT>::reserve_item(index_of<Target>);
        if (address != nullptr) [[likely]]
          *reinterpret_cast<PackedTask<ProcedureT>*>(address) = item;
        record_push<ProcedureT, Target>(~0U, address != nullptr);
      } else {
        store_item<ProcedureT, Target>(stacks_.template get_stack<Target>().reserve(1), item);
      }
    });
  }

  // Pushes `task` once for each index below `count`, which must be small and nonzero.
  template <class ProcedureT>
  EVENER_INLINE void push_each(unsigned count, const ProcedureT& task, JoinSlot first_slot) const {
    if constexpr (CostedProcedure<ProcedureT>) {
      EVENER_NO_UNROLL
      for (unsigned index = 0; index != count; ++index) push(task, {index, first_slot + index});
    } else {
      const queues::SpillingStack stack = stacks_.template get_stack<DefaultTarget<ProcedureT>>();
      const unsigned first = stack.reserve(count);
      record_push<ProcedureT, DefaultTarget<ProcedureT>>(
          first + count, stack.write_each(first, count, [&](std::byte* address, unsigned index) {
            *reinterpret_cast<PackedTask<ProcedureT>*>(address) =
                PackedTask<ProcedureT>(task, {index, first_slot + index});
          }));
    }
  }

  // Warp-collective. Pushes `get_item(i)` for each i below `count`, in that order.
  template <class ProcedureT, class GetItem>
  EVENER_INLINE void push_sequence(unsigned count, GetItem get_item) const {
    const queues::SpillingStack stack = stacks_.template get_stack<ProcedureT>();
    const unsigned reserved = !CostedProcedure<ProcedureT> && simt::is_leader() ? stack.reserve(count) : 0;
    const unsigned first = simt::shuffle_word(simt::all_lanes, reserved, 0);
    // Otherwise the next sequence would be pushed on top of this one.
    if constexpr (OldestFirst<ProgramT>) batch_loop_.request_exit();
    EVENER_NO_UNROLL
    for (unsigned i = simt::lane(); i < count; i += simt::warp_size) {
      const PackedTask<ProcedureT> item = get_item(i);
      if constexpr (CostedProcedure<ProcedureT>) {
        push(item.get_task(), item.get_header());
      } else {
        store_item<ProcedureT, ProcedureT>(first + i, item);
      }
    }
  }

  // Returns an item whose fields the caller must fill in before its task ends, or null if the pool is exhausted.
  template <class ProcedureT>
  EVENER_INLINE std::byte* reserve_task(const ProcedureT& task, const TaskHeader& header) const {
    std::byte* item = nullptr;
    route_task(task, header, [&]<class Target>(std::type_identity<Target>) {
      const queues::SpillingStack stack = stacks_.template get_stack<Target>();
      const unsigned item_index = stack.reserve(1);
      record_push<ProcedureT, Target>(item_index, stack.write(item_index, [&](std::byte* address) { item = address; }));
    });
    if (item != nullptr) reinterpret_cast<PackedTask<ProcedureT>*>(item)->set_header(header);
    return item;
  }

  // Pushes a join frame onto the stack of a continuation or of FrameReleaseTask.
  EVENER_INLINE void push_frame(unsigned stack, queues::Chunk frame) const {
    // A continuation frees its frame, so continuations run as soon as they fill a batch.
    constexpr unsigned exit_threshold = simt::warp_size - 1;
    const unsigned item_index = stacks_[stack].reserve(1);
    stacks_[stack].write(item_index, [&](std::byte* address) {
      *reinterpret_cast<queues::Chunk*>(address) = frame;
      if constexpr (is_resident<ProgramT>)
        reinterpret_cast<RequestFrameReleaseTask*>(address)->slot = state_.request_slot;
    });
    if (stack != index_of<Parent>) batch_loop_.record_spawn(item_index, exit_threshold);
    const auto& configs = get_device_layout<ProgramT>().stacks;
    if (has_priorities<ProgramT> && configs[stack].priority_rank > configs[index_of<Parent>].priority_rank)
      batch_loop_.request_exit();
  }

  // Releases one reference to `frame`, after the running task has ended.
  EVENER_INLINE void push_frame_release(queues::Chunk frame) const {
    push_frame(index_of<FrameReleaseTaskOf<ProgramT>>, frame);
  }

  // Returns no_chunk if the pool is exhausted.
  template <unsigned SizeClass = 0>
  EVENER_INLINE queues::Chunk allocate_frame(unsigned size_class) const {
    if constexpr (SizeClass == JoinFrameInfo::whole_segment) {
      const queues::Segment segment = Run::get_pool().acquire(simt::get_clock_hash());
      return segment == queues::no_segment ? queues::no_chunk : Run::get_pool().get_chunk(segment, 0);
    } else {
      if (size_class != SizeClass) return allocate_frame<SizeClass + 1>(size_class);
      return stacks_.get_join_state().allocate_frame(Run::get_pool(), get_run_state<ProgramT>().depots, SizeClass);
    }
  }

  // Returns false if the program does not list the output.
  template <class T>
  EVENER_INLINE bool append(const ProgramT& program, const OutputRef<T>& output, const T& record) const {
    return Run::get_output_writer(program).append(stacks_, output, record);
  }

  // Warp-collective. See RangeBroadcaster::try_broadcast().
  EVENER_INLINE static bool try_broadcast([[maybe_unused]] const Parent& range, [[maybe_unused]] JoinSlot join_slot) {
    if constexpr (has_broadcasts<ProgramT>)
      return RangeBroadcaster<ProgramT>::try_broadcast(range, join_slot, index_of<Parent>);
    return false;
  }

  EVENER_INLINE void add_blocked_count(int change) const { state_.blocked_count += change; }

  EVENER_INLINE void request_stop(StopInfo stop_info) const {
    detail::request_stop<ProgramT>(stop_info);
    batch_loop_.request_exit();
  }

 private:
  template <class ProcedureT>
  static constexpr unsigned index_of = Stacks<ProgramT>::template index_of<ProcedureT>;

  // The stack for a task that is not deferred to a later round. Children of internal tasks stay in their parent's
  // generation.
  template <class ProcedureT>
  using DefaultTarget =
      std::conditional_t<ForNextPhase, Deferred<ProcedureT, StackRole::next_phase>,
                         std::conditional_t<OldestFirst<ProgramT> && !is_internal_task<Parent>,
                                            Deferred<ProcedureT, StackRole::next_generation>, ProcedureT>>;

  // Calls `push_to_stack` with the type that identifies the task's stack.
  template <class ProcedureT, class PushToStack>
  EVENER_INLINE static void route_task([[maybe_unused]] const ProcedureT& task,
                                       [[maybe_unused]] const TaskHeader& header, PushToStack push_to_stack) {
    if constexpr (CostedProcedure<ProcedureT> && !ForNextPhase) {
      const CostKey key = get_cost_key(task, header.index);
      auto& [cost_range, histogram] = get_scheduler_state<ProgramT>().round_state;
      if constexpr (is_readmit_task<Parent>) {
        if (cost_range.is_distant(key))
          return push_to_stack(std::type_identity<Deferred<ProcedureT, StackRole::distant_round>>());
      }
      const bool admits_whole_range =
          is_readmit_task<Parent> ||
          static_cast<int>(get_scheduler_state<ProgramT>().epoch_state.remaining_batches.load()) > 0;
      if (key != cost_range.min_key && !(admits_whole_range && key - cost_range.min_key < cost_range.width)) {
        histogram.add_task(key, cost_range.min_key);
        return push_to_stack(std::type_identity<Deferred<ProcedureT, StackRole::next_round>>());
      }
    }
    push_to_stack(std::type_identity<DefaultTarget<ProcedureT>>());
  }

  template <class ProcedureT, class Target>
  EVENER_INLINE void store_item(unsigned item_index, const PackedTask<ProcedureT>& item) const {
    const auto copy = [&](std::byte* address) { *reinterpret_cast<PackedTask<ProcedureT>*>(address) = item; };
    record_push<ProcedureT, Target>(item_index, stacks_.template get_stack<Target>().write(item_index, copy));
  }

  // Handles a push to stack `Target`. If `stored` is false the item was lost; on a runnable stack, StackSelector
  // detects that later.
  template <class ProcedureT, class Target>
  EVENER_INLINE void record_push([[maybe_unused]] unsigned item_index, [[maybe_unused]] bool stored) const {
    if constexpr (!std::is_same_v<Target, ProcedureT>) {
      if (!stored) request_stop({StopReason::pool_exhausted, index_of<ProcedureT>});
    }
    if constexpr (priority_of<ProcedureT> > priority_of<Parent> && std::is_same_v<Target, DefaultTarget<ProcedureT>> &&
                  !ForNextPhase) {
      batch_loop_.request_exit();
    } else if constexpr (std::is_same_v<Target, ProcedureT>) {
      if (!std::is_same_v<ProcedureT, Parent> || batch_loop_.is_over_range())
        batch_loop_.record_spawn(item_index, stacks_.template get_stack<ProcedureT>().capacity() / 2);
    }
  }

  Stacks<ProgramT> stacks_;
  BatchLoop<ProgramT>& batch_loop_;
  SpawnState& state_;
};

}  // namespace evener::detail
