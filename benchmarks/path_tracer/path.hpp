// A path's state and random numbers, and how it finds its next hit.
#pragma once

#include <evener/evener.hpp>
#include <evener/stl.hpp>

#include "scene.hpp"

namespace bench::tracer {

EVENER_INLINE unsigned hash_word(unsigned word) {
  word = (word ^ word >> 16) * 0x7feb352d;
  word = (word ^ word >> 15) * 0x846ca68b;
  return word ^ word >> 16;
}

EVENER_INLINE float to_unit_interval(unsigned word) { return static_cast<float>(word >> 8) * 0x1p-24F; }

struct RandomStream {
  unsigned state;

  EVENER_INLINE float draw_fraction() { return to_unit_interval(hash_word(state = state * 747796405 + 2891336453)); }

  // Uniform on the unit sphere.
  EVENER_INLINE Vector draw_direction() {
    const float z = 1 - 2 * draw_fraction(), angle = 6.2831853F * draw_fraction();
    const float radius = std::sqrt(std::fmax(0.0F, 1 - z * z));
#ifdef __CUDA_ARCH__
    return {radius * __cosf(angle), radius * __sinf(angle), z};
#else
    return {radius * std::cos(angle), radius * std::sin(angle), z};
#endif
  }
};

struct alignas(16) Path {
  Vector origin;
  unsigned pixel;
  Vector direction;
  RandomStream random;
  Vector throughput;
  unsigned depth : 8;
  unsigned sphere : 24;  // of the last hit
};

EVENER_INLINE Path make_camera_path(const Scene& scene, unsigned index) {
  const unsigned pixel = index / scene.samples_per_pixel, row = pixel / scene.width, column = pixel % scene.width;
  RandomStream random{hash_word(index + 1)};
  const float x =
      1.1F * ((static_cast<float>(column) + random.draw_fraction()) / static_cast<float>(scene.width) - 0.5F);
  const float y =
      0.62F * (0.5F - (static_cast<float>(row) + random.draw_fraction()) / static_cast<float>(scene.height));
  return {Vector{0, 0.45F, -0.9F} * scene.half_width,
          pixel,
          normalize(Vector{x, 0.8F * y - 0.6F, 0.8F + 0.6F * y}),
          random,
          {1, 1, 1},
          0,
          0};
}

// The search for the closest sphere along a path's ray.
class Traversal {
 public:
  static constexpr int no_sphere = -1;

  EVENER_INLINE Traversal(const Scene& scene, const Path& path)
      : path_(path),
        inverse_{1 / path.direction.x, 1 / path.direction.y, 1 / path.direction.z},
        offset_(path.origin * inverse_) {
    constexpr int end_marker = 0x7fffffff;
    evener::stl::array<int, 24> stack;  // as deep as the tree of 2^23 spheres
    stack[0] = end_marker;
    int size = 1;
    // Lanes that have reached a sphere wait for the others, so that they test their spheres together.
    for (int child = 0; child != end_marker;) {
      while (child >= 0 && child != end_marker) {
        const Node node = scene.nodes[child];
        const float left = find_entry(node.left_box), right = find_entry(node.right_box);
        if (std::fmin(left, right) == miss) {
          child = stack[static_cast<unsigned>(--size)];
          continue;
        }
        if (std::fmax(left, right) < miss)
          stack[static_cast<unsigned>(size++)] = left <= right ? node.right : node.left;
        child = left <= right ? node.left : node.right;
      }
      for (; child < 0; child = stack[static_cast<unsigned>(--size)]) test_sphere(scene.spheres[~child], ~child);
    }
  }

  EVENER_INLINE int get_sphere() const { return sphere_; }
  EVENER_INLINE float get_distance() const { return distance_; }

 private:
  static constexpr float miss = 1e30F, min_distance = 1e-3F;

  EVENER_INLINE float find_entry(const Box& box) const {
    const Vector a = box.lower * inverse_ - offset_, b = box.upper * inverse_ - offset_;
    const float entry =
        std::fmax(std::fmax(std::fmin(a.x, b.x), std::fmin(a.y, b.y)), std::fmax(std::fmin(a.z, b.z), 0.0F));
    const float exit =
        std::fmin(std::fmin(std::fmax(a.x, b.x), std::fmax(a.y, b.y)), std::fmin(std::fmax(a.z, b.z), distance_));
    return entry <= exit ? entry : miss;
  }

  EVENER_INLINE void test_sphere(Sphere sphere, int index) {
    const Vector to_center = sphere.center - path_.origin;
    const float middle = dot(to_center, path_.direction);
    const Vector off_axis = to_center - path_.direction * middle;
    const float squared_half_chord = sphere.radius * sphere.radius - dot(off_axis, off_axis);
    if (squared_half_chord <= 0) return;
    const float half_chord = std::sqrt(squared_half_chord);
    const float distance = middle - half_chord > min_distance ? middle - half_chord : middle + half_chord;
    if (distance <= min_distance || distance >= distance_) return;
    distance_ = distance;
    sphere_ = index;
  }

  const Path& path_;
  Vector inverse_, offset_;
  float distance_ = miss / 10;
  int sphere_ = no_sphere;
};

inline constexpr unsigned no_material = material_count;

// Moves `path` to its next hit, and returns the index of that material. If it escapes, adds the sky's light to its
// pixel and returns no_material.
EVENER_INLINE unsigned advance_path(const Scene& scene, Path& path) {
  const Traversal traversal(scene, path);
  if (traversal.get_sphere() != Traversal::no_sphere) {
    path.origin = path.origin + path.direction * traversal.get_distance();
    path.sphere = static_cast<unsigned>(traversal.get_sphere()) & 0xffffff;
    return static_cast<unsigned>(scene.materials[traversal.get_sphere()]);
  }
  constexpr float fixed_point_scale = 4096;
  const Vector light =
      path.throughput * Vector{0.8F - 0.3F * path.direction.y, 0.85F - 0.15F * path.direction.y, 1} * fixed_point_scale;
  unsigned* channels = scene.image + 3 * path.pixel;
  evener::AtomicRef(channels[0]).fetch_add(static_cast<unsigned>(light.x));
  evener::AtomicRef(channels[1]).fetch_add(static_cast<unsigned>(light.y));
  evener::AtomicRef(channels[2]).fetch_add(static_cast<unsigned>(light.z));
  return no_material;
}

}  // namespace bench::tracer
