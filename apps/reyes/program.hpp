// A Reyes renderer. Patches are split until each is a few pixels across, and then diced into micropolygons:
//
//   Branch (1) --> Model (16) --> Bound (16) --> Dice (256) --> Sample (32)
//    ^     |                       ^      |
//    +-----+                      Split (16)
//
// The numbers are threads per task, one for each data element. No stage waits for another, and no geometry is stored.
#pragma once

#include <evener/evener.hpp>
#include <evener/stl.hpp>

#include "branch_segment.hpp"
#include "grid.hpp"

namespace reyes {

// With `Progressive`, the largest patches are refined first, and coarse drafts of them are drawn in the meantime.
template <bool Progressive>
struct Renderer {
  static constexpr unsigned block_threads = 1024;  // in a large scene, more warps gain more than spills cost

  Camera camera;
  ColorMode color_mode;
  SampleBuffer sample_buffer, draft_buffer;

  // Rasterizes one triangle of a draft, which is too large for one thread.
  struct Sample {
    static constexpr unsigned threads = 32;
    Triangle triangle;
    float overlap;

    EVENER_DEVICE void run(auto& ctx) const {
      ctx.program.draft_buffer.template rasterize<threads>(triangle, overlap, ctx.rank);
    }
  };

  // Each thread shades one vertex of a grid, and then samples the micropolygon that starts there.
  struct Dice {
    static constexpr unsigned threads = Grid::size;
    static constexpr int priority = 1;  // so that patches do not accumulate on its stack
    using Scratch = Grid;
    Patch patch;

    EVENER_DEVICE void run(auto& ctx) const {
      const Renderer& renderer = ctx.program;
      ctx.scratch.dice_and_shade(renderer.camera, renderer.color_mode, patch, ctx.rank);
      ctx.sync();
      const float overlap = SampleBuffer::get_edge_overlap(patch.attributes.micropolygon_size);
      const SampleBuffer sample_buffer =
          Progressive && !is_diceable(patch.attributes) ? renderer.draft_buffer : renderer.sample_buffer;
      ctx.scratch.for_each_triangle(ctx.rank, [&](const Triangle& triangle) {
        if constexpr (Progressive) {
          if (patch.attributes.draft_count == 1 && !is_diceable(patch.attributes))
            return ctx.spawn(Sample{triangle, overlap});
        }
        sample_buffer.rasterize(triangle, overlap);
      });
    }
  };

  struct Bound;

  struct Split {
    static constexpr unsigned threads = 16;
    using Scratch = Bound;
    Patch patch;

    EVENER_DEVICE void run(auto& ctx) const {
      PatchAttributes attributes = patch.attributes;
      ++attributes.split_level;
      for (const Vector point : patch.split_control_point(attributes.split_direction, ctx.rank))
        spawn_patch(ctx, ctx.scratch, point, attributes);
    }
  };

  // Culls an invisible patch, and spawns Dice or Split for any other.
  struct Bound {
    static constexpr unsigned threads = 16;
    Patch patch;

    struct Scratch {
      Dice dice;
      Split split;
    };

    [[nodiscard]] EVENER_DEVICE float cost() const
      requires Progressive
    {
      return -patch.attributes.micropolygon_size;
    }

    EVENER_DEVICE void run(auto& ctx) const {
      const Bounds bounds = ctx.reduce(Bounds::from_control_point(ctx.program.camera, patch, ctx.rank));
      if (bounds.is_culled(patch)) return;
      PatchAttributes attributes = bounds.update_attributes(patch.attributes);
      const bool needs_draft =
          Progressive && evener::stl::exchange(attributes.draft_count, get_required_draft_count(attributes)) <
                             get_required_draft_count(attributes);
      if (is_diceable(attributes) || needs_draft)
        spawn_patch(ctx, ctx.scratch.dice, patch.points[ctx.rank], attributes);
      if (!is_diceable(attributes)) spawn_patch(ctx, ctx.scratch.split, patch.points[ctx.rank], attributes);
    }
  };

  // Makes one patch of a shape.
  template <Shape S>
  struct Model {
    static constexpr unsigned threads = 16;
    using Scratch = Bound;
    S shape;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t patch_index) const {
      spawn_patch(ctx, ctx.scratch, shape.get_control_point(patch_index, ctx.rank), shape.get_attributes(patch_index));
    }
  };

  struct Branch {
    BranchSegment segment;

    EVENER_DEVICE void run(auto& ctx) const {
      segment.expand_segment([&](const BranchSegment& next) { ctx.spawn(Branch{next}); },
                             [&]<Shape S>(const S& shape) { ctx.spawn_each(S::patch_count + 0, Model<S>{shape}); });
    }
  };

  // Task-collective. Each of 16 threads writes one control point into `next`, and together they spawn it.
  EVENER_INLINE static void spawn_patch(auto& ctx, auto& next, Vector point, const PatchAttributes& attributes) {
    next.patch.points[ctx.rank] = point;
    if (ctx.rank == 0) next.patch.attributes = attributes;
    ctx.spawn_together(next);
  }

  using ModelProcedures = evener::Procedures<Model<Field>, Model<Limb>, Model<Blossom>, Model<Mound>>;
  using DraftProcedures = std::conditional_t<Progressive, Sample, evener::Procedures<>>;
  using Procedures = evener::Procedures<Branch, ModelProcedures, Bound, Split, Dice, DraftProcedures>;
};

}  // namespace reyes
