#include "gpu/timing.cuh"
#include "workloads.hpp"

namespace bench {
namespace {

__global__ void run_step(StepRows rows, unsigned step) {
  const unsigned index = blockIdx.x * block_threads + threadIdx.x;
  if (index < rows.item_count) rows.update_item(step, index);
}

Baseline make_step_graph_baseline(unsigned item_count) {
  const auto run = [=](unsigned repeat_count) {
    const StepBuffers buffers(item_count);
    const auto launch_steps = [&](cudaStream_t stream, std::uint64_t*) {
      for (unsigned step = 0; step < StepRows::step_count; ++step)
        run_step<<<evener::divide_up(item_count, block_threads), block_threads, 0, stream>>>(buffers.get_rows(), step);
    };
    return time_graph(repeat_count, launch_steps, [&](std::uint64_t) { return buffers.check_and_reset(); });
  };
  return {"a graph of kernels", run};
}

}  // namespace

std::vector<Workload> make_steps_bench_workloads() {
  std::vector<Workload> workloads;
  for (const unsigned log2_item_count : {12U, 17U, 20U, 24U}) {
    for (const StepOrdering ordering : {StepOrdering::joins, StepOrdering::phases}) {
      workloads.push_back(attach_baselines(make_steps_workload(log2_item_count, ordering),
                                           {make_step_graph_baseline(1U << log2_item_count)}));
    }
  }
  return workloads;
}

}  // namespace bench
