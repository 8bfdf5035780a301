// Random programs that mix joins, dependencies, phases, priorities, costs, a best value and stopping.
#pragma once

#include <evener/stl.hpp>

#include "random_trial.hpp"

namespace stress {

struct TaskKind {
  unsigned threads;
  int priority;
  bool has_cost;
};

// How a task with a nonzero remaining depth produces its result, and what side effect it has.
enum class ResultMode : std::uint8_t { forward, subtree, reduce, fork };
enum class SideEffect : std::uint8_t { detach, defer, gather, none };

struct TaskBehavior {
  ResultMode result_mode;
  SideEffect side_effect;
  unsigned length;  // the size of its index range, subtree or gather

  EVENER_HOST_DEVICE TaskBehavior(const SpawnRules& rules, TaskSeed task_seed)
      : result_mode(static_cast<ResultMode>(evener::stl::min(rules.get_random(task_seed, 100) % 6, 3U))),
        side_effect(static_cast<SideEffect>(evener::stl::min(rules.get_random(task_seed, 101) % 6, 3U))),
        length(rules.get_random(task_seed, 102) %
               (rules.get_random(task_seed, 103) % 8 == 0 ? rules.max_range_length : 6)) {}
};

inline constexpr unsigned side_effect_child_index = 50, root_spawning_phase_count = 2, max_phases = 32;

// Makes a sum depend on the order of its terms.
EVENER_HOST_DEVICE constexpr std::uint64_t weight_by_position(std::uint64_t value, unsigned position) {
  return value * (2 * position + 1);
}

// There are SpawnRules::choice_count kinds of task, and a continuation of each kind.
template <const auto& Kinds, bool Oldest>
struct MixingProgram {
  static constexpr bool oldest_first = Oldest;

  SpawnRules rules;
  TaskSeed stop_seed;
  evener::DependenciesRef dependencies;
  unsigned* used_cell_count;  // allocates cells, and the dependency counters with the same indices
  std::uint64_t* cells;
  std::uint64_t* cumulative_results;

  struct Leaf {
    using Returns = std::uint64_t;
    TaskSeed parent_seed;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      ctx.give(SpawnRules::compute_hash(parent_seed, ctx.phase(), index));
    }
  };

  template <unsigned I>
  struct Merge {
    static constexpr unsigned threads = Kinds[I].threads;
    static constexpr int priority = Kinds[(I + 1) % SpawnRules::choice_count].priority;
    using Joins = std::uint64_t;
    using Returns = std::uint64_t;
    TaskSeed task_seed;

    EVENER_DEVICE void run(auto& ctx) const {
      std::uint64_t sum = 0;
      for (unsigned i = ctx.rank; i < ctx.results().size(); i += threads)
        sum += weight_by_position(ctx.results()[i], i);
      sum = ctx.reduce(sum);
      if (ctx.rank == task_seed % threads) ctx.give(splitmix64(sum + task_seed));
    }
  };

  // A sum for which the runtime knows no atomic instruction.
  struct CustomSum : evener::Sum<std::uint64_t> {};

  struct Total {
    using Joins = evener::Reduction<CustomSum>;
    using Returns = std::uint64_t;

    EVENER_DEVICE void run(auto& ctx) const { ctx.give(splitmix64(ctx.reduced())); }
  };

  // A range of cells, which tasks write with non-atomic stores.
  struct CellRange {
    unsigned first, length;
    TaskSeed task_seed;

    [[nodiscard]] EVENER_DEVICE std::uint64_t sum_cells(const MixingProgram& program) const {
      std::uint64_t total = 0;
      for (unsigned i = 0; i < length; ++i) total += program.cells[first + i];
      return total;
    }

    EVENER_DEVICE void fill_cell(auto& ctx, std::uint64_t i) const {
      ctx.program.cells[first + i] = SpawnRules::compute_hash(task_seed, ctx.phase(), i);
    }
  };

  // Writes one cell, and passes its join slot on to its two children in an implicit binary tree over the cells.
  struct Subtree {
    static constexpr unsigned threads = Kinds[1].threads;
    using Returns = void;
    CellRange cell_range;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      if (index >= cell_range.length) return;
      if (ctx.rank == index % threads) cell_range.fill_cell(ctx, index);
      for (std::uint64_t child = 2 * index + 1; child <= 2 * index + 2; ++child) {
        if (ctx.rank == splitmix64(child) % threads) ctx.in_join().spawn_at(child, *this);
      }
    }
  };

  struct SumCells {
    using Joins = void;
    using Returns = std::uint64_t;
    CellRange cell_range;

    EVENER_DEVICE void run(auto& ctx) const { ctx.give(cell_range.sum_cells(ctx.program)); }
  };

  struct Gather {
    CellRange cell_range;

    EVENER_DEVICE void run(auto& ctx) const { ctx.result.add(cell_range.sum_cells(ctx.program)); }
  };

  // The task with index `length` declares the number of signals, which can happen before or after the others signal.
  struct Signal {
    CellRange cell_range;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      if (index == cell_range.length) return ctx.expect(cell_range.first, cell_range.length, Gather{cell_range});
      cell_range.fill_cell(ctx, index);
      ctx.signal(cell_range.first, Gather{cell_range});
    }
  };

  struct TaskWithoutCost {
    TaskSeed task_seed;
  };

  struct TaskWithCost : TaskWithoutCost {
    [[nodiscard]] EVENER_DEVICE float cost() const { return static_cast<float>(this->task_seed >> 24) - 100; }
  };

  template <unsigned I>
  struct Task : std::conditional_t<Kinds[I].has_cost, TaskWithCost, TaskWithoutCost> {
    static constexpr unsigned threads = Kinds[I].threads;
    static constexpr int priority = Kinds[I].priority;
    using Returns = std::uint64_t;

    EVENER_DEVICE void run(auto& ctx) const {
      const TaskSeed seed = this->task_seed;
      const SpawnRules& rules = ctx.program.rules;
      if (ctx.rank == 0) ctx.best().offer(rules.get_random(seed, 104), seed);
      if (seed == ctx.program.stop_seed) ctx.stop();
      if (get_remaining_depth(seed) != 0 && TaskBehavior(rules, seed).result_mode == ResultMode::reduce) {
        reduce_together(ctx, rules, seed);
      } else if (ctx.rank == seed / 16 % threads) {
        produce_result(ctx, rules, seed);
      }
      if (ctx.rank == seed / 256 % threads && get_remaining_depth(seed) != 0) run_side_effect(ctx, rules, seed);
    }

    EVENER_DEVICE static void reduce_together(auto& ctx, const SpawnRules& rules, TaskSeed task_seed) {
      auto join = ctx.open_join_together(Total{}, 0);
      for (unsigned i = threads - 1 - ctx.rank; i < rules.get_child_count(task_seed); i += threads)
        spawn_task(join, rules.get_child_seed(task_seed, i));
      if (ctx.rank == task_seed / 16 % threads) join.spawn_each(TaskBehavior(rules, task_seed).length, Leaf{task_seed});
    }

    EVENER_DEVICE static void produce_result(auto& ctx, const SpawnRules& rules, TaskSeed task_seed) {
      const TaskBehavior behavior(rules, task_seed);
      if (get_remaining_depth(task_seed) == 0) return ctx.give(SpawnRules::compute_hash(task_seed, ctx.phase(), 0));
      if (behavior.result_mode == ResultMode::forward)
        return spawn_task(ctx.in_join(), rules.get_child_seed(task_seed, 0));
      if (behavior.result_mode == ResultMode::subtree) {
        const CellRange cell_range = ctx.program.allocate_cells(behavior.length, task_seed);
        return ctx.join_each(SumCells{cell_range}, 1, Subtree{cell_range});
      }
      auto join = ctx.open_join(Merge<(I + 1) % SpawnRules::choice_count>{task_seed},
                                rules.get_child_count(task_seed) + behavior.length + task_seed / 16 % 2);
      for (unsigned i = 0; i < rules.get_child_count(task_seed); ++i)
        spawn_task(join, rules.get_child_seed(task_seed, i));
      join.spawn_each(behavior.length, Leaf{task_seed});
    }

    EVENER_DEVICE static void run_side_effect(auto& ctx, const SpawnRules& rules, TaskSeed task_seed) {
      const TaskBehavior behavior(rules, task_seed);
      if (behavior.side_effect == SideEffect::detach)
        spawn_task(ctx, rules.get_child_seed(task_seed, side_effect_child_index));
      if (behavior.side_effect == SideEffect::defer) {
        spawn_task(ctx.next_phase(), rules.get_child_seed(task_seed, side_effect_child_index));
        ctx.next_phase().spawn_each(behavior.length, Leaf{task_seed});
      }
      if (behavior.side_effect == SideEffect::gather)
        ctx.spawn_each(behavior.length + 1, Signal{ctx.program.allocate_cells(behavior.length, task_seed)});
    }
  };

  template <unsigned I>
  EVENER_HOST_DEVICE static Task<I> make_task(TaskSeed task_seed) {
    Task<I> task{};
    task.task_seed = task_seed;
    return task;
  }

  EVENER_DEVICE static void spawn_task(auto&& spawner, TaskSeed task_seed) {
    if (SpawnRules::get_choice(task_seed) == 0) spawner.spawn(make_task<0>(task_seed));
    if (SpawnRules::get_choice(task_seed) == 1) spawner.spawn(make_task<1>(task_seed));
    if (SpawnRules::get_choice(task_seed) == 2) spawner.spawn(make_task<2>(task_seed));
  }

  [[nodiscard]] EVENER_DEVICE CellRange allocate_cells(unsigned length, TaskSeed task_seed) const {
    return {evener::AtomicRef(*used_cell_count).fetch_add(length + 1), length, task_seed};
  }

  // The root task that it spawns depends on the cumulative result.
  EVENER_DEVICE void between_phases(auto& ctx, std::uint64_t cumulative) const {
    cumulative_results[ctx.phase()] = cumulative;
    if (ctx.phase() < root_spawning_phase_count) spawn_task(ctx, get_next_root_seed(cumulative));
  }

  EVENER_HOST_DEVICE static TaskSeed get_next_root_seed(std::uint64_t cumulative) {
    return (static_cast<TaskSeed>(cumulative) & ~15U) | 3;
  }

  using Procedures = evener::Procedures<Task<0>, Task<1>, Task<2>, Merge<0>, Merge<1>, Merge<2>, Leaf, Subtree,
                                        SumCells, Total, Signal, Gather>;
  using Result = evener::Sum<std::uint64_t>;
  using Best = evener::Lowest<std::uint32_t, TaskSeed>;
};

// Sequential reference for MixingProgram.
class MixingReference {
 public:
  std::uint64_t task_count = 0;  // counts only Task<0>, Task<1> and Task<2>
  std::size_t cell_count = 1;
  std::uint32_t best_score = ~0U;
  TaskSeed last_seed = 0;
  std::vector<std::uint64_t> result_by_phase;

  explicit MixingReference(const SpawnRules& rules) : rules_(rules) {}

  void run_root(TaskSeed task_seed, unsigned phase) { add(phase, run(task_seed, phase)); }

 private:
  void add(unsigned phase, std::uint64_t value) {
    result_by_phase.resize(std::max<std::size_t>(result_by_phase.size(), phase + 1));
    result_by_phase[phase] += value;
  }

  static std::uint64_t sum_cell_hashes(TaskSeed task_seed, unsigned phase, unsigned length) {
    std::uint64_t sum = 0;
    for (unsigned i = 0; i < length; ++i) sum += SpawnRules::compute_hash(task_seed, phase, i);
    return sum;
  }

  std::uint64_t run(TaskSeed task_seed, unsigned phase) {
    ++task_count;
    last_seed = task_seed;
    best_score = std::min(best_score, rules_.get_random(task_seed, 104));
    if (get_remaining_depth(task_seed) == 0) return SpawnRules::compute_hash(task_seed, phase, 0);
    const TaskBehavior behavior(rules_, task_seed);
    cell_count += 2 * (behavior.length + std::size_t{1});
    if (behavior.side_effect == SideEffect::detach)
      run_root(rules_.get_child_seed(task_seed, side_effect_child_index), phase);
    if (behavior.side_effect == SideEffect::defer) {
      run_root(rules_.get_child_seed(task_seed, side_effect_child_index), phase + 1);
      add(phase + 1, sum_cell_hashes(task_seed, phase + 1, behavior.length));
    }
    if (behavior.side_effect == SideEffect::gather) add(phase, sum_cell_hashes(task_seed, phase, behavior.length));
    if (behavior.result_mode == ResultMode::forward) return run(rules_.get_child_seed(task_seed, 0), phase);
    if (behavior.result_mode == ResultMode::subtree) return sum_cell_hashes(task_seed, phase, behavior.length);
    const unsigned children = rules_.get_child_count(task_seed);
    std::uint64_t sum = 0;
    if (behavior.result_mode == ResultMode::reduce) {
      for (unsigned i = 0; i < children; ++i) sum += run(rules_.get_child_seed(task_seed, i), phase);
      return splitmix64(sum + sum_cell_hashes(task_seed, phase, behavior.length));
    }
    for (unsigned i = 0; i < children; ++i)
      sum += weight_by_position(run(rules_.get_child_seed(task_seed, i), phase), i);
    for (unsigned i = 0; i < behavior.length; ++i)
      sum += weight_by_position(SpawnRules::compute_hash(task_seed, phase, i), children + i);
    return splitmix64(sum + task_seed);
  }

  SpawnRules rules_;
};

// Runs from root tasks of kind `I`. If `should_stop` is set, one task stops the run.
template <unsigned I, class Program>
void check_mixing(auto& trial, const TrialConfig& config, bool should_stop) {
  const SpawnRules rules = trial.generate_rules();
  MixingReference reference(rules);
  std::vector<typename Program::template Task<I>> roots;
  while (reference.task_count < config.task_count) {
    roots.push_back(Program::template make_task<I>(trial.generate_task_seed()));
    reference.run_root(roots.back().task_seed, 0);
  }
  const TaskSeed stop_seed = should_stop ? reference.last_seed : 15;  // no task has a remaining depth of 15
  std::vector<std::uint64_t> cumulative;
  for (unsigned phase = 0; phase < reference.result_by_phase.size(); ++phase) {
    cumulative.push_back((phase == 0 ? 0 : cumulative.back()) + reference.result_by_phase[phase]);
    if (phase < root_spawning_phase_count)
      reference.run_root(Program::get_next_root_seed(cumulative.back()), phase + 1);
  }

  const evener::Dependencies dependencies(reference.cell_count);
  const evener::Buffer<unsigned> used_cell_count(1);
  const evener::Buffer<std::uint64_t> cells(reference.cell_count), recorded_results(max_phases);
  const Program program{
      rules, stop_seed, dependencies.ref(), used_cell_count.data(), cells.data(), recorded_results.data()};
  trial.start_and_cancel(program, roots);
  const evener::Layout& layout = trial.layout();
  for (unsigned repetition = 0; repetition < config.repeat_count; ++repetition) {
    used_cell_count.zero();
    cells.zero();
    recorded_results.zero();
    const auto outcome = trial.run(program, roots);
    if (!outcome) return;
    check_equal("report.stopped", outcome->report.stopped, should_stop ? 1 : 0, layout);
    if (should_stop) continue;
    const auto& entries = outcome->report.entries;
    check_equal("the number of tasks", entries[0].tasks + entries[1].tasks + entries[2].tasks, reference.task_count,
                layout);
    check_equal("the result", outcome->result, cumulative.back(), layout);
    check_equal("the number of phases", outcome->report.phases, cumulative.size(), layout);
    for (std::size_t phase = 0; const std::uint64_t recorded : recorded_results.to_host(cumulative.size()))
      check_equal("the result passed to between_phases", recorded, cumulative[phase++], layout);
    const auto [score, witness] = outcome->best.value_or(evener::Incumbent<std::uint32_t, TaskSeed>{});
    check_equal("the best score", score, reference.best_score, layout);
    check_equal("the score of the best witness", rules.get_random(witness, 104), reference.best_score, layout);
  }
}

// The second check stops its run, and the third verifies that the runtime is still usable.
template <const auto& Kinds, bool Oldest, class Runner = RandomTrial<MixingProgram<Kinds, Oldest>>>
TrialCounts run_mixing_trial(unsigned seed, const TrialConfig& config) {
  using Program = MixingProgram<Kinds, Oldest>;
  Runner trial(seed, std::ranges::max(Kinds, {}, &TaskKind::threads).threads);
  check_mixing<0, Program>(trial, config, false);
  check_mixing<1, Program>(trial, config, true);
  check_mixing<2, Program>(trial, config, false);
  return trial.get_counts();
}

}  // namespace stress
