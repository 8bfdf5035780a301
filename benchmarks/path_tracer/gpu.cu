// The two usual ways to write a path tracer in plain CUDA.
#include "gpu/frontier.cuh"
#include "workloads.hpp"

namespace bench::tracer {
namespace {

constexpr unsigned tracer_block_threads = 128;

// A persistent kernel in which each thread starts a new path as soon as its last one has ended.
__global__ void __launch_bounds__(tracer_block_threads)
    run_megakernel(Scene scene, unsigned path_count, unsigned* started_count) {
  Path path;
  for (bool is_alive = false, is_done = false; __any_sync(~0U, static_cast<int>(!is_done)) != 0;) {
    if (!is_alive && !is_done) {
      const unsigned index = atomicAdd(started_count, 1);
      is_done = index >= path_count;
      path = make_camera_path(scene, index);
    }
    __syncwarp();
    const unsigned material = is_done ? no_material : advance_path(scene, path);
    __syncwarp();
    is_alive = false;
    visit_material(material, [&]<Material Kind> { is_alive = scatter_path<Kind>(scene, path); });
  }
}

// Queue m holds the hits on material m, and the last queue the rays to trace.
struct PathQueues {
  static constexpr unsigned capacity = 1 << 22, rays = material_count, queue_count = material_count + 1;

  Path* paths;
  unsigned* sizes;

  __device__ Path& get_path(unsigned queue, unsigned index) const { return paths[queue * capacity + index]; }

  __device__ void push(unsigned queue, const Path& path) const {
    const auto group = cooperative_groups::labeled_partition(cooperative_groups::coalesced_threads(), queue);
    const unsigned first = group.thread_rank() == 0 ? atomicAdd(sizes + queue, group.size()) : 0;
    get_path(queue, group.shfl(first, 0) + group.thread_rank()) = path;
  }
};

// Traces the queued rays or, if `IsPrimary`, the new paths from `first_path` on.
template <bool IsPrimary>
__global__ void __launch_bounds__(tracer_block_threads)
    trace_rays(Scene scene, PathQueues queues, unsigned first_path, unsigned count) {
  const unsigned index = blockIdx.x * tracer_block_threads + threadIdx.x;
  if (index >= count) return;
  Path path = IsPrimary ? make_camera_path(scene, first_path + index) : queues.get_path(PathQueues::rays, index);
  if (const unsigned material = advance_path(scene, path); material != no_material) queues.push(material, path);
}

template <unsigned MaterialIndex>
__global__ void __launch_bounds__(tracer_block_threads) scatter_hits(Scene scene, PathQueues queues) {
  for (unsigned index = blockIdx.x * tracer_block_threads + threadIdx.x; index < queues.sizes[MaterialIndex];
       index += gridDim.x * tracer_block_threads) {
    Path path = queues.get_path(MaterialIndex, index);
    if (scatter_path<static_cast<Material>(MaterialIndex)>(scene, path))
      queues.get_path(PathQueues::rays, reserve_coalesced(queues.sizes + PathQueues::rays)) = path;
  }
}

template <unsigned... MaterialIndices>
void launch_scatter_kernels(const Scene& scene, PathQueues queues, unsigned block_count,
                            std::integer_sequence<unsigned, MaterialIndices...>) {
  (scatter_hits<MaterialIndices><<<block_count, tracer_block_threads>>>(scene, queues), ...);
}

// In each iteration new paths fill the queues' free capacity, and each stage is a kernel.
void render_with_wavefronts(const Scene& scene, PathQueues queues, unsigned& pinned_ray_count,
                            unsigned multiprocessor_count) {
  const auto count_blocks = [](unsigned thread_count) { return evener::divide_up(thread_count, tracer_block_threads); };
  for (unsigned started_count = 0, ray_count = 0; started_count < scene.get_path_count() || ray_count != 0;
       ray_count = pinned_ray_count) {
    const unsigned new_count = std::min(scene.get_path_count() - started_count, PathQueues::capacity - ray_count);
    cudaMemsetAsync(queues.sizes, 0, PathQueues::queue_count * sizeof(unsigned));
    if (ray_count != 0)
      trace_rays<false><<<count_blocks(ray_count), tracer_block_threads>>>(scene, queues, 0, ray_count);
    if (new_count != 0)
      trace_rays<true><<<count_blocks(new_count), tracer_block_threads>>>(scene, queues, started_count, new_count);
    launch_scatter_kernels(scene, queues, std::min(count_blocks(ray_count + new_count), 16 * multiprocessor_count),
                           std::make_integer_sequence<unsigned, material_count>());
    started_count += new_count;
    evener::simt::check_cuda(
        cudaMemcpy(&pinned_ray_count, queues.sizes + PathQueues::rays, sizeof(unsigned), cudaMemcpyDeviceToHost),
        "running the wavefront baseline");
  }
}

template <class Render>
Timing time_render(const SceneSettings& settings, unsigned repeat_count, Render render) {
  const SceneBuffers buffers(settings);
  const unsigned multiprocessor_count = evener::simt::get_device_info().multiprocessors;
  return time_and_check(
      repeat_count, [&](std::uint64_t*) { render(buffers.get_scene(), multiprocessor_count); },
      [&](std::uint64_t) { return buffers.check_and_clear(); });
}

Timing time_megakernel(const SceneSettings& settings, unsigned repeat_count) {
  const evener::Buffer<unsigned> started_count(1);
  int resident_count = 0;
  evener::simt::check_cuda(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident_count, run_megakernel, tracer_block_threads, 0),
      "computing occupancy");
  return time_render(settings, repeat_count, [&](const Scene& scene, unsigned multiprocessor_count) {
    const unsigned block_count = multiprocessor_count * static_cast<unsigned>(resident_count);
    cudaMemsetAsync(started_count.data(), 0, sizeof(unsigned));
    run_megakernel<<<block_count, tracer_block_threads>>>(scene, scene.get_path_count(), started_count.data());
  });
}

Timing time_wavefronts(const SceneSettings& settings, unsigned repeat_count) {
  const evener::Buffer<Path> paths(std::size_t{PathQueues::queue_count} * PathQueues::capacity, evener::uninitialized);
  const evener::Buffer<unsigned> sizes(PathQueues::queue_count);
  const evener::simt::MappedMemory pinned = evener::simt::allocate_mapped(sizeof(unsigned));
  return time_render(settings, repeat_count, [&](const Scene& scene, unsigned multiprocessor_count) {
    render_with_wavefronts(scene, {paths.data(), sizes.data()}, *reinterpret_cast<unsigned*>(pinned.get()),
                           multiprocessor_count);
  });
}

}  // namespace

std::vector<Workload> make_path_tracer_bench_workloads() {
  std::vector<Workload> workloads;
  for (const unsigned cost_scale : {1U, 16U}) {
    const SceneSettings settings{1 << 18, 1920, 1080, cost_scale};
    workloads.push_back(attach_baselines(make_path_tracer_workload(settings),
                                         {{"a megakernel", std::bind_front(time_megakernel, settings)},
                                          {"one kernel a stage", std::bind_front(time_wavefronts, settings)}}));
  }
  return workloads;
}

}  // namespace bench::tracer
