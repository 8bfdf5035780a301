// How each material scatters a path. They differ widely in cost, which is what makes the work irregular.
#pragma once

#include "path.hpp"

namespace bench::tracer {

// A path at its hit. Each scatter function sets the path's direction, and returns the albedo.
class Surface {
 public:
  EVENER_INLINE Surface(const Scene& scene, Path& path)
      : path_(path),
        sphere_(scene.spheres[path.sphere]),
        outward_(normalize(path.origin - sphere_.center)),
        is_entering_(dot(outward_, path.direction) < 0),
        normal_(is_entering_ ? outward_ : outward_ * -1),
        cost_scale_(scene.cost_scale) {}

  template <Material Kind>
  EVENER_INLINE Vector scatter() {
    if constexpr (Kind == Material::diffuse) return scatter_diffusely({0.8F, 0.75F, 0.7F});
    if constexpr (Kind == Material::mirror) return scatter_mirror();
    if constexpr (Kind == Material::glass) return scatter_glass();
    if constexpr (Kind == Material::thin_film) return scatter_thin_film();
    if constexpr (Kind == Material::marble) return scatter_marble();
    if constexpr (Kind == Material::coating) return scatter_coating();
    if constexpr (Kind == Material::subsurface) return scatter_subsurface();
  }

 private:
  EVENER_INLINE static Vector reflect(Vector direction, Vector normal) {
    return direction - normal * (2 * dot(direction, normal));
  }

  // Value noise on the integer lattice.
  EVENER_INLINE static float sample_noise(Vector point) {
    const Vector cell{std::floor(point.x), std::floor(point.y), std::floor(point.z)}, fraction = point - cell;
    const Vector weight = fraction * fraction * (Vector{3, 3, 3} - fraction * 2);
    const auto get_coordinate = [](float base, unsigned offset) {
      return static_cast<unsigned>(static_cast<int>(base)) + offset;
    };
    float sum = 0;
    for (unsigned corner = 0; corner < 8; ++corner) {
      const unsigned x = corner % 2, y = corner / 2 % 2, z = corner / 4;
      sum += to_unit_interval(hash_word(get_coordinate(cell.x, x) * 73856093 ^ get_coordinate(cell.y, y) * 19349663 ^
                                        get_coordinate(cell.z, z) * 83492791)) *
             (x != 0 ? weight.x : 1 - weight.x) * (y != 0 ? weight.y : 1 - weight.y) *
             (z != 0 ? weight.z : 1 - weight.z);
    }
    return sum;
  }

  EVENER_INLINE Vector draw_microfacet(float roughness) {
    return normalize(normal_ + path_.random.draw_direction() * roughness);
  }

  EVENER_INLINE Vector scatter_diffusely(Vector albedo) {
    path_.direction = normal_ + path_.random.draw_direction();
    return albedo;
  }

  EVENER_INLINE Vector scatter_mirror() {
    path_.direction = reflect(path_.direction, normal_);
    return {0.95F, 0.95F, 0.95F};
  }

  // With Schlick's approximation of the reflectance.
  EVENER_INLINE Vector scatter_glass() {
    const float ratio = is_entering_ ? 1 / 1.5F : 1.5F, cosine = -dot(path_.direction, normal_), rest = 1 - cosine;
    const float squared_refracted_cosine = 1 - ratio * ratio * (1 - cosine * cosine);
    const bool reflects =
        squared_refracted_cosine < 0 || path_.random.draw_fraction() < 0.04F + 0.96F * rest * rest * rest * rest * rest;
    path_.direction = reflects
                          ? reflect(path_.direction, normal_)
                          : path_.direction * ratio + normal_ * (ratio * cosine - std::sqrt(squared_refracted_cosine));
    return {0.98F, 0.98F, 0.98F};
  }

  EVENER_INLINE Vector scatter_thin_film() {
    const unsigned wavelength_count = 4 * cost_scale_;
    const Vector microfacet = draw_microfacet(0.25F);
    Vector sum{};
    for (unsigned i = 0; i < wavelength_count; ++i) {
      const float band = (static_cast<float>(i) + 0.5F) / static_cast<float>(wavelength_count);
      sum = sum + Vector{2 * band, 1, 2 - 2 * band} *
                      (0.75F + 0.2F * std::cos(9 * dot(path_.direction, microfacet) / (0.4F + 0.3F * band)));
    }
    path_.direction = reflect(path_.direction, microfacet);
    return sum * (1 / static_cast<float>(wavelength_count));
  }

  EVENER_INLINE Vector scatter_marble() {
    float turbulence = 0;
    for (unsigned i = 0; i < 4 * cost_scale_; ++i) {
      const auto frequency = static_cast<float>(1U << i % 4);
      turbulence += sample_noise(path_.origin * frequency + Vector{static_cast<float>(i), 0, 0}) / frequency;
    }
    return scatter_diffusely(
        Vector{0.8F, 0.75F, 0.7F} *
        (0.8F + 0.2F * std::sin(path_.origin.x + 4 * turbulence / static_cast<float>(cost_scale_))));
  }

  EVENER_INLINE Vector scatter_coating() {
    const unsigned bounce_count = 6 * cost_scale_;
    float transmittance = 0;
    for (unsigned i = 0; i < bounce_count; ++i) {
      path_.direction = reflect(path_.direction, draw_microfacet(0.4F));
      transmittance += std::exp(-0.1F / (std::fabs(dot(path_.direction, normal_)) + 0.05F));
    }
    return scatter_diffusely(Vector{1, 0.8F, 0.6F} * (transmittance / static_cast<float>(bounce_count)));
  }

  // A random walk in the unit sphere, until it leaves that or reaches its step limit.
  EVENER_INLINE Vector scatter_subsurface() {
    const float mean_step = 0.15F / std::sqrt(static_cast<float>(cost_scale_));
    Vector position = outward_ * 0.6F;
    for (unsigned i = 0; i < 16 * cost_scale_ && dot(position, position) < 1; ++i) {
      const Vector direction = path_.random.draw_direction();
      position = position + direction * (-std::log(1 - path_.random.draw_fraction()) * mean_step *
                                         (0.5F + sample_noise(position * 4)));
    }
    normal_ = normalize(position);
    path_.origin = sphere_.center + normal_ * sphere_.radius;
    return scatter_diffusely({0.9F, 0.7F, 0.6F});
  }

  Path& path_;
  Sphere sphere_;
  Vector outward_;
  bool is_entering_;
  Vector normal_;  // on the side that the path comes from
  unsigned cost_scale_;
};

// Returns false if the path ends, at the depth limit or by Russian roulette.
template <Material Kind>
EVENER_INLINE bool scatter_path(const Scene& scene, Path& path) {
  constexpr unsigned min_roulette_depth = 3, max_depth = 32;
  const Vector throughput = path.throughput * Surface(scene, path).scatter<Kind>();
  path.direction = normalize(path.direction);
  path.throughput = throughput;
  if (++path.depth < min_roulette_depth) return true;
  const float survival = std::fmin(0.95F, std::fmax(throughput.x, std::fmax(throughput.y, throughput.z)));
  path.throughput = throughput * (1 / survival);
  return path.depth < max_depth && path.random.draw_fraction() < survival;
}

// Calls `function.template operator()<Kind>()` for the material with this index, if there is one.
template <unsigned First = 0, class Function>
EVENER_INLINE void visit_material(unsigned index, Function function) {
  if (index == First) {
    function.template operator()<static_cast<Material>(First)>();
  } else if constexpr (First + 1 < material_count) {
    visit_material<First + 1>(index, function);
  }
}

}  // namespace bench::tracer
