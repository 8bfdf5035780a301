#pragma once

#include "benchmark.hpp"
#include "materials.hpp"

namespace bench::tracer {

struct SceneSettings {
  unsigned sphere_count, width, height, cost_scale;
};

// A scene in device memory, and the image that one thread for each path renders of it.
class SceneBuffers {
 public:
  explicit SceneBuffers(const SceneSettings& settings)
      : SceneBuffers(settings, generate_geometry(settings.sphere_count)) {}

  [[nodiscard]] const Scene& get_scene() const { return scene_; }

  // Returns 1 if the rendered image matches the reference, and otherwise 0. Clears the image.
  [[nodiscard]] std::uint64_t check_and_clear() const;

 private:
  SceneBuffers(const SceneSettings& settings, const Geometry& geometry);

  evener::Buffer<Node> nodes_;
  evener::Buffer<Sphere> spheres_;
  evener::Buffer<Material> materials_;
  evener::Buffer<unsigned> image_;
  Scene scene_;
  std::vector<unsigned> reference_;
};

Workload make_path_tracer_workload(const SceneSettings& scene_settings);

// The sizes and baselines of each back end, defined in cpu.cu and gpu.cu.
std::vector<Workload> make_path_tracer_bench_workloads();

}  // namespace bench::tracer
