#pragma once

#include <evener/evener.hpp>

#include "benchmark.hpp"

namespace bench {

// A chain of flat steps, in which each item reads what a distant item wrote in the previous step.
struct StepRows {
  static constexpr unsigned step_count = 100;

  unsigned *even, *odd;
  unsigned item_count;

  EVENER_DEVICE void update_item(unsigned step, unsigned index) const {
    (step % 2 == 0 ? odd : even)[index] = 3 * (step % 2 == 0 ? even : odd)[item_count - 1 - index] + index;
  }
};

// Owns the rows. Every item starts as 1.
class StepBuffers {
 public:
  explicit StepBuffers(unsigned item_count) : even_(make_initial_row(item_count)), odd_(item_count) {}

  [[nodiscard]] StepRows get_rows() const { return {even_.data(), odd_.data(), static_cast<unsigned>(even_.size())}; }

  // Call after all steps. Returns how many items are correct, and restores their initial values.
  [[nodiscard]] std::uint64_t check_and_reset() const;

 private:
  static std::vector<unsigned> make_initial_row(std::size_t item_count) { return std::vector<unsigned>(item_count, 1); }

  evener::Buffer<unsigned> even_, odd_;
};

enum class StepOrdering : std::uint8_t { joins, phases };

Workload make_steps_workload(unsigned log2_item_count, StepOrdering ordering);

// The sizes and baselines of each back end, defined in cpu.cu and gpu.cu.
std::vector<Workload> make_steps_bench_workloads();

}  // namespace bench
