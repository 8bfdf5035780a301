#include <evener/simt/kernel_launcher.hpp>

#include "measure.hpp"
#include "workloads.hpp"

namespace bench::tracer {
namespace {

struct PathTracer {
  Scene scene;

  template <Material Kind>
  struct Scatter;

  struct Trace {
    Path path;

    EVENER_DEVICE void run(auto& ctx) const {
      Path next = path;
      visit_material(advance_path(ctx.program.scene, next), [&]<Material Kind> { ctx.spawn(Scatter<Kind>{next}); });
    }
  };

  template <Material Kind>
  struct Scatter {
    Path path;

    EVENER_DEVICE void run(auto& ctx) const {
      Path next = path;
      if (scatter_path<Kind>(ctx.program.scene, next)) ctx.spawn(Trace{next});
    }
  };

  struct Generate {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      Trace{make_camera_path(ctx.program.scene, static_cast<unsigned>(index))}.run(ctx);
    }
  };

  using Procedures =
      evener::Procedures<Generate, Trace, Scatter<Material::diffuse>, Scatter<Material::mirror>,
                         Scatter<Material::glass>, Scatter<Material::thin_film>, Scatter<Material::marble>,
                         Scatter<Material::coating>, Scatter<Material::subsurface>>;
};

// Each thread follows whole paths.
struct ReferenceKernel {
  static constexpr unsigned max_threads = 32;

  Scene scene;
  unsigned path_count;

  EVENER_INLINE void operator()() const {
    const unsigned stride = evener::simt::get_block_count() * max_threads;
    for (unsigned index = evener::simt::block() * max_threads + evener::simt::lane(); index < path_count;
         index += stride) {
      Path path = make_camera_path(scene, index);
      for (bool is_alive = true; evener::stl::exchange(is_alive, false);)
        visit_material(advance_path(scene, path), [&]<Material Kind> { is_alive = scatter_path<Kind>(scene, path); });
    }
  }
};

[[maybe_unused]] const bool is_path_tracer_benchmark_registered =
    register_benchmark({.order = 165, .make_bench_workloads = make_path_tracer_bench_workloads});

}  // namespace

SceneBuffers::SceneBuffers(const SceneSettings& settings, const Geometry& geometry)
    : nodes_(geometry.nodes),
      spheres_(geometry.spheres),
      materials_(geometry.materials),
      image_(std::size_t{3} * settings.width * settings.height),
      scene_{.nodes = nodes_.data(),
             .spheres = spheres_.data(),
             .materials = materials_.data(),
             .image = image_.data(),
             .width = settings.width,
             .height = settings.height,
             .samples_per_pixel = 8,
             .cost_scale = settings.cost_scale,
             .half_width = geometry.half_width} {
  evener::simt::KernelLauncher<ReferenceKernel>({evener::simt::on_gpu ? 1U << 14 : 2, 1, 0}, {})
      .launch({scene_, scene_.get_path_count()});
  reference_ = image_.to_host();
  image_.zero();
}

// Kernels may round differently, which changes a few paths but not the total.
std::uint64_t SceneBuffers::check_and_clear() const {
  const std::vector<unsigned> image = image_.to_host();
  image_.zero();
  double total = 0, total_error = 0, absolute_error = 0;
  for (std::size_t i = 0; i < image.size(); ++i) {
    const double error = static_cast<double>(image[i]) - reference_[i];
    total += reference_[i];
    total_error += error;
    absolute_error += std::abs(error);
  }
  return std::abs(total_error) < 1e-3 * total && absolute_error < 0.05 * total ? 1 : 0;
}

Workload make_path_tracer_workload(const SceneSettings& scene_settings) {
  const auto run = [=](const apps::Settings& settings) {
    const SceneBuffers buffers(scene_settings);
    return apps::measure_program<PathTracer>(settings, [&](auto& runtime) {
      const Scene& scene = buffers.get_scene();
      const evener::Report report = runtime.run_each({scene}, scene.get_path_count(), PathTracer::Generate{}).report;
      return evener::Outcome<std::uint64_t>{buffers.check_and_clear(), report};
    });
  };
  return {"path tracer, cost " + std::to_string(scene_settings.cost_scale), 1, run};
}

}  // namespace bench::tracer
