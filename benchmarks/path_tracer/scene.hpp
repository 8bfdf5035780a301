// The path tracer's input: random spheres of seven materials, in a bounding volume hierarchy. Safe to include from any
// C++ file.
#pragma once

#include <vector>

#include "reyes/vector.hpp"

namespace bench::tracer {

using reyes::Vector;

enum class Material : std::uint8_t { diffuse, mirror, glass, thin_film, marble, coating, subsurface };
inline constexpr unsigned material_count = 7;

struct alignas(16) Sphere {
  Vector center;
  float radius;
};

struct Box {
  Vector lower, upper;
};

// A child is the index of a node or, if it is negative, the complement of the index of a sphere.
struct alignas(16) Node {
  Box left_box, right_box;
  int left, right;
};

struct Geometry {
  std::vector<Node> nodes;  // the root is first
  std::vector<Sphere> spheres;
  std::vector<Material> materials;
  float half_width;  // of the square that the spheres lie on
};

// `sphere_count` must be at least 2.
Geometry generate_geometry(unsigned sphere_count);

// In device memory.
struct Scene {
  const Node* nodes;
  const Sphere* spheres;
  const Material* materials;
  unsigned* image;  // three fixed-point sums for each pixel
  unsigned width, height, samples_per_pixel;
  unsigned cost_scale;  // multiplies the work of the last four materials
  float half_width;

  [[nodiscard]] unsigned get_path_count() const { return width * height * samples_per_pixel; }
};

}  // namespace bench::tracer
