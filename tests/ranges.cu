// Ranges that are long enough to be broadcast, and to run without being stored.
#include "support.hpp"

namespace test {
namespace {

// In each step, cell i becomes 3 times the mirrored cell of the previous step, plus i.
struct StepProgram {
  static constexpr bool phases = true;
  unsigned* cells;  // two rows
  unsigned cell_count, step_count;

  EVENER_DEVICE void update_cell(unsigned step, std::uint64_t index) const {
    cells[(step + 1) % 2 * cell_count + index] =
        3 * cells[step % 2 * cell_count + cell_count - 1 - index] + static_cast<unsigned>(index);
  }

  struct UpdateLater {
    using Returns = void;
    unsigned step;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const { ctx.program.update_cell(step, index); }
  };

  // Some tasks pass their place in the join to one successor, and some to two.
  template <int Threads>
  struct Update {
    [[maybe_unused]] static constexpr int threads = Threads;
    using Returns = void;
    unsigned step;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      if (ctx.rank != 0) return;
      if (index % 7 > 1) return ctx.program.update_cell(step, index);
      ctx.in_join().spawn_at(index, UpdateLater{step});
      if (index % 7 == 1) ctx.in_join().spawn_each(1, Count{});
    }
  };

  struct Count {
    using Returns = void;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t) const { ctx.result.add(1); }
  };

  // The steps use each width in turn.
  struct NextStep {
    using Joins = void;
    unsigned step;

    EVENER_DEVICE void run(auto& ctx) const {
      if (step == ctx.program.step_count) return;
      if (step % 3 == 0) ctx.join_each(NextStep{step + 1}, ctx.program.cell_count, Update<1>{step});
      if (step % 3 == 1) ctx.join_each(NextStep{step + 1}, ctx.program.cell_count, Update<5>{step});
      if (step % 3 == 2) ctx.join_each(NextStep{step + 1}, ctx.program.cell_count, Update<64>{step});
    }
  };

  struct StartJoins {
    EVENER_DEVICE void run(auto& ctx) const { ctx.join_each(NextStep{0}, 0, Count{}); }
  };

  struct StartPhase {
    EVENER_DEVICE void run(auto& ctx) const {
      if (ctx.phase() == ctx.program.step_count) return;
      ctx.spawn_each(ctx.program.cell_count, UpdateLater{ctx.phase()});
      ctx.next_phase().spawn(StartPhase{});
    }
  };

  struct OpenRange {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t) const { ctx.spawn_each(ctx.program.cell_count, Count{}); }
  };

  // Each task starts a chain of up to 7 more.
  struct Countdown {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      ctx.result.add(index);
      if (index % 8 != 0) ctx.spawn(Link{static_cast<unsigned>(index % 8)});
    }
  };

  struct Link {
    unsigned remaining_count;

    EVENER_DEVICE void run(auto& ctx) const {
      if (remaining_count > 1) ctx.spawn(Link{remaining_count - 1});
    }
  };

  struct StopAtFirst {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t) const { ctx.stop(); }
  };

  struct StartAndStop {
    EVENER_DEVICE void run(auto& ctx) const { ctx.spawn_each(std::uint64_t{1} << 40, StopAtFirst{}); }
  };

  using Procedures = evener::Procedures<StartJoins, NextStep, Update<1>, Update<5>, Update<64>, UpdateLater, Count,
                                        StartPhase, OpenRange, Countdown, Link, StopAtFirst, StartAndStop>;
  using Result = evener::Sum<std::uint64_t>;
};

constexpr unsigned long_range_size = select_for_backend(1100U, 150'001U);

constexpr unsigned size_with_tail = select_for_backend(3100U, 2'500'001U);

template <class Start>
evener::Report check_steps(evener::Runtime<StepProgram>& runtime, unsigned cell_count, const Start& start) {
  constexpr unsigned step_count = 4;
  std::vector<unsigned> expected(cell_count, 1), next(cell_count);
  for (unsigned step = 0; step < step_count; ++step, expected.swap(next)) {
    for (unsigned i = 0; i < cell_count; ++i) next[i] = 3 * expected[cell_count - 1 - i] + i;
  }
  const evener::Buffer cells(std::vector<unsigned>(2 * std::size_t{cell_count}, 1));
  const evener::Report report = runtime.run({cells.data(), cell_count, step_count}, start).report;
  std::vector<unsigned> actual = cells.to_host();
  actual.resize(cell_count);
  CHECK(actual == expected);
  return report;
}

}  // namespace

TEST_CASE("Each step of a chain of ranges sees all writes of the previous one") {
  for_each_runtime<StepProgram>([](auto& runtime) {
    for (const unsigned cell_count : {40U, long_range_size}) {
      check_steps(runtime, cell_count, StepProgram::StartJoins{});
      check_steps(runtime, cell_count, StepProgram::StartPhase{});
    }
  });
}

TEST_CASE("A range with a tail runs each index once, in a join, in a phase and as the initial tasks") {
  const evener::Buffer<unsigned> device_count(std::vector<unsigned>{size_with_tail});
  for (const unsigned blocks : {1U, select_for_backend(3U, 132U)}) {
    evener::Runtime<StepProgram> runtime({.blocks = blocks, .schedule_seed = blocks});
    check_steps(runtime, blocks == 1 ? long_range_size : size_with_tail, StepProgram::StartJoins{});
    check_steps(runtime, size_with_tail, StepProgram::StartPhase{});
    for (const evener::Count count : {evener::Count(size_with_tail), evener::Count::at(device_count.data())})
      CHECK(runtime.run_each({}, count, StepProgram::Countdown{}).result == sum_below(size_with_tail));
  }
}

TEST_CASE("A warp claims from a tail before it runs a partial batch") {
  evener::Runtime<StepProgram> runtime({.blocks = 2, .warps_per_block = 2, .schedule_seed = 1, .stats = true});
  const auto profile = runtime.run_each({}, 6000, StepProgram::Countdown{}).report.profile;
  const auto links = std::ranges::find_if(
      profile->procedures, [](const evener::ProcedureStats& stats) { return stats.name.ends_with("Link"); });
  CHECK(links->batch_fill > 0.9);
}

TEST_CASE("A broadcast survives pauses") {
  const std::chrono::microseconds slice(GENERATE(3, 40));
  evener::Runtime<StepProgram> runtime({.blocks = select_for_backend(4U, 300U), .schedule_seed = 4, .slice = slice});
  CHECK(check_steps(runtime, long_range_size, StepProgram::StartPhase{}).slices > 1);
  constexpr unsigned count = select_for_backend(4500U, 6'000'000U);
  CHECK(runtime.run_each({}, count, StepProgram::Countdown{}).result == sum_below(count));
}

TEST_CASE("Many tasks open long ranges at the same time") {
  for_each_runtime<StepProgram>([](auto& runtime) {
    constexpr unsigned range_count = select_for_backend(7U, 500U);
    CHECK(runtime.run_each({nullptr, long_range_size, 0}, range_count, StepProgram::OpenRange{}).result ==
          std::uint64_t{range_count} * long_range_size);
  });
}

TEST_CASE("A run that stops during a broadcast leaves the runtime usable") {
  for_each_runtime<StepProgram>([](auto& runtime) {
    CHECK(runtime.run({}, StepProgram::StartAndStop{}).report.stopped);
    check_steps(runtime, long_range_size, StepProgram::StartPhase{});
  });
}

TEST_CASE("Long ranges reach other blocks, and their tasks bypass the stacks") {
  evener::Runtime<StepProgram> runtime({.default_stack = StackSize::items(0), .schedule_seed = 1, .stats = true});
  const auto profile = check_steps(runtime, long_range_size, StepProgram::StartPhase{}).profile;
  CHECK(profile->procedures.front().far_hand_offs >= 3);
  const auto updates = std::ranges::find_if(
      profile->procedures, [](const evener::ProcedureStats& stats) { return stats.name.ends_with("UpdateLater"); });
  CHECK(updates->tasks == 4 * long_range_size);
  CHECK(updates->from_own_segments < 0.5);
}

}  // namespace test
