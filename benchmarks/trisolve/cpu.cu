#include "workloads.hpp"

namespace bench {

std::vector<Workload> make_trisolve_bench_workloads() {
  const SystemDataset dataset("grid3d", apps::MatrixShape::grid3d, 24);
  return {make_trisolve_workload(dataset, false), make_trisolve_workload(dataset, true)};
}

}  // namespace bench
