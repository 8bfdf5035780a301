// Shared by the random programs: the rules that generate child tasks, and the generator of runtime options.
#pragma once

#include <evener/evener.hpp>
#include <evener/procedures/splitmix64.hpp>
#include <evener/stl.hpp>
#include <random>
#include <sstream>

#include "select_for_backend.hpp"
#include "stress.hpp"

namespace stress {

using evener::Options;
using evener::splitmix64;
using evener::StackSize;

struct TrialConfig {
  std::uint64_t task_count;   // the approximate number of tasks in the sequential reference run
  unsigned repeat_count = 1;  // repetitions of each device run
  bool fills_grid = false;    // replicates the root tasks, if the expected result stays computable
};

// Determines a task's behaviour. The low 4 bits are the remaining recursion depth, and the other bits are random.
using TaskSeed = std::uint32_t;

EVENER_HOST_DEVICE constexpr unsigned get_remaining_depth(TaskSeed task_seed) { return task_seed & 15; }

// Defines what each task spawns, independently of scheduling.
struct SpawnRules {
  static constexpr unsigned choice_count = 3;  // the number of procedures that a task chooses from for each child

  std::uint32_t salt;
  unsigned max_children;
  unsigned max_range_length;

  [[nodiscard]] EVENER_HOST_DEVICE std::uint32_t get_random(TaskSeed task_seed, std::uint64_t stream) const {
    return static_cast<std::uint32_t>(splitmix64((std::uint64_t{salt} << 32 | task_seed) + (stream << 40)));
  }

  [[nodiscard]] EVENER_HOST_DEVICE unsigned get_child_count(TaskSeed task_seed) const {
    return get_remaining_depth(task_seed) == 0 ? 0 : get_random(task_seed, 0) % (max_children + 1);
  }

  [[nodiscard]] EVENER_HOST_DEVICE TaskSeed get_child_seed(TaskSeed task_seed, unsigned i) const {
    return (get_random(task_seed, 2 + i) & ~15U) | (get_remaining_depth(task_seed) - 1);
  }

  // One task in eight also spawns a range.
  [[nodiscard]] EVENER_HOST_DEVICE unsigned get_range_length(TaskSeed task_seed) const {
    return get_random(task_seed, 1) % 8 == 0 ? get_random(task_seed, 1) / 8 % max_range_length : 0;
  }

  EVENER_HOST_DEVICE static constexpr unsigned get_choice(TaskSeed child) { return (child >> 4) % choice_count; }

  // The three targets make every procedure reachable, with cycles of all lengths.
  EVENER_HOST_DEVICE static constexpr unsigned get_target_procedure(unsigned from, unsigned choice, unsigned count) {
    return evener::stl::array{from, from + 1, 5 * from + 3}[choice] % count;
  }

  EVENER_HOST_DEVICE static std::uint64_t compute_hash(TaskSeed task_seed, unsigned procedure, std::uint64_t rank) {
    return splitmix64(task_seed + (rank << 32) + (std::uint64_t{procedure} << 56));
  }
};

inline void check_equal(std::string_view description, std::uint64_t actual, std::uint64_t expected,
                        const evener::Layout& layout) {
  if (actual == expected) return;
  std::ostringstream message;
  message << description << " should be " << expected << ", but is " << actual << ", with " << layout.grid.blocks
          << " blocks of " << layout.grid.warps << " warps";
  throw evener::Error(message.str());
}

// Generates spawn rules and task seeds.
class TrialGenerator {
 public:
  explicit TrialGenerator(unsigned seed) : random_(seed) {}

  SpawnRules generate_rules() {
    return {.salt = get_random_below(~0U),
            .max_children = 2 + get_random_below(6),
            .max_range_length = 1 + get_random_below(300)};
  }

  TaskSeed generate_task_seed() {
    const TaskSeed random_part = get_random_below(~0U) & ~15U;
    return random_part | (1 + get_random_below(select_for_backend(4U, 7U)));
  }

  [[nodiscard]] TrialCounts get_counts() const { return counts_; }

 protected:
  unsigned get_random_below(unsigned bound) { return static_cast<unsigned>(random_() % bound); }

  void record_run(const evener::Report& report) {
    counts_ = {counts_.run_count + 1, counts_.task_count + report.tasks};
  }

 private:
  std::mt19937_64 random_;
  TrialCounts counts_;
};

// Also generates the runtime's options from `seed`.
template <evener::Program ProgramT>
class RandomTrial : public TrialGenerator {
 public:
  RandomTrial(unsigned seed, unsigned max_task_threads)
      : TrialGenerator(seed), runtime_(generate_options(seed, evener::get_warp_group_size(max_task_threads))) {}

  // Returns nullopt if the options have a deliberately tiny pool and the run exhausts it.
  template <class Tasks>
  std::optional<typename evener::Runtime<ProgramT>::Result> run(const ProgramT& program, const Tasks& roots) {
    try {
      auto outcome = is_interrupted_ ? run_with_interruptions(program, roots) : runtime_.run(program, roots);
      record_run(outcome.report);
      return outcome;
    } catch (const evener::PoolExhausted&) {
      if (!has_tiny_pool_) throw;
      return {};
    }
  }

  [[nodiscard]] const evener::Layout& layout() const { return runtime_.layout(); }

  // Starts a run, and cancels it after a random delay by destroying its handle.
  template <class Tasks>
  void start_and_cancel(const ProgramT& program, const Tasks& roots) {
    if (is_interrupted_) runtime_.start(program, roots).wait_for(generate_delay());
  }

 private:
  template <class... Members>
  static constexpr bool has_joins(evener::TypeList<Members...>) {
    return (... || evener::Continuation<Members>);
  }

  template <class... Members>
  static constexpr bool sizes_scratch_at_launch(evener::TypeList<Members...>) {
    return (... || requires(const ProgramT& program) { Members::scratch_size(program); });
  }

  std::chrono::microseconds generate_delay() {
    return std::chrono::microseconds(get_random_below(1U << get_random_below(select_for_backend(12U, 9U))));
  }

  // Pauses the run after random delays, through a budget or by calling pause().
  template <class Tasks>
  typename evener::Runtime<ProgramT>::Result run_with_interruptions(const ProgramT& program, const Tasks& roots) {
    auto run = runtime_.start(program, roots, generate_delay());
    for (unsigned pause_count = 0; run.wait() == evener::RunStatus::paused; ++pause_count) {
      if (pause_count >= select_for_backend(12U, 200U)) {
        run.resume();
      } else if (get_random_below(2) == 0) {
        run.resume(generate_delay());
      } else {
        run.resume();
        run.wait_for(generate_delay());
        run.pause();
      }
    }
    return run.result();
  }

  Options generate_options(unsigned seed, unsigned min_warps) {
    Options options;
    if (seed % 4 != 0) options.schedule_seed = seed;
    if (seed == 0) return options;
    options.warps_per_block =
        std::min(evener::block_threads_of<ProgramT> / 32, min_warps + get_random_below(select_for_backend(4U, 32U)));
    options.blocks = 1 + get_random_below(get_random_below(2) == 0 ? 2 : select_for_backend(4U, 400U));
    // Scratch that is sized at launch may need the shared memory of some of the warps.
    if (sizes_scratch_at_launch(typename ProgramT::Procedures()))
      options.warps_per_block = 1 + (*options.warps_per_block - 1) / 2;
    // Small enough that the stacks of 32 warps fit a block's shared memory.
    const unsigned max_stack_bytes = evener::simt::on_gpu && has_joins(typename ProgramT::Procedures()) ? 30 : 160;
    options.default_stack = std::array{StackSize::automatic(), StackSize::items(0),
                                       StackSize::bytes(get_random_below(max_stack_bytes))}[get_random_below(3)];
    if (get_random_below(2) == 0) options.segment_bytes = 1024 + get_random_below(2048);
    has_tiny_pool_ = get_random_below(4) == 0;
    options.pool_bytes =
        has_tiny_pool_ ? (1 + get_random_below(64)) << 15 : std::size_t{select_for_backend(64U, 4096U)} << 20;
    if (has_tiny_pool_ && seed % 2 == 0) options.max_pool_bytes = std::size_t{1} << 30;
    is_interrupted_ = seed % 3 != 0;
    if (get_random_below(2) == 0) options.round_tasks = 1 + get_random_below(100);
    if (seed % 5 < 2) options.round_share = 0;
    return options;
  }

  bool has_tiny_pool_ = false;
  bool is_interrupted_ = false;
  evener::Runtime<ProgramT> runtime_;
};

}  // namespace stress
