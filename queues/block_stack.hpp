// A stack in shared memory, on which any threads of a block push and pop.
#pragma once

#include <evener/queues/groups.hpp>
#include <evener/simt/lock.hpp>

namespace evener::queues {

// Before the first use, one thread calls clear() and the block synchronizes. The stack's lock is held while a callback
// (`item_at`, `consume` or `accept`) runs, so a callback must not call this stack.
template <std::copyable T, unsigned Capacity>
class BlockStack : public QueueBase<BlockStack<T, Capacity>, T> {
 public:
  using QueueBase<BlockStack, T>::try_pop;

  BlockStack() = default;

  EVENER_INLINE void clear() { size_.get_nonatomic() = 0; }
  EVENER_INLINE unsigned size() const { return size_.load(); }
  EVENER_INLINE std::uintptr_t get_aggregation_key() const { return reinterpret_cast<std::uintptr_t>(this); }

  template <Group GroupT, std::invocable<unsigned> ItemAt>
  [[nodiscard]] EVENER_INLINE unsigned try_push_partial(const GroupT& group, unsigned min_count, unsigned max_count,
                                                        ItemAt item_at) const {
    unsigned count = 0;
    update_size(group, [&](unsigned size) {
      count = Capacity - size >= min_count ? simt::min(max_count, Capacity - size) : 0;
      for (unsigned i = group.rank; i < count; i += group.threads) items_[size + i] = item_at(i);
      return size + count;
    });
    return count;
  }

  // Item 0 is the newest. `consume` reads each item in place.
  template <Group GroupT, std::invocable<unsigned, const T&> Consume>
  [[nodiscard]] EVENER_INLINE unsigned try_pop(const GroupT& group, unsigned max_count, Consume consume) const {
    return offer(group, max_count, [&](const T* items, unsigned count) {
      for (unsigned i = group.rank; i < count; i += group.threads) consume(i, items[count - 1 - i]);
      return true;
    });
  }

  // Every thread calls `accept(items, count)` on up to `max_count` of the newest items, in place and oldest first. If
  // all threads return true, pops those items. Returns the number popped.
  template <Group GroupT, std::predicate<const T*, unsigned> Accept>
  [[nodiscard]] EVENER_INLINE unsigned offer(const GroupT& group, unsigned max_count, Accept accept) const {
    unsigned count = 0;
    update_size(group, [&](unsigned size) {
      const unsigned offered = simt::min(max_count, size);
      if (offered != 0 && accept(static_cast<const T*>(items_.data()) + (size - offered), offered)) count = offered;
      return size - count;
    });
    return count;
  }

 private:
  // Calls `update(size)` with the lock held, and stores the size that it returns. The group acquires and releases the
  // lock within one iteration, and only a group that holds nothing waits. So the holder never depends on a waiter, and
  // CUDA's forward progress guarantee for the threads of a block is all that this needs.
  template <class GroupT, class Update>
  EVENER_INLINE void update_size(const GroupT& group, Update update) const {
    for (bool is_acquired = false; !is_acquired;) {
      const unsigned size = run_on_first_thread(group, [&] { return size_.try_lock(); });
      is_acquired = size != simt::LockedCount::locked;
      if (is_acquired) {
        const unsigned new_size = update(size);
        group.sync();
        if (group.rank == 0) size_.unlock(new_size);
      } else {
        simt::backoff();  // The holder may be a branch of this warp that is waiting in `update`.
      }
    }
  }

  // Mutable, so that the operations are const like those of a queue ref and the same code can use either.
  mutable simt::LockedCount size_;
  mutable simt::Array<T, Capacity> items_;
};

}  // namespace evener::queues
