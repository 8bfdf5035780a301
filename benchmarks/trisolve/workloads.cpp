#include "workloads.hpp"

#include "trisolve/sequential.hpp"

namespace bench {
namespace {

const bool is_trisolve_benchmark_registered =
    register_benchmark({.order = 85, .make_bench_workloads = make_trisolve_bench_workloads});

}  // namespace

SystemDataset::SystemDataset(std::string_view shape_name, apps::MatrixShape shape, unsigned size)
    : name("trisolve " + std::string(shape_name) + ":" + std::to_string(size)),
      system(std::async(std::launch::deferred, apps::generate_system, shape, size)),
      expected(std::async(std::launch::deferred, [input = system] { return apps::solve_sequentially(input.get()); })) {}

std::uint64_t SystemDataset::check_solution(const std::vector<double>& x) const {
  return apps::is_close_to(x, expected.get()) ? 1 : 0;
}

Workload make_trisolve_workload(const SystemDataset& dataset, bool includes_analysis) {
  const auto run = [=](const apps::Settings& settings) {
    apps::TriangularSolution solution;
    apps::Measurement measurement = apps::run_trisolve(settings, dataset.system.get(), solution);
    measurement.result = dataset.check_solution(solution.x);
    if (includes_analysis) {
      for (double* ms : {&measurement.report.ms, &measurement.min_ms, &measurement.max_ms}) *ms += solution.analysis_ms;
    }
    return measurement;
  };
  return {dataset.name + (includes_analysis ? ", with analysis" : ""), 1, run};
}

}  // namespace bench
