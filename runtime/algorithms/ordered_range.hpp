#pragma once

#include <evener/procedures/algorithms/ordered.hpp>
#include <evener/runtime/algorithms/plan.hpp>

namespace evener {

// Owns the values that the tasks of an Ordered publish. It can be started any number of times, but only once at a time.
template <JoinResult T>
class OrderedRange {
 public:
  // The tasks start in ascending order of their indices.
  explicit OrderedRange(std::size_t size, const Placement& placement = {})
      : memory_(get_bytes(size), placement), plan_ref_{.size = static_cast<unsigned>(size)} {}

  // The indices are the plan's vertices, and start in its order.
  explicit OrderedRange(const Plan& plan, const Placement& placement = {})
      : memory_(get_bytes(plan.size()), placement), plan_ref_(plan.ref()), plan_(plan) {}

  [[nodiscard]] OrderedRef<T> ref() const {
    return {reinterpret_cast<detail::TicketDispenser*>(memory_.data()), plan_ref_};
  }

  [[nodiscard]] std::size_t size() const { return plan_ref_.size; }

 private:
  static std::size_t get_bytes(std::size_t size) {
    if (size > max_ordered_count)
      detail::throw_error<InvalidArgument>({"OrderedRange: size (", size, ") exceeds the maximum (2^30)"});
    return sizeof(detail::TicketDispenser) + size * sizeof(detail::OrderedCell<T>);
  }

  Buffer<std::byte> memory_;
  PlanRef plan_ref_;
  Plan plan_;  // keeps the memory of `plan_ref_` alive
};

}  // namespace evener
