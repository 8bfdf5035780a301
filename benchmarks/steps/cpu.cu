#include "workloads.hpp"

namespace bench {

std::vector<Workload> make_steps_bench_workloads() {
  return {make_steps_workload(12, StepOrdering::joins), make_steps_workload(12, StepOrdering::phases)};
}

}  // namespace bench
