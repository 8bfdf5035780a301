#pragma once

#include <future>

#include "benchmark.hpp"
#include "trisolve/shapes.hpp"

namespace bench {

// A triangular system and its expected solution. Both are computed on first use.
struct SystemDataset {
  std::string name;
  std::shared_future<apps::TriangularSystem> system;
  std::shared_future<std::vector<double>> expected;

  SystemDataset(std::string_view shape_name, apps::MatrixShape shape, unsigned size);

  // Returns 1 if `x` is the solution, and otherwise 0.
  [[nodiscard]] std::uint64_t check_solution(const std::vector<double>& x) const;
};

// With `includes_analysis`, the time is that of building the plan and of one solve.
Workload make_trisolve_workload(const SystemDataset& dataset, bool includes_analysis);

// The sizes and baselines of each back end, defined in cpu.cu and gpu.cu.
std::vector<Workload> make_trisolve_bench_workloads();

}  // namespace bench
