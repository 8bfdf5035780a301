#include <evener/stl.hpp>
#include <numeric>

#include "inversion/program.hpp"
#include "support.hpp"

namespace test {
namespace {

// Records the order in which tasks start.
struct StartLog {
  unsigned* size;
  int* entries;

  EVENER_DEVICE void add(int entry) const { entries[evener::AtomicRef(*size).fetch_add(1)] = entry; }
};

template <class RunFunction>
std::vector<int> record_start_order(std::size_t size, RunFunction run) {
  const evener::Buffer<unsigned> count(1);
  const evener::Buffer<int> entries(size);
  CHECK(run(StartLog{count.data(), entries.data()}).report.tasks == size);
  return entries.to_host();
}

const Options single_warp_options{.blocks = 1, .warps_per_block = 1};

template <bool IsOldestFirst>
struct PriorityProgram {
  static constexpr bool oldest_first = IsOldestFirst;
  StartLog log;

  // Each lowest-priority task spawns a highest-priority one, which must run before the next low-priority batch.
  template <int Priority>
  struct Task {
    static constexpr int priority = Priority;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t) const {
      ctx.program.log.add(Priority);
      if (Priority < 0) ctx.spawn_at(0, Task<9>{});
    }
  };

  struct Root {
    EVENER_DEVICE void run(auto& ctx) const {
      ctx.program.log.add(100);
      ctx.spawn_each(500, Task<2>{});
      ctx.spawn_each(3, Task<9>{});
      ctx.spawn_each(320, Task<-4>{});
      ctx.spawn_each(200, Task<9>{});
    }
  };

  using Procedures = evener::Procedures<Task<-4>, Task<9>, Root, Task<2>>;
};

TEST_CASE("A warp runs its highest-priority tasks first, including ranges") {
  std::vector<int> expected{100};
  expected.insert(expected.end(), 203, 9);
  expected.insert(expected.end(), 500, 2);
  for (int batch = 0; batch < 10; ++batch) {
    expected.insert(expected.end(), 32, -4);
    expected.insert(expected.end(), 32, 9);
  }
  const auto check = [&]<class ProgramT>(ProgramT) {
    evener::Runtime<ProgramT> runtime(single_warp_options);
    CHECK(record_start_order(expected.size(),
                             [&](StartLog log) { return runtime.run({log}, typename ProgramT::Root{}); }) == expected);
  };
  check(PriorityProgram<false>());
  check(PriorityProgram<true>());
}

// A tree whose nodes are numbered in level order. Each task occupies a warp, so they start one at a time.
struct LevelOrderProgram {
  static constexpr bool oldest_first = true;
  static constexpr int size = 1000;
  StartLog log;

  struct Node {
    static constexpr unsigned threads = 32;
    int number;

    EVENER_DEVICE void run(auto& ctx) const {
      if (ctx.rank != 0) return;
      ctx.program.log.add(number);
      for (int child = 3 * number + 1; child <= 3 * number + 3 && child < size; ++child) ctx.spawn(Node{child});
    }
  };

  struct Indexed {
    static constexpr unsigned threads = 32;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      if (ctx.rank == 0) ctx.program.log.add(static_cast<int>(index));
    }
  };

  using Procedures = evener::Procedures<Node, Indexed>;
};

TEST_CASE("With oldest_first, a warp runs tasks in spawn order and ranges in ascending order") {
  std::vector<int> expected(LevelOrderProgram::size);
  std::iota(expected.begin(), expected.end(), 0);
  for (const StackSize stack : {StackSize::automatic(), StackSize::items(0), StackSize::items(5)}) {
    evener::Runtime<LevelOrderProgram> runtime(
        {.segment_bytes = 128, .blocks = 1, .warps_per_block = 1, .default_stack = stack});
    CHECK(record_start_order(expected.size(),
                             [&](StartLog log) { return runtime.run({log}, LevelOrderProgram::Node{0}); }) == expected);
    CHECK(record_start_order(expected.size(), [&](StartLog log) {
            return runtime.run_each({log}, LevelOrderProgram::size, LevelOrderProgram::Indexed{});
          }) == expected);
  }
}

// Costs of three types, which share one order. Each task logs the rank of its cost.
struct MixedCostProgram {
  static constexpr int count = 30;
  StartLog log;

  struct Low {
    [[nodiscard]] EVENER_DEVICE static std::int64_t cost(std::uint64_t index) {
      return -(std::int64_t{1} << (60 - 2 * index));
    }
    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const { ctx.program.log.add(static_cast<int>(index)); }
  };

  struct Middle {
    static constexpr unsigned threads = 64;
    int rank;

    [[nodiscard]] EVENER_DEVICE float cost() const { return static_cast<float>(rank - 45) / 1000; }

    EVENER_DEVICE void run(auto& ctx) const {
      if (ctx.rank != 0) return;
      ctx.program.log.add(rank);
      ctx.spawn(High{3 * count - 1 - (rank - count)});
    }
  };

  struct High {
    int rank;

    [[nodiscard]] EVENER_DEVICE double cost() const {
      return rank == 3 * count - 1 ? evener::stl::numeric_limits<double>::quiet_NaN() : rank;
    }
    EVENER_DEVICE void run(auto& ctx) const { ctx.program.log.add(rank); }
  };

  struct Root {
    static constexpr unsigned threads = 4;

    EVENER_DEVICE void run(auto& ctx) const {
      for (int i = 0; i < count; ++i) ctx.spawn_together(Middle{count + i * 7 % count});
      if (ctx.rank != 0) return;
      ctx.program.log.add(-1);
      ctx.spawn_each(count + 0, Low{});
    }
  };

  using Procedures = evener::Procedures<Root, Low, Middle, High>;
};

TEST_CASE("With one task per round, the whole device runs tasks in exact cost order") {
  std::vector<int> expected(3 * MixedCostProgram::count + 1);
  std::iota(expected.begin(), expected.end(), -1);
  evener::Runtime<MixedCostProgram> runtime({.round_tasks = 1, .round_share = 0});
  for (int run = 0; run < 2; ++run)
    CHECK(record_start_order(expected.size(),
                             [&](StartLog log) { return runtime.run({log}, MixedCostProgram::Root{}); }) == expected);
}

struct CostProgram {
  // A chain of increasing costs.
  struct Step {
    unsigned number, last_number;

    [[nodiscard]] EVENER_DEVICE unsigned cost() const { return number; }

    EVENER_DEVICE void run(auto& ctx) const {
      if (number != last_number) ctx.spawn(Step{number + 1, last_number});
    }
  };

  // A binary tree in which all tasks have the same cost.
  struct Node {
    unsigned depth;

    [[nodiscard]] EVENER_DEVICE static int cost() { return 3; }

    EVENER_DEVICE void run(auto& ctx) const {
      for (int i = 0; i < 2 && depth != 0; ++i) ctx.spawn(Node{depth - 1});
    }
  };

  // Logs its cost, and counts the calls to cost(). Then it starts a chain of `remaining_count` falling costs.
  struct Logged {
    StartLog log;
    unsigned* examination_count;
    int key;
    unsigned remaining_count;

    [[nodiscard]] EVENER_DEVICE int cost() const {
      evener::AtomicRef(*examination_count).fetch_add(1);
      return key;
    }

    EVENER_DEVICE void run(auto& ctx) const {
      log.add(key);
      if (remaining_count != 0) ctx.spawn(Logged{log, examination_count, key - 1, remaining_count - 1});
    }
  };

  using Procedures = evener::Procedures<Step, Node, Logged>;
};

TEST_CASE("A sequential chain needs one round per task only if the order must be exact") {
  constexpr unsigned last_number = 2000;
  const evener::Report default_report =
      evener::Runtime<CostProgram>({.warps_per_block = 8}).run({}, CostProgram::Step{0, last_number}).report;
  CHECK(default_report.tasks == last_number + 1);
  CHECK(default_report.rounds < last_number / 10);
  CHECK(evener::Runtime<CostProgram>({.round_tasks = 1}).run({}, CostProgram::Step{0, last_number}).report.rounds ==
        last_number);
}

TEST_CASE("No task starts ahead of more than round_tasks cheaper tasks") {
  constexpr apps::EventSeries events{select_for_backend(1000U, 100'000U)};
  constexpr unsigned round_tasks = events.series_count / 20;
  evener::Runtime<Inversion> runtime({.round_tasks = round_tasks, .round_share = 0});
  const evener::Buffer<unsigned> started_count(1);
  const evener::Buffer<unsigned> log(events.size());
  const evener::Report report =
      runtime.run_each({events, started_count.data(), log.data()}, events.series_count, Inversion::Begin{}).report;
  // A task spawns at most one task, of higher cost, so the pending cheaper tasks never outnumber those that the round
  // admitted.
  CHECK(apps::count_inversions(events, log.to_host()).max < round_tasks);
  CHECK(report.rounds < 3 * events.size() / round_tasks);
}

TEST_CASE("A round does not examine the tasks whose costs are far above those that it admits") {
  constexpr unsigned waiting_count = select_for_backend(3000U, 1'000'000U), chain_length = 200;
  constexpr int high_cost = 1'000'000;
  const int cost_step = GENERATE(0, 1);
  const evener::Buffer<unsigned> examination_count(1);
  evener::Runtime<CostProgram> runtime({.round_tasks = 100});
  const std::vector<int> order = record_start_order(waiting_count + chain_length, [&](StartLog log) {
    std::vector<CostProgram::Logged> tasks{{log, examination_count.data(), 0, chain_length - 1}};
    for (int i = 0; i < int{waiting_count}; ++i)
      tasks.push_back({log, examination_count.data(), high_cost + i * cost_step, 0});
    return runtime.run({}, tasks);
  });
  CHECK(std::is_sorted(order.begin(), order.begin() + chain_length, std::greater()));
  CHECK(order[chain_length - 1] == 1 - int{chain_length});
  CHECK(examination_count.to_host()[0] < 20 * waiting_count);
}

TEST_CASE("The cost order stays exact while tasks are distant") {
  constexpr int count = 700;
  std::vector<int> expected(count);
  std::iota(expected.begin(), expected.end(), 0);
  const evener::Buffer<unsigned> examination_count(1);
  evener::Runtime<CostProgram> runtime({.blocks = 2, .warps_per_block = 2, .round_tasks = 1, .round_share = 0});
  const std::vector<int> order = record_start_order(count, [&](StartLog log) {
    std::vector<CostProgram::Logged> tasks;
    for (int i = 0; i < count; ++i) tasks.push_back({log, examination_count.data(), i * 11 % count, 0});
    return runtime.run({}, tasks);
  });
  CHECK(order == expected);
  CHECK(examination_count.to_host()[0] < count * count / 4);  // half of what examining all in each round takes
}

TEST_CASE("Tasks of equal cost run in one round, depth first") {
  const evener::Report report =
      evener::Runtime<CostProgram>().run({}, CostProgram::Node{select_for_backend(13U, 24U)}).report;
  CHECK(report.tasks == (2U << select_for_backend(13U, 24U)) - 1);
  CHECK(report.rounds == 1);
}

TEST_CASE("Round options that admit no task are rejected") {
  CHECK_THROWS_AS(evener::Runtime<CostProgram>({.round_tasks = 0}), evener::InvalidArgument);
  CHECK_THROWS_AS(evener::Runtime<CostProgram>({.round_share = -1}), evener::InvalidArgument);
}

}  // namespace
}  // namespace test
