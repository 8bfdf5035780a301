#pragma once

#include <evener/runtime/scheduler/stacks.hpp>

namespace evener::detail {

// Moves a warp's deferred tasks to its runnable stacks. All members are warp-collective.
template <Program ProgramT>
class DeferredStacks {
 public:
  // Whether any stack in [first_stack, stack_limit) has tasks.
  EVENER_INLINE bool has_any_tasks(unsigned first_stack, unsigned stack_limit) const {
    bool found = false;
    for (unsigned index = first_stack + simt::lane(); index < stack_limit; index += simt::warp_size)
      found |= stacks_.get_stack_size(index) != 0;
    return simt::any(found);
  }

  // Moves the tasks of each stack in [first_stack, stack_limit) whose StackConfig satisfies `predicate`.
  template <class Predicate>
  EVENER_INLINE void move_to_runnable(unsigned first_stack, unsigned stack_limit, Predicate predicate) const {
    stacks_.for_each_nonempty(
        first_stack, stack_limit,
        [&](unsigned index) { return predicate(get_device_layout<ProgramT>().stacks[index]); },
        [&](unsigned index) { move_to_runnable(index); });
  }

 private:
  EVENER_INLINE void move_to_runnable(unsigned index) const {
    const unsigned target = get_device_layout<ProgramT>().stacks[index].linked_stack;
    // The target may be non-empty: the coordinator may have received a parcel onto its own stack.
    if (OldestFirst<ProgramT> || stacks_.get_stack_size(target) != 0) return move_reversed(index, stacks_[target]);
    if (!stacks_[target].move_from(stacks_[index])) Stacks<ProgramT>::abort_on_overflow(index);
  }

  // Pushes the newest first, so that the oldest ends up on top.
  EVENER_INLINE void move_reversed(unsigned index, const queues::SpillingStack& to) const {
    const queues::SpillingStack from = stacks_[index];
    while (stacks_.get_stack_size(index) != 0) {
      if (from.needs_refill()) Stacks<ProgramT>::refill_cache(index);
      const queues::SpillingStack::Batch batch = from.pop(simt::warp_size);
      const unsigned first = simt::run_on_leader([&] { return to.reserve(batch.count); });
      if (simt::lane() < batch.count) {
        from.read(batch, batch.count - 1 - simt::lane(),
                  [&](const std::byte* item) { to.write_copy(first + simt::lane(), item); });
      }
      simt::sync_warp();
    }
    simt::run_on_leader([&] { from.clear(); });
  }

  Stacks<ProgramT> stacks_;
};

}  // namespace evener::detail
