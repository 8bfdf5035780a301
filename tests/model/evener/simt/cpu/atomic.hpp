// The runtime's atomics, for the model checker. Each call passes its source location.
#pragma once

#include <algorithm>
#include <evener/simt/cpu/atomic_ref.hpp>

#include "model/checker.hpp"

namespace evener::simt {

template <std::unsigned_integral T, Space MemorySpace>
class Atomic {
  using Location = std::source_location;
  using NextValue = std::optional<std::uint64_t>;

 public:
  T& get_nonatomic() { return value_; }
  [[nodiscard]] const T& get_nonatomic() const { return value_; }

  template <Order O = Order::relaxed>
  [[nodiscard]] T load(Location location = Location::current()) const {
    return static_cast<T>(model::load(&value_, sizeof(T), {location, O}));
  }

  template <Order O = Order::relaxed>
  void store(T value, Location location = Location::current()) {
    model::store(&value_, sizeof(T), {location, O}, value);
  }

  template <Order O = Order::relaxed>
  T compare_exchange(T expected, T desired, Location location = Location::current()) {
    const model::UpdateFunction compute_next = [](std::uint64_t old, std::uint64_t next, std::uint64_t comparand) {
      return old == comparand ? NextValue(next) : NextValue();
    };
    return static_cast<T>(model::update(&value_, sizeof(T), {location, O}, compute_next, desired, expected));
  }

#define EVENER_FETCH(name, next)                                                                              \
  template <Order O = Order::relaxed>                                                                         \
  T name(T argument, Location location = Location::current()) {                                               \
    const model::UpdateFunction compute_next = []([[maybe_unused]] std::uint64_t old, std::uint64_t operand,  \
                                                  std::uint64_t) { return NextValue(static_cast<T>(next)); }; \
    return static_cast<T>(model::update(&value_, sizeof(T), {location, O}, compute_next, argument));          \
  }
  EVENER_FETCH(exchange, operand)
  EVENER_FETCH(fetch_add, old + operand)
  EVENER_FETCH(fetch_sub, old - operand)
  EVENER_FETCH(fetch_and, (old & operand))
  EVENER_FETCH(fetch_or, old | operand)
  EVENER_FETCH(fetch_max, std::max(old, operand))
#undef EVENER_FETCH

#define EVENER_REDUCE(name, fetch)                                 \
  template <Order O = Order::relaxed>                              \
  void name(T argument, Location location = Location::current()) { \
    fetch<O>(argument, location);                                  \
  }
  EVENER_REDUCE(add, fetch_add)
  EVENER_REDUCE(subtract, fetch_sub)
  EVENER_REDUCE(raise_to, fetch_max)
  EVENER_REDUCE(keep_bits, fetch_and)
  EVENER_REDUCE(set_bits, fetch_or)
#undef EVENER_REDUCE

 private:
  T value_;
};

// A launch is synchronous here, so no host could respond.
inline unsigned poll_host(Atomic<unsigned, Space::mapped>&, unsigned, const Atomic<unsigned, Space::mapped>&) {
  model::fail("a lane waits for the host");
  return 0;
}

// As on the GPU.
inline constexpr Order fenced_order = Order::relaxed;

inline void release_fence(std::source_location location = std::source_location::current()) {
  model::fence({location, Order::release});
}
inline void acquire_fence(std::source_location location = std::source_location::current()) {
  model::fence({location, Order::acquire});
}

}  // namespace evener::simt
