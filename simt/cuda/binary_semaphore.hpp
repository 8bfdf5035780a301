#pragma once

#include <evener/simt/cuda/atomic.hpp>
#include <evener/simt/cuda/lanes.hpp>

namespace evener::simt {

// Suspends one lane until another lane of its block signals it. Lives in shared memory. There must be one release() for
// each acquire(), and the two have release and acquire ordering.
class alignas(16) BinarySemaphore {
 public:
#if __CUDA_ARCH__ >= 900
  // The hardware suspends a lane that waits on an mbarrier, so idle warps take no issue slots from working ones.
  EVENER_INLINE void initialize() {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" : : "l"(get_shared_address()) : "memory");
    parity_ = 0;
  }

  EVENER_INLINE void release() {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" : : "l"(get_shared_address()) : "memory");
  }

  // Calls `on_long_wait()` if the wait lasts for about a millisecond, and may call it sooner or repeatedly.
  template <class OnLongWait>
  EVENER_INLINE void acquire(OnLongWait on_long_wait) {
    const unsigned parity = parity_;
    parity_ = parity ^ 1;
    while (!try_wait(parity)) on_long_wait();
  }

 private:
  EVENER_INLINE bool try_wait(unsigned parity) {
    constexpr unsigned timeout_ns = 1'000'000;
    unsigned is_signaled = 0;  // NOLINT(misc-const-correctness): the check does not see what asm writes
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2, %3; selp.u32 %0, 1, 0, p; }"
                 : "=r"(is_signaled)
                 : "l"(get_shared_address()), "r"(parity), "r"(timeout_ns)
                 : "memory");
    return is_signaled != 0;
  }

  EVENER_INLINE std::size_t get_shared_address() { return __cvta_generic_to_shared(&barrier_); }

  std::uint64_t barrier_;
  unsigned parity_;
#else
  EVENER_INLINE void initialize() { is_signaled_.get_nonatomic() = 0; }

  EVENER_INLINE void release() { is_signaled_.store<Order::release>(1); }

  template <class OnLongWait>
  EVENER_INLINE void acquire(OnLongWait on_long_wait) {
    on_long_wait();
    constexpr unsigned poll_ns = 128;  // trades a waiter's use of issue slots against its wake-up latency
    while (is_signaled_.load<Order::acquire>() == 0) __nanosleep(poll_ns);
    is_signaled_.store(0);
  }

 private:
  Atomic<unsigned, Space::shared> is_signaled_;
#endif
};

static_assert(sizeof(BinarySemaphore) == 16,
              "the host lays out shared memory, so BinarySemaphore must be 16 bytes on every architecture");

}  // namespace evener::simt
