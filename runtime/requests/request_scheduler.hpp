// Shares a busy warp among the requests of a service.
//
// The tasks of all requests use the same stacks, where those of one large request would keep the others from running.
// So the warp *suspends* tasks: it moves them to a second set of stacks, until the runnable ones are empty. It suspends
// - all tasks, before it admits new requests;
// - the tasks of a request that has occupied it for a quantum while others are open, so that they take turns; and
// - background tasks, if it also has urgent ones.
#pragma once

#include <evener/queues/stack_splitter.hpp>
#include <evener/runtime/balancing/block_coordinator.hpp>
#include <evener/runtime/requests/request_slot.hpp>

namespace evener::detail {

// All members are warp-collective.
template <Program ProgramT>
class RequestScheduler {
 public:
  EVENER_INLINE explicit RequestScheduler(const ProgramT& program) : program_(program) {}

  EVENER_INLINE bool has_mixed_urgencies() const { return simt::any(state_.runnable_flags == both_flags); }

  // Call after each control poll, and whenever has_mixed_urgencies(). RequestAccumulator must have been flushed.
  // Returns true if the warp has acquired requests, which it must then admit.
  EVENER_INLINE bool reschedule(bool has_polled) const {
    const SlotRange suspended = simt::run_on_leader([&] { return choose_suspended_slots(has_polled); });
    if (suspended.count == 0) return false;
    unsigned item_count = 0;
    for_each_nonempty(0, suspended_begin, [&](unsigned index) {
      item_count += stacks_.get_stack_size(index);
      suspend_tasks(index, suspended);
    });
    const bool has_acquired = suspended.count == no_request;
    simt::run_on_leader(
        [&] { state_.quantum_polls = has_acquired ? 0 : min_quantum_polls + item_count / items_per_poll; });
    return has_acquired;
  }

  // Call when the runnable stacks are empty. Returns false if no task is suspended, so that the warp is idle.
  EVENER_INLINE bool try_resume_tasks() const {
    if (!DeferredStacks<ProgramT>().has_any_tasks(suspended_begin, 2 * suspended_begin)) {
      simt::run_on_leader([&] { state_.quantum_polls = state_.runnable_flags = state_.suspended_flags = 0; });
      return false;
    }
    stacks_.clear(suspended_begin);
    if (simt::run_on_leader([] { return BlockCoordinator<ProgramT>().try_receive_unattended_parcel(); })) return true;
    for_each_nonempty(suspended_begin, 2 * suspended_begin,
                      [&](unsigned index) { move_stack(index, index - suspended_begin); });
    simt::run_on_leader([&] { state_.runnable_flags = simt::exchange(state_.suspended_flags, 0); });
    return true;
  }

 private:
  struct SlotRange {
    unsigned first, count;
  };

  static constexpr unsigned suspended_begin = Stacks<ProgramT>::suspended_begin;
  static constexpr std::uint8_t both_flags = WarpRequestState::background_flag | WarpRequestState::urgent_flag;
  // Suspending a request examines every task of the warp. The next quantum is long enough to amortize that.
  static constexpr unsigned min_quantum_polls = 4, items_per_poll = 64;

  // Call from a single lane.
  EVENER_INLINE SlotRange choose_suspended_slots(bool has_polled) const {
    if (has_polled) {
      const bool is_same_request = simt::exchange(state_.sampled_slot, state_.last_slot) == state_.last_slot;
      state_.consecutive_polls = is_same_request ? state_.consecutive_polls + 1 : 0;
      if (program_.try_acquire_requests(get_load())) {
        state_.suspended_flags |= simt::exchange(state_.runnable_flags, 0);
        return {0, no_request};
      }
    }
    if (state_.runnable_flags == both_flags) {
      state_.runnable_flags = WarpRequestState::urgent_flag;
      state_.suspended_flags |= WarpRequestState::background_flag;
      return {0, program_.service_ref.background_slot_count};
    }
    if (state_.consecutive_polls <= state_.quantum_polls || program_.service_ref.open_count->load() < 2) return {};
    state_.consecutive_polls = 0;
    state_.suspended_flags |= state_.runnable_flags;
    return {state_.sampled_slot, 1};
  }

  EVENER_INLINE WarpLoad get_load() const {
    constexpr unsigned max_grid_divisor = 4;
    const bool is_monopolized =
        state_.consecutive_polls != 0 && state_.last_slot < program_.service_ref.background_slot_count &&
        state_.last_warp_count * max_grid_divisor >= simt::get_block_count() * simt::get_warp_count();
    return is_monopolized ? WarpLoad::monopolized : WarpLoad::busy;
  }

  template <class Function>
  EVENER_INLINE void for_each_nonempty(unsigned begin, unsigned end, Function function) const {
    stacks_.for_each_nonempty(begin, end, [](unsigned) { return true; }, function);
  }

  EVENER_INLINE void suspend_tasks(unsigned index, SlotRange slots) const {
    const unsigned target = index + suspended_begin;
    if (slots.count == no_request && stacks_.get_stack_size(target) == 0) return move_stack(index, target);
    const unsigned runnable_index = index < Stacks<ProgramT>::runnable_stack_count
                                        ? index
                                        : get_device_layout<ProgramT>().stacks[index].linked_stack;
    const auto should_suspend = [&](const std::byte* item) {
      unsigned slot = 0;
      visit<typename StackLists<ProgramT>::Runnable>(
          runnable_index, [&]<class ProcedureT>(std::type_identity<ProcedureT>) {
            slot = get_request_slot<ProgramT>(*reinterpret_cast<const PackedTask<ProcedureT>*>(item));
          });
      return slot - slots.first < slots.count;
    };
    if (!queues::StackSplitter(stacks_[index], false).move_if(stacks_[target], should_suspend))
      Stacks<ProgramT>::abort_on_overflow(index);
  }

  // In constant time. The target must be cleared, as an empty suspended stack always is.
  EVENER_INLINE void move_stack(unsigned index, unsigned target) const {
    if (!stacks_[target].move_from(stacks_[index])) Stacks<ProgramT>::abort_on_overflow(index);
  }

  const ProgramT& program_;
  Stacks<ProgramT> stacks_;
  WarpRequestState& state_ = get_scheduler_state<ProgramT>().request_states[simt::warp()];
};

}  // namespace evener::detail
