#pragma once

#include <evener/simt/simt.hpp>

namespace evener::simt {

// A spin lock for short, infrequent critical sections. The zero-initialized state is unlocked.
template <Space MemorySpace>
class Lock {
 public:
  // Calls `function` with the lock held. The lock is acquired and released within one loop iteration, so lanes that run
  // in lockstep cannot deadlock on it.
  template <class Function>
  EVENER_INLINE void hold(Function function) {
    unsigned attempt = 0;
    for (bool is_acquired = false; !is_acquired;) {
      is_acquired = is_locked_.template compare_exchange<Order::acquire>(0, 1) == 0;  // pairs with the store below
      if (is_acquired) {
        function();
        is_locked_.template store<Order::release>(0);
      } else {
        yield_then_backoff(attempt++);
      }
    }
  }

 private:
  Atomic<unsigned, MemorySpace> is_locked_;
};

// A count in shared memory that also serves as the lock on the data that it counts. The zero-initialized state is
// unlocked, with a count of 0.
class LockedCount {
 public:
  static constexpr unsigned locked = ~0U;

  // Returns the count, or `locked` if another thread holds the lock.
  EVENER_INLINE unsigned try_lock() { return word_.exchange<Order::acquire>(locked); }

  EVENER_INLINE void unlock(unsigned count) { word_.store<Order::release>(count); }  // pairs with try_lock()

  // Waits until the lock is free, and returns the count without locking.
  EVENER_INLINE unsigned load() const {
    for (;; backoff()) {
      if (const unsigned count = word_.load(); count != locked) return count;
    }
  }

  EVENER_INLINE unsigned& get_nonatomic() { return word_.get_nonatomic(); }

 private:
  Atomic<unsigned, Space::shared> word_;
};

}  // namespace evener::simt
