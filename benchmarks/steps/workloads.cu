#include "measure.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

struct StepsByJoins : StepRows {
  struct Item {
    using Returns = void;
    unsigned step;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      ctx.program.update_item(step, static_cast<unsigned>(index));
    }
  };

  struct NextStep {
    using Joins = void;
    unsigned step;

    EVENER_DEVICE void run(auto& ctx) const {
      if (step < step_count) ctx.join_each(NextStep{step + 1}, ctx.program.item_count, Item{step});
    }
  };

  struct FirstStep {
    EVENER_DEVICE void run(auto& ctx) const { NextStep{0}.run(ctx); }
  };

  using Procedures = evener::Procedures<FirstStep, NextStep, Item>;
};

struct StepsByPhases : StepRows {
  struct Item {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      ctx.program.update_item(ctx.phase(), static_cast<unsigned>(index));
    }
  };

  EVENER_DEVICE void between_phases(auto& ctx) const {
    if (ctx.phase() + 1 < step_count) ctx.spawn_each(item_count, Item{});
  }

  using Procedures = evener::Procedures<Item>;
};

[[maybe_unused]] const bool is_steps_benchmark_registered =
    register_benchmark({.order = 95, .make_bench_workloads = make_steps_bench_workloads});

}  // namespace

std::uint64_t StepBuffers::check_and_reset() const {
  // An item is a linear function of its own index and of the mirrored one.
  unsigned constant = 1, own_factor = 0, mirror_factor = 0;
  for (unsigned step = 0; step < StepRows::step_count; ++step) {
    constant *= 3;
    mirror_factor = 3 * std::exchange(own_factor, 3 * mirror_factor + 1);
  }
  const std::vector<unsigned> items = even_.to_host();
  std::uint64_t correct_count = 0;
  for (unsigned i = 0; i < items.size(); ++i)
    correct_count += items[i] == constant + own_factor * i + mirror_factor * (get_rows().item_count - 1 - i) ? 1 : 0;
  evener::simt::copy(even_.data(), make_initial_row(items.size()).data(), items.size() * sizeof(unsigned));
  return correct_count;
}

Workload make_steps_workload(unsigned log2_item_count, StepOrdering ordering) {
  const unsigned item_count = 1U << log2_item_count;
  const auto run = [=](const apps::Settings& settings) {
    const StepBuffers buffers(item_count);
    const auto check = [&](const auto& outcome) {
      return evener::Outcome<std::uint64_t>{buffers.check_and_reset(), outcome.report};
    };
    if (ordering == StepOrdering::joins) {
      return apps::measure_program<StepsByJoins>(
          settings, [&](auto& runtime) { return check(runtime.run({buffers.get_rows()}, StepsByJoins::FirstStep{})); });
    }
    return apps::measure_program<StepsByPhases>(settings, [&](auto& runtime) {
      return check(runtime.run_each({buffers.get_rows()}, item_count, StepsByPhases::Item{}));
    });
  };
  return {"steps of 2^" + std::to_string(log2_item_count) + (ordering == StepOrdering::joins ? ", joins" : ", phases"),
          item_count, run};
}

}  // namespace bench
