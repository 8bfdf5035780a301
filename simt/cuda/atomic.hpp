// Atomics on the GPU, as PTX with an explicit state space. cuda::atomic_ref uses generic addressing for shared memory,
// which is slower, and its header alone takes a quarter of a program's compile-time budget.
#pragma once

#include <concepts>
#include <evener/simt/common.hpp>

// Emits `head.<order>.<scope>.<space>tail`. The operands may use `address`.
#define EVENER_PTX_IN_SPACE(head, tail, ...)                        \
  if constexpr (MemorySpace == Space::shared) {                     \
    const std::size_t address = __cvta_generic_to_shared(&value_);  \
    asm volatile(head ".cta.shared" tail : __VA_ARGS__ : "memory"); \
  } else if constexpr (MemorySpace == Space::global) {              \
    const std::size_t address = __cvta_generic_to_global(&value_);  \
    asm volatile(head ".gpu.global" tail : __VA_ARGS__ : "memory"); \
  } else {                                                          \
    const std::size_t address = __cvta_generic_to_global(&value_);  \
    asm volatile(head ".sys.global" tail : __VA_ARGS__ : "memory"); \
  }
#define EVENER_PTX(head, tail, ...)                         \
  if constexpr (O == Order::relaxed) {                      \
    EVENER_PTX_IN_SPACE(head ".relaxed", tail, __VA_ARGS__) \
  } else if constexpr (O == Order::acquire) {               \
    EVENER_PTX_IN_SPACE(head ".acquire", tail, __VA_ARGS__) \
  } else if constexpr (O == Order::release) {               \
    EVENER_PTX_IN_SPACE(head ".release", tail, __VA_ARGS__) \
  } else {                                                  \
    EVENER_PTX_IN_SPACE(head ".acq_rel", tail, __VA_ARGS__) \
  }
#define EVENER_PTX_FETCH(name, operation)                                                      \
  template <Order O = Order::relaxed>                                                          \
  EVENER_INLINE T name(T operand) {                                                            \
    T old;                                                                                     \
    if constexpr (sizeof(T) == 4) {                                                            \
      EVENER_PTX("atom", operation "32 %0, [%1], %2;", "=r"(old) : "l"(address), "r"(operand)) \
    } else {                                                                                   \
      EVENER_PTX("atom", operation "64 %0, [%1], %2;", "=l"(old) : "l"(address), "l"(operand)) \
    }                                                                                          \
    return old;                                                                                \
  }
#define EVENER_PTX_REDUCE(name, operation)                                      \
  template <Order O = Order::relaxed>                                           \
  EVENER_INLINE void name(T operand) {                                          \
    if constexpr (sizeof(T) == 4) {                                             \
      EVENER_PTX("red", operation "32 [%0], %1;", : "l"(address), "r"(operand)) \
    } else {                                                                    \
      EVENER_PTX("red", operation "64 [%0], %1;", : "l"(address), "l"(operand)) \
    }                                                                           \
  }

namespace evener::simt {

template <std::unsigned_integral T, Space MemorySpace>
class Atomic {
 public:
  // Non-atomic access, for when a barrier excludes every other thread.
  EVENER_HOST_DEVICE T& get_nonatomic() { return value_; }
  EVENER_HOST_DEVICE const T& get_nonatomic() const { return value_; }

  template <Order O = Order::relaxed>
  EVENER_HOST_DEVICE __forceinline__ T load() const {
#ifndef __CUDA_ARCH__
    return __atomic_load_n(&value_, O == Order::relaxed ? __ATOMIC_RELAXED : __ATOMIC_ACQUIRE);
#else
    T value;
    if constexpr (sizeof(T) == 4) {
      EVENER_PTX("ld", ".u32 %0, [%1];", "=r"(value) : "l"(address))
    } else {
      EVENER_PTX("ld", ".u64 %0, [%1];", "=l"(value) : "l"(address))
    }
    return value;
#endif
  }

  template <Order O = Order::relaxed>
  EVENER_HOST_DEVICE __forceinline__ void store(T value) {
#ifndef __CUDA_ARCH__
    __atomic_store_n(&value_, value, O == Order::relaxed ? __ATOMIC_RELAXED : __ATOMIC_RELEASE);
#else
    if constexpr (sizeof(T) == 4) {
      EVENER_PTX("st", ".u32 [%0], %1;", : "l"(address), "r"(value))
    } else {
      EVENER_PTX("st", ".u64 [%0], %1;", : "l"(address), "l"(value))
    }
#endif
  }

  // Stores `desired` if the value is `expected`. Returns the previous value.
  template <Order O = Order::relaxed>
  EVENER_INLINE T compare_exchange(T expected, T desired) {
    T old;
    if constexpr (sizeof(T) == 4) {
      EVENER_PTX("atom", ".cas.b32 %0, [%1], %2, %3;", "=r"(old) : "l"(address), "r"(expected), "r"(desired))
    } else {
      EVENER_PTX("atom", ".cas.b64 %0, [%1], %2, %3;", "=l"(old) : "l"(address), "l"(expected), "l"(desired))
    }
    return old;
  }

  EVENER_PTX_FETCH(exchange, ".exch.b")
  EVENER_PTX_FETCH(fetch_add, ".add.u")
  EVENER_PTX_FETCH(fetch_max, ".max.u")
  EVENER_PTX_FETCH(fetch_and, ".and.b")
  EVENER_PTX_FETCH(fetch_or, ".or.b")

  template <Order O = Order::relaxed>
  EVENER_INLINE T fetch_sub(T operand) {
    return fetch_add<O>(-operand);
  }

  // These return nothing, and cannot acquire. In a kernel with an acquire fence, a fetch stalls a later instruction for
  // a round trip even if its result is unused.
  EVENER_PTX_REDUCE(add, ".add.u")
  EVENER_PTX_REDUCE(raise_to, ".max.u")
  EVENER_PTX_REDUCE(keep_bits, ".and.b")
  EVENER_PTX_REDUCE(set_bits, ".or.b")

  template <Order O = Order::relaxed>
  EVENER_INLINE void subtract(T operand) {
    add<O>(-operand);
  }

 private:
  T value_;
};

// Stores `value` in `request`, sleeps for about `host_poll_us`, and returns `response`.
EVENER_INLINE unsigned poll_host(Atomic<unsigned, Space::mapped>& request, unsigned value,
                                 const Atomic<unsigned, Space::mapped>& response) {
  request.store(value);
  __nanosleep(1000 * host_poll_us);
  return response.load();
}

// To give several global atomics acquire-release semantics for the cost of one, call release_fence(), then the atomics
// with this order, then acquire_fence(). The scheduler must not: in a kernel that contains an acquire fence, ptxas no
// longer turns the tasks' unused atomics into reductions, which can make them half again as slow.
inline constexpr Order fenced_order = Order::relaxed;

#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ >= 13
EVENER_INLINE void release_fence() { asm volatile("fence.release.gpu;" : : : "memory"); }
EVENER_INLINE void acquire_fence() { asm volatile("fence.acquire.gpu;" : : : "memory"); }
#else
EVENER_INLINE void release_fence() { asm volatile("fence.acq_rel.gpu;" : : : "memory"); }
EVENER_INLINE void acquire_fence() { release_fence(); }
#endif

}  // namespace evener::simt

#undef EVENER_PTX_REDUCE
#undef EVENER_PTX_FETCH
#undef EVENER_PTX
#undef EVENER_PTX_IN_SPACE
