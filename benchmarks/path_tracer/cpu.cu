#include "workloads.hpp"

namespace bench::tracer {

std::vector<Workload> make_path_tracer_bench_workloads() { return {make_path_tracer_workload({4096, 96, 54, 1})}; }

}  // namespace bench::tracer
