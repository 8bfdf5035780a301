// Timing of the GPU baselines.
#pragma once

#include <evener/evener.hpp>

#include "benchmark.hpp"

namespace bench {

inline constexpr unsigned block_threads = 256;

// Warp-collective.
__device__ inline void add_to_total(std::uint64_t* total, std::uint64_t value) {
  for (int distance = 16; distance != 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  if (threadIdx.x % 32 == 0 && value != 0) atomicAdd(reinterpret_cast<unsigned long long*>(total), value);
}

// Returns the median run of `launch(total)`, which stores its result in `*total`. `prepare(total)` is not timed, nor is
// `compute_result(*total)`, which replaces that result.
template <class Prepare, class Launch, class ComputeResult = std::identity>
Timing time_on_gpu(unsigned repeat_count, Prepare prepare, Launch launch, ComputeResult compute_result = {}) {
  const evener::Buffer<std::uint64_t> total(1);
  evener::simt::EventTimer timer;
  return measure_median_timing(repeat_count, [&] {
    total.zero();
    prepare(total.data());
    evener::simt::synchronize_stream(nullptr);
    timer.start();
    launch(total.data());
    timer.stop();
    const double ms = timer.get_elapsed_ms();
    evener::simt::check_cuda(cudaGetLastError(), "launching a baseline");
    return Timing{compute_result(std::uint64_t{total.to_host().front()}), ms};
  });
}

// time_on_gpu() with nothing to prepare.
template <class Launch, class ComputeResult>
Timing time_and_check(unsigned repeat_count, Launch launch, ComputeResult compute_result) {
  return time_on_gpu(repeat_count, [](std::uint64_t*) {}, launch, compute_result);
}

// Times a CUDA graph of the kernels that `launch_all(stream, total)` enqueues. Building the graph is not timed.
template <class LaunchAll, class ComputeResult = std::identity>
Timing time_graph(unsigned repeat_count, LaunchAll launch_all, ComputeResult compute_result = {}) {
  using evener::simt::check_cuda;
  std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)> executable(nullptr, cudaGraphExecDestroy);
  const auto build_once = [&](std::uint64_t* total) {
    if (executable) return;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t instance = nullptr;
    check_cuda(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal), "recording a graph");
    launch_all(cudaStreamPerThread, total);
    check_cuda(cudaStreamEndCapture(cudaStreamPerThread, &graph), "recording a graph");
    const cudaError_t status = cudaGraphInstantiate(&instance, graph);
    cudaGraphDestroy(graph);
    check_cuda(status, "building a graph");
    executable.reset(instance);
  };
  return time_on_gpu(
      repeat_count, build_once,
      [&](std::uint64_t*) { check_cuda(cudaGraphLaunch(executable.get(), nullptr), "launching a graph"); },
      compute_result);
}

}  // namespace bench
