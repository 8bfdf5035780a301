// The runtime's internal atomics, on CPU fibers.
#pragma once

#include <evener/simt/cpu/atomic_ref.hpp>

namespace evener::simt {

template <std::unsigned_integral T, Space MemorySpace>
class Atomic {
 public:
  T& get_nonatomic() { return value_; }
  [[nodiscard]] const T& get_nonatomic() const { return value_; }

  template <Order O = Order::relaxed>
  [[nodiscard]] T load() const {
    return AtomicRef(value_).load(O);
  }

  template <Order O = Order::relaxed>
  void store(T value) {
    AtomicRef(value_).store(value, O);
  }

  template <Order O = Order::relaxed>
  T compare_exchange(T expected, T desired) {
    return AtomicRef(value_).compare_exchange(expected, desired, O);
  }

  template <Order O = Order::relaxed>
  T exchange(T value) {
    return AtomicRef(value_).exchange(value, O);
  }

  template <Order O = Order::relaxed>
  T fetch_add(T operand) {
    return AtomicRef(value_).fetch_add(operand, O);
  }

  template <Order O = Order::relaxed>
  T fetch_sub(T operand) {
    return AtomicRef(value_).fetch_sub(operand, O);
  }

  template <Order O = Order::relaxed>
  T fetch_and(T operand) {
    return AtomicRef(value_).fetch_and(operand, O);
  }

  template <Order O = Order::relaxed>
  T fetch_or(T operand) {
    return AtomicRef(value_).fetch_or(operand, O);
  }

  template <Order O = Order::relaxed>
  T fetch_max(T operand) {
    return AtomicRef(value_).fetch_max(operand, O);
  }

  template <Order O = Order::relaxed>
  void add(T operand) {
    fetch_add<O>(operand);
  }

  template <Order O = Order::relaxed>
  void subtract(T operand) {
    fetch_sub<O>(operand);
  }

  template <Order O = Order::relaxed>
  void raise_to(T operand) {
    fetch_max<O>(operand);
  }

  template <Order O = Order::relaxed>
  void keep_bits(T operand) {
    fetch_and<O>(operand);
  }

  template <Order O = Order::relaxed>
  void set_bits(T operand) {
    fetch_or<O>(operand);
  }

 private:
  mutable T value_;
};

// No other fiber of the thread runs during this call, so a seeded schedule does not depend on when the host responds.
inline unsigned poll_host(Atomic<unsigned, Space::mapped>& request, unsigned value,
                          const Atomic<unsigned, Space::mapped>& response) {
  std::atomic_ref(request.get_nonatomic()).store(value, std::memory_order_relaxed);
  fibers::sleep_thread(host_poll_us);
  return std::atomic_ref(const_cast<unsigned&>(response.get_nonatomic())).load(std::memory_order_relaxed);
}

// ThreadSanitizer does not model fences, so here the fences are empty and the atomics between them provide the
// ordering.
inline constexpr Order fenced_order = Order::acq_rel;

inline void release_fence() {}
inline void acquire_fence() {}

}  // namespace evener::simt
