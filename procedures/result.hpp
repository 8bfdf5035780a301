// The result of a run: the reduction of every value that tasks add.
#pragma once

#include <concepts>
#include <evener/simt/common.hpp>
#include <limits>
#include <type_traits>

namespace evener {

// `merge` must be associative and commutative, since values are merged in unspecified order.
template <class R>
concept ResultKind = std::is_trivially_copyable_v<typename R::Value> && requires(const typename R::Value& value) {
  { R::identity() } -> std::convertible_to<typename R::Value>;
  { R::merge(value, value) } -> std::convertible_to<typename R::Value>;
};

template <class T>
concept Number = std::is_arithmetic_v<T>;

template <Number T>
struct Sum {
  using Value = T;
  EVENER_HOST_DEVICE static constexpr T identity() { return T{}; }
  EVENER_HOST_DEVICE static constexpr T merge(T a, T b) { return static_cast<T>(a + b); }
};

template <Number T>
struct Min {
  using Value = T;
  static constexpr T highest =
      std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();

  EVENER_HOST_DEVICE static constexpr T identity() { return highest; }
  EVENER_HOST_DEVICE static constexpr T merge(T a, T b) { return b < a ? b : a; }
};

template <Number T>
struct Max {
  using Value = T;
  static constexpr T lowest =
      std::numeric_limits<T>::has_infinity ? static_cast<T>(0 - Min<T>::highest) : std::numeric_limits<T>::lowest();

  EVENER_HOST_DEVICE static constexpr T identity() { return lowest; }
  EVENER_HOST_DEVICE static constexpr T merge(T a, T b) { return a < b ? b : a; }
};

// The result of a program that declares none.
struct NoResult {
  struct Value {};
  EVENER_HOST_DEVICE static constexpr Value identity() { return {}; }
  EVENER_HOST_DEVICE static constexpr Value merge(Value, Value) { return {}; }
};

// `using Joins = Reduction<Kind>` declares a join that merges its children's results, and stores only the merged value.
template <ResultKind Kind>
struct Reduction {};

namespace detail {

// The kind in which partial results of `R` are merged. A float has too few digits for that: adding 1 to 2^24 has no
// effect.
template <class R>
using partial_kind_of = std::conditional_t<std::is_same_v<R, Sum<float>>, Sum<double>, R>;

template <ResultKind R>
EVENER_HOST_DEVICE typename R::Value round_result(const typename partial_kind_of<R>::Value& partial_result) {
  return static_cast<typename R::Value>(partial_result);
}

// Whether `To` holds `value`: exactly if it is an integer type, and otherwise after rounding.
template <Number To, Number From>
EVENER_HOST_DEVICE constexpr bool is_representable([[maybe_unused]] From value) {
  if constexpr (std::is_floating_point_v<To>) {
    return true;
  } else {
    if constexpr (std::is_floating_point_v<From>) {        // for which an out-of-range conversion is undefined
      constexpr auto half_end = Min<To>::highest / 2 + 1;  // a power of two, so it converts exactly
      constexpr From end = 2 * static_cast<From>(half_end);
      const bool is_in_range = value >= static_cast<From>(Max<To>::lowest) && value < end;  // false for a NaN
      if (!is_in_range) return false;
    }
    const auto converted = static_cast<To>(value);
    return static_cast<From>(converted) == value && (converted > 0) == (value > 0);
  }
}

}  // namespace detail

// One lane's partial result. It stays in registers until the run ends.
template <ResultKind R>
class Accumulator {
  using PartialKind = detail::partial_kind_of<R>;

 public:
  using Value = typename R::Value;
  using PartialValue = typename PartialKind::Value;

  EVENER_INLINE void add(const Value& value) { add_partial(value); }
  EVENER_INLINE void add_partial(const PartialValue& value) { value_ = PartialKind::merge(value_, value); }

  template <class T>
    requires std::same_as<R, NoResult>
  EVENER_INLINE void add(const T&) {
    static_assert(sizeof(T) == 0, "evener: result.add needs a Result in the program, such as evener::Sum<int>");
  }

  EVENER_INLINE const PartialValue& value() const { return value_; }

 private:
  PartialValue value_ = PartialKind::identity();
};

}  // namespace evener
