// Complete runs of small programs. Their tasks are one warp wide, so that a few are enough to trigger load balancing.
// Each task writes non-atomic memory that a later task reads, so any transfer without the required ordering is a data
// race.
#include <evener/algorithms.hpp>

#include "model/checker.hpp"
#include "scenarios.hpp"

namespace {

using evener::Buffer;

template <class ProgramT>
evener::Runtime<ProgramT> make_runtime(std::uint64_t seed, unsigned warps) {
  const bool pauses = seed % 5 == 0;
  return evener::Runtime<ProgramT>(
      {.pool_bytes = 64 << 10,
       .segment_bytes = 1024,
       .blocks = model::max_thread_count / warps,
       .warps_per_block = warps,
       .default_stack = evener::StackSize::items(2 + seed / 3 % 2 * 6),
       .schedule_seed = seed,
       .slice = pauses ? std::optional(std::chrono::microseconds(1 + seed / 5 % 8 * 4)) : std::nullopt});
}

// Four blocks of one warp, two of two, or one of four.
unsigned choose_warps_per_block(std::uint64_t seed) { return 1U << seed % 3; }

std::string check_result(bool is_correct) { return is_correct ? "" : "a wrong result"; }

// Each node of a tree reads its parent's depth. With `Wide`, some leaves run on a group of two warps.
template <bool Wide>
struct TreeProgram {
  static constexpr unsigned leaf_count = Wide ? 16 : 32;
  unsigned* depths;

  struct Leaf {
    static constexpr int threads = Wide ? 64 : 32;
    using Scratch = unsigned;
    unsigned parent;

    void run(auto& ctx) const {
      if (ctx.rank == 0) ctx.scratch = ctx.program.depths[parent];
      ctx.sync();
      if (ctx.rank == threads - 1) ctx.result.add(ctx.scratch + 1);
    }
  };

  struct Node {
    static constexpr int threads = 32;
    unsigned node_index;

    void run(auto& ctx) const {
      if (ctx.rank == 0) ctx.program.depths[node_index] = ctx.program.depths[node_index / 2] + 1;
      if (ctx.rank >= 2) return;
      if (2 * node_index < leaf_count) return ctx.spawn(Node{2 * node_index + ctx.rank});
      if (node_index % 4 == 0) return ctx.spawn(Leaf{node_index});
      ctx.result.add(std::bit_width(leaf_count));
    }
  };

  using Procedures = evener::Procedures<Node, Leaf>;
  using Result = evener::Sum<unsigned>;
};

template <bool Wide>
std::string run_tree(std::uint64_t seed) {
  using ProgramT = TreeProgram<Wide>;
  const Buffer<unsigned> depths(ProgramT::leaf_count);
  auto runtime = make_runtime<ProgramT>(seed, Wide ? 2U << seed % 2 : choose_warps_per_block(seed));
  return check_result(runtime.run({depths.data()}, typename ProgramT::Node{1}).result ==
                      ProgramT::leaf_count * std::bit_width(ProgramT::leaf_count));
}

// In each phase a cell becomes a sum of cells from the previous phase, and between_phases() increments one of them.
struct PhaseProgram {
  static constexpr unsigned width = 6, phase_count = 4;
  std::array<unsigned, width>* rows;

  struct Cell {
    static constexpr int threads = 32;
    unsigned phase;

    void run(auto& ctx, std::uint64_t i) const {
      if (ctx.rank != 0) return;
      const auto& previous_row = ctx.program.rows[phase];
      ctx.program.rows[phase + 1][i] = previous_row[i] + previous_row[(i + 1) % width] + previous_row[0];
      if (phase + 1 == phase_count) return ctx.result.add(ctx.program.rows[phase_count][i]);
      ctx.next_phase().spawn(CellTask{phase + 1, static_cast<unsigned>(i)});
    }
  };

  struct CellTask {
    static constexpr int threads = 32;
    unsigned phase, index;

    void run(auto& ctx) const { Cell{phase}.run(ctx, index); }
  };

  void between_phases(auto& ctx) const { ++rows[std::min(ctx.phase() + 1, phase_count + 0)][0]; }

  using Procedures = evener::Procedures<Cell, CellTask>;
  using Result = evener::Sum<unsigned>;
};

std::string run_phases(std::uint64_t seed) {
  const Buffer<std::array<unsigned, PhaseProgram::width>> rows(PhaseProgram::phase_count + 1);
  const unsigned sum = make_runtime<PhaseProgram>(seed, choose_warps_per_block(seed))
                           .run_each({rows.data()}, PhaseProgram::width, PhaseProgram::Cell{0})
                           .result;
  unsigned expected = 0;
  std::array<unsigned, PhaseProgram::width> row{};
  for (unsigned phase = 0; phase < PhaseProgram::phase_count; ++phase, ++row[0]) {
    const auto previous_row = row;
    expected = 0;
    for (unsigned i = 0; i < PhaseProgram::width; ++i)
      expected += row.at(i) = previous_row.at(i) + previous_row.at((i + 1) % PhaseProgram::width) + previous_row[0];
  }
  return check_result(sum == expected);
}

// Counts the leaves of a tree, through joins.
struct JoinProgram {
  struct Add {
    using Joins = unsigned;
    using Returns = unsigned;

    void run(auto& ctx) const { ctx.give(ctx.results()[0] + ctx.results()[1]); }
  };

  struct Split {
    static constexpr int threads = 32;
    using Returns = unsigned;
    unsigned depth;

    void run(auto& ctx) const {
      if (ctx.rank != 0) return;
      if (depth == 0) return ctx.give(1U);
      ctx.join(Add{}, Split{depth - 1}, Split{depth - 1});
    }
  };

  // A sum for which the runtime knows no atomic instruction.
  struct CustomSum : evener::Sum<unsigned> {};

  struct Total {
    using Joins = evener::Reduction<CustomSum>;

    void run(auto& ctx) const { ctx.result.add(ctx.reduced()); }
  };

  struct ReduceTogether {
    static constexpr int threads = 8;

    void run(auto& ctx) const { ctx.open_join_together(Total{}, 0).spawn(Split{ctx.rank % 2}); }
  };

  using Procedures = evener::Procedures<Split, Add, Total, ReduceTogether>;
  using Result = evener::Sum<unsigned>;
};

std::string run_joins(std::uint64_t seed) {
  return check_result(
      make_runtime<JoinProgram>(seed, choose_warps_per_block(seed)).run({}, JoinProgram::Split{3}).result == 8);
}

std::string run_reduction(std::uint64_t seed) {
  return check_result(
      make_runtime<JoinProgram>(seed, choose_warps_per_block(seed)).run({}, JoinProgram::ReduceTogether{}).result ==
      12);
}

// Two ranges in turn are broadcast, and their tasks read what the previous step has written. An unrelated range runs
// beside them, and a last one is long enough for a tail. Some tasks keep their warps busy while chunks open and close.
struct BroadcastProgram {
  static constexpr unsigned width = 34, step_count = 2, long_width = 68;
  std::array<unsigned, width>* rows;

  struct Cell {
    static constexpr int threads = 32;
    using Returns = void;
    unsigned step;

    void run(auto& ctx, std::uint64_t i) const {
      if (ctx.rank == 0) ctx.program.rows[step + 1][i] = ctx.program.rows[step][width - 1 - i] + 1;
    }
  };

  struct NextStep {
    using Joins = void;
    unsigned step;

    void run(auto& ctx) const {
      if (step < step_count) return ctx.join_each(NextStep{step + 1}, width, Cell{step});
      for (const unsigned cell : ctx.program.rows[step]) ctx.result.add(cell);
      ctx.spawn(Delay{2});
      ctx.spawn_each(long_width, Count{});
    }
  };

  struct Count {
    static constexpr int threads = 32;

    void run(auto& ctx, std::uint64_t i) const {
      if (ctx.rank != 0) return;
      ctx.result.add(1);
      if (i % 8 == 7) ctx.spawn(Delay{2});
    }
  };

  struct Delay {
    unsigned remaining;

    void run(auto& ctx) const {
      if (remaining != 0) ctx.spawn(Delay{remaining - 1});
    }
  };

  struct Start {
    static constexpr unsigned max_delay = 12;
    unsigned delay = max_delay;

    void run(auto& ctx) const {
      if (delay == max_delay) ctx.join_each(NextStep{1}, width, Cell{0});
      if (delay == 0) return ctx.spawn_each(width, Count{});
      ctx.spawn(Start{delay - 1});
    }
  };

  using Procedures = evener::Procedures<Start, NextStep, Cell, Count, Delay>;
  using Result = evener::Sum<unsigned>;
};

std::string run_broadcasts(std::uint64_t seed) {
  using ProgramT = BroadcastProgram;
  const Buffer<std::array<unsigned, ProgramT::width>> rows(ProgramT::step_count + 1);
  return check_result(
      make_runtime<ProgramT>(seed, choose_warps_per_block(seed)).run({rows.data()}, ProgramT::Start{}).result ==
      ProgramT::width * (ProgramT::step_count + 1) + ProgramT::long_width);
}

// One task waits for signals from several tasks, one of which declares the number of signals.
struct DependencyProgram {
  static constexpr unsigned part_count = 4;
  evener::DependenciesRef dependencies;
  unsigned* values;

  struct Total {
    void run(auto& ctx) const {
      for (unsigned i = 0; i < part_count; ++i) ctx.result.add(ctx.program.values[i]);
    }
  };

  struct Part {
    static constexpr int threads = 32;

    void run(auto& ctx, std::uint64_t i) const {
      if (ctx.rank != 0) return;
      ctx.program.values[i] = 1;
      if (i == 0) return ctx.expect(0, part_count - 1, Total{});
      ctx.signal(0, Total{});
    }
  };

  // The same parts as an ordered range, in which each adds 1 to the previous one's value.
  struct OrderedPart {
    static constexpr int threads = 32;
    using Publishes = std::uint64_t;

    void run(auto& ctx, std::uint64_t i) const {
      if (ctx.rank != 0) return;
      const std::uint64_t previous = i == 0 ? 0 : ctx.wait_for(i - 1);
      ctx.program.values[i] = i == 0 ? 1 : ctx.program.values[i - 1] + 1;
      ctx.publish(previous + 1);
      if (i == part_count - 1) ctx.result.add(ctx.program.values[i] + static_cast<unsigned>(previous));
    }
  };

  using Procedures = evener::Procedures<Part, Total, evener::Ordered<OrderedPart>::Procedures>;
  using Result = evener::Sum<unsigned>;
};

std::string run_dependencies(std::uint64_t seed) {
  const evener::Dependencies dependencies(1);
  const Buffer<unsigned> values(DependencyProgram::part_count);
  auto runtime = make_runtime<DependencyProgram>(seed, choose_warps_per_block(seed));
  return check_result(
      runtime.run_each({dependencies.ref(), values.data()}, DependencyProgram::part_count, DependencyProgram::Part{})
          .result == DependencyProgram::part_count);
}

std::string run_ordered_range(std::uint64_t seed) {
  using ProgramT = DependencyProgram;
  const evener::OrderedRange<std::uint64_t> range(ProgramT::part_count);
  const Buffer<unsigned> values(ProgramT::part_count);
  auto runtime = make_runtime<ProgramT>(seed, choose_warps_per_block(seed));
  return check_result(runtime.run({{}, values.data()}, evener::Ordered(range.ref(), ProgramT::OrderedPart{})).result ==
                      2 * ProgramT::part_count - 1);
}

// Tasks allocate and free the same memory repeatedly: either small blocks within a page, or whole pages.
struct HeapProgram {
  evener::HeapRef heap;
  unsigned bytes;

  struct AllocateAndFree {
    static constexpr int threads = 32;

    void run(auto& ctx, std::uint64_t) const {
      for (unsigned iteration = 0; ctx.rank == 0 && iteration < 8; ++iteration) {
        auto* word = static_cast<unsigned*>(ctx.allocate(ctx.program.heap, ctx.program.bytes));
        if (word == nullptr) return;
        *word = 1;
        ctx.result.add(*word);
        ctx.free(ctx.program.heap, word);
      }
    }
  };

  using Procedures = evener::Procedures<AllocateAndFree>;
  using Result = evener::Sum<unsigned>;
};

std::string run_heap(std::uint64_t seed) {
  const evener::Heap heap(256 << 10);
  return check_result(make_runtime<HeapProgram>(seed, 1)
                          .run_each({heap.ref(), seed % 2 == 0 ? 64U : 36'000U}, 4, HeapProgram::AllocateAndFree{})
                          .result == 32);
}

// Tasks with a cost run in rounds, until one stops the run.
struct CostProgram {
  struct Step {
    static constexpr int threads = 32;
    unsigned steps;

    [[nodiscard]] unsigned cost() const { return steps; }

    void run(auto& ctx) const {
      if (ctx.rank < 2 && steps < 4) ctx.spawn(Step{steps + 1});
      if (ctx.rank == 0 && steps == 4) ctx.stop();
    }
  };

  using Procedures = evener::Procedures<Step>;
};

std::string run_cost_rounds(std::uint64_t seed) {
  return check_result(
      make_runtime<CostProgram>(seed, choose_warps_per_block(seed)).run({}, CostProgram::Step{0}).report.stopped);
}

}  // namespace

std::vector<model::Scenario> model::get_runtime_scenarios() {
  return {{"task transfer and termination", 200, run_tree<false>},
          {"warp groups", 300, run_tree<true>},
          {"phases", 100, run_phases},
          {"joins", 50, run_joins},
          {"a reduction, opened together", 30, run_reduction},
          {"broadcast ranges", 30, run_broadcasts},
          {"dependencies", 50, run_dependencies},
          {"an ordered range", 30, run_ordered_range},
          {"heap", 300, run_heap},
          {"costs and stopping", 100, run_cost_rounds}};
}
