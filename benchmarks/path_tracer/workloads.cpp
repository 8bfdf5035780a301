#include <random>
#include <span>

#include "scene.hpp"

namespace bench::tracer {
namespace {

Box compute_bounds(std::span<const Sphere> spheres) {
  Box box{spheres.front().center, spheres.front().center};
  for (const auto& [center, radius] : spheres) {
    for (const auto axis : {&Vector::x, &Vector::y, &Vector::z}) {
      box.lower.*axis = std::min(box.lower.*axis, center.*axis - radius);
      box.upper.*axis = std::max(box.upper.*axis, center.*axis + radius);
    }
  }
  return box;
}

// Splits `spheres`, which lie in `box`, at the median of its longest axis. Returns the subtree as a Node's child.
int build_subtree(Geometry& geometry, std::span<Sphere> spheres, const Box& box) {
  if (spheres.size() == 1) return ~static_cast<int>(spheres.data() - geometry.spheres.data());
  const Vector size = box.upper - box.lower;
  const auto axis =
      std::ranges::max({&Vector::z, &Vector::y, &Vector::x}, {}, [&](auto member) { return size.*member; });
  const std::span left = spheres.first(spheres.size() / 2), right = spheres.subspan(left.size());
  std::ranges::nth_element(spheres, right.begin(), {}, [&](const Sphere& sphere) { return sphere.center.*axis; });

  const std::size_t index = geometry.nodes.size();
  Node node = geometry.nodes.emplace_back(compute_bounds(left), compute_bounds(right));
  node.left = build_subtree(geometry, left, node.left_box);
  node.right = build_subtree(geometry, right, node.right_box);
  geometry.nodes[index] = node;
  return static_cast<int>(index);
}

}  // namespace

Geometry generate_geometry(unsigned sphere_count) {
  std::mt19937 generator(1);  // NOLINT(bugprone-random-generator-seed): the workload must repeat
  std::uniform_real_distribution<float> uniform(0, 1);
  std::discrete_distribution<unsigned> material_distribution{35, 15, 15, 12, 10, 8, 5};
  Geometry geometry{{},
                    std::vector<Sphere>(sphere_count),
                    std::vector<Material>(sphere_count),
                    std::sqrt(static_cast<float>(sphere_count)) / 4};
  const auto draw_offset = [&] { return (2 * uniform(generator) - 1) * geometry.half_width; };
  for (Sphere& sphere : geometry.spheres)
    sphere = {{draw_offset(), 6 * uniform(generator), draw_offset()}, 0.15F + 0.3F * uniform(generator)};
  for (Material& material : geometry.materials) material = static_cast<Material>(material_distribution(generator));
  build_subtree(geometry, geometry.spheres, compute_bounds(geometry.spheres));
  return geometry;
}

}  // namespace bench::tracer
