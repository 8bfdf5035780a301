#include <evener/algorithms.hpp>
#include <evener/stl.hpp>
#include <numeric>
#include <random>

#include "support.hpp"

namespace test {
namespace {

// A random acyclic graph. With `is_shuffled`, a predecessor's number may be higher than its successor's.
struct TestGraph {
  std::vector<int> offsets{0}, predecessors;
  std::vector<std::uint64_t> values;  // each is a hash of its vertex and of its predecessors' values
  unsigned level_count = 0;

  // Every seventh vertex depends on the first, and a few have more edges than one thread of a plan handles.
  static unsigned get_degree(unsigned i) {
    return i % 200 == 199 ? 70 : static_cast<unsigned>(splitmix64(i) % 4) + (i % 7 == 0 ? 1 : 0);
  }

  TestGraph(unsigned size, unsigned max_distance, bool is_shuffled) : values(size) {
    std::vector<unsigned> vertices(size), levels(size, 1);
    std::iota(vertices.begin(), vertices.end(), 0U);
    if (is_shuffled) std::shuffle(vertices.begin(), vertices.end(), std::mt19937(size));
    std::vector<std::vector<int>> lists(size);
    for (unsigned i = 0; i < size; ++i) {
      const unsigned vertex = vertices[i], degree = i == 0 ? 0 : get_degree(i);
      values[vertex] = vertex;
      for (unsigned k = 0; k < degree; ++k) {
        const unsigned predecessor =
            vertices[i % 7 == 0 ? 0 : i - 1 - splitmix64(i * 70 + k) % std::min(i, max_distance)];
        lists[vertex].push_back(static_cast<int>(predecessor));
        values[vertex] = splitmix64(values[vertex] + values[predecessor]);
        levels[vertex] = std::max(levels[vertex], levels[predecessor] + 1);
      }
      level_count = std::max(level_count, levels[vertex]);
    }
    for (const std::vector<int>& list : lists) {
      predecessors.insert(predecessors.end(), list.begin(), list.end());
      offsets.push_back(static_cast<int>(predecessors.size()));
    }
  }
};

struct DeviceGraph {
  evener::Buffer<int> offsets, predecessors;

  DeviceGraph(const std::vector<int>& host_offsets, const std::vector<int>& host_predecessors)
      : offsets(host_offsets), predecessors(host_predecessors) {}

  [[nodiscard]] evener::PredecessorGraph<int> ref() const {
    return {offsets.data(), predecessors.data(), offsets.size() - 1};
  }
};

struct OrderedProgram {
  enum class Violation : std::uint8_t { none, waits_for_itself, waits_for_later, no_value, two_values, fails };

  evener::PredecessorGraph<int> graph;
  std::uint64_t* values;
  Violation violation;

  EVENER_DEVICE static bool is_relaxed(int vertex) { return vertex % 5 == 4; }

  // Adds 1 to the result for each value that differs from what its publisher has written to memory.
  template <unsigned Threads>
  struct Vertex {
    static constexpr unsigned threads = Threads;
    using Publishes = std::uint64_t;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t vertex) const {
      const OrderedProgram& program = ctx.program;
      if (ctx.rank != vertex % threads) return;
      const Violation violation = vertex == 0 ? program.violation : Violation::none;
      if (violation == Violation::fails) ctx.fail(3);
      if (violation == Violation::fails || violation == Violation::no_value) return;
      if (violation == Violation::waits_for_itself) ctx.wait_for(vertex);
      if (violation == Violation::waits_for_later) ctx.wait_for(vertex + 7);
      std::uint64_t value = vertex;
      const auto add_operand = [&](int predecessor, std::uint64_t published) {
        if (program.violation == Violation::none && !is_relaxed(predecessor) &&
            published != program.values[predecessor])
          ctx.result.add(1);
        value = splitmix64(value + published);
      };
      const int* predecessor = program.graph.predecessors + program.graph.offsets[vertex];
      const int* end = program.graph.predecessors + program.graph.offsets[vertex + 1];
      if (vertex % 2 == 0 && predecessor != end) {
        const auto count = static_cast<unsigned>(evener::stl::min<std::ptrdiff_t>(end - predecessor, 3));
        evener::stl::array<int, 3> indices{-1, -1, -1};
        for (unsigned i = 0; i < count; ++i) indices[i] = *predecessor++;
        const auto published = ctx.wait_for_all(indices, count);
        for (unsigned i = 0; i < count; ++i) add_operand(indices[i], published[i]);
        if (count < 3 && published.back() != 0) ctx.result.add(1);
      }
      for (; predecessor != end; ++predecessor)
        add_operand(*predecessor, ctx.wait_for(static_cast<unsigned>(*predecessor)));
      program.values[vertex] = value;
      ctx.publish(value, is_relaxed(static_cast<int>(vertex)) ? evener::Order::relaxed : evener::Order::release);
      if (violation == Violation::two_values) ctx.publish(value);
    }
  };

  struct AddIndex {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const { ctx.result.add(index); }
  };

  // Each of its threads adds 1 to the value of a different thread of the previous task.
  struct Link {
    static constexpr unsigned threads = 4;
    using Publishes = void;
    using Returns = void;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      std::uint64_t* values = ctx.program.values + index * threads;
      if (index != 0) ctx.wait_for(index - 1);
      values[ctx.rank] += index == 0 ? 1 : (values - threads)[threads - 1 - ctx.rank];
      if (ctx.rank == 1) ctx.spawn_at(index, AddIndex{});
    }
  };

  // Starts `links` `remaining_count` more times, one after another.
  struct Repeat {
    using Joins = void;
    evener::Ordered<Link> links;
    unsigned remaining_count;

    EVENER_DEVICE void run(auto& ctx) const {
      if (remaining_count != 0) ctx.join(Repeat{links, remaining_count - 1}, links);
    }
  };

  struct StartRepeat {
    Repeat repeat;

    EVENER_DEVICE void run(auto& ctx) const { ctx.join(repeat); }
  };

  using Procedures = evener::Procedures<evener::Ordered<Vertex<1>>::Procedures, evener::Ordered<Vertex<64>>::Procedures,
                                        evener::Ordered<Link>::Procedures, AddIndex, Repeat, StartRepeat>;
  using Result = evener::Sum<std::uint64_t>;
};

using Violation = OrderedProgram::Violation;
using ValueRange = evener::OrderedRange<std::uint64_t>;

// A graph, and the range that computes its values.
struct OrderedTrial {
  TestGraph graph;
  DeviceGraph device{graph.offsets, graph.predecessors};
  evener::Buffer<std::uint64_t> values{graph.values.size()};
  ValueRange range;

  OrderedTrial(unsigned size, unsigned max_distance, bool uses_plan)
      : graph(size, max_distance, uses_plan),
        range(uses_plan ? ValueRange(evener::Plan(device.ref())) : ValueRange(size)) {}

  [[nodiscard]] OrderedProgram get_program(Violation violation = Violation::none) const {
    return {device.ref(), values.data(), violation};
  }

  template <unsigned Threads = 1>
  [[nodiscard]] auto get_task() const {
    return evener::Ordered(range.ref(), OrderedProgram::Vertex<Threads>{});
  }

  template <unsigned Threads = 1>
  void check_run(evener::Runtime<OrderedProgram>& runtime) const {
    values.zero();
    CHECK(runtime.run(get_program(), get_task<Threads>()).result == 0);
    CHECK(values.to_host() == graph.values);
  }
};

TEST_CASE("A task of an ordered range gets the values and the writes of those that it waits for, in every run") {
  const bool uses_plan = GENERATE(false, true);
  const OrderedTrial trial(select_for_backend(400U, 50'000U), 40, uses_plan), empty(0, 1, uses_plan);
  for_each_runtime<OrderedProgram>([&](auto& runtime) {
    trial.check_run(runtime);
    trial.check_run<64>(runtime);
    trial.check_run(runtime);
    empty.check_run(runtime);
  });
}

TEST_CASE("A plan that is long enough to have gates runs in order") {
  evener::Runtime<OrderedProgram> runtime;
  OrderedTrial(select_for_backend(40'000U, 2'000'000U), 2000, true).check_run(runtime);
}

TEST_CASE("An ordered range is a child of a join, spawns other tasks, and starts again in the same run") {
  constexpr unsigned size = select_for_backend(70U, 5000U), threads = OrderedProgram::Link::threads;
  const evener::OrderedRange<void> range(size);
  for_each_runtime<OrderedProgram>([&](auto& runtime) {
    const evener::Buffer<std::uint64_t> values(std::size_t{size} * threads);
    const OrderedProgram::StartRepeat start{{evener::Ordered(range.ref(), OrderedProgram::Link{}), 2}};
    CHECK(runtime.run({{}, values.data(), Violation::none}, start).result == 2 * sum_below(size));
    std::vector<std::uint64_t> expected;
    for (unsigned index = 0; index < size; ++index) expected.insert(expected.end(), threads, index + 2);
    CHECK(values.to_host() == expected);
  });
}

TEST_CASE("An ordered range can be paused, and is reusable after it is cancelled") {
  const OrderedTrial trial(select_for_backend(3000U, 500'000U), 40, GENERATE(false, true));
  evener::Runtime<OrderedProgram> runtime({.blocks = 2, .warps_per_block = 2});
  const std::chrono::microseconds budget{50};
  auto paused = runtime.start(trial.get_program(), trial.get_task(), budget);
  for (unsigned slice = 0; slice < 10 && paused.wait() == evener::RunStatus::paused; ++slice) paused.resume(budget);
  if (paused.wait() == evener::RunStatus::paused) paused.resume();
  CHECK(paused.result().report.slices > 1);
  CHECK(trial.values.to_host() == trial.graph.values);

  auto cancelled = runtime.start(trial.get_program(), trial.get_task(), budget);
  for (unsigned slice = 0; slice < 3 && cancelled.wait() == evener::RunStatus::paused; ++slice)
    cancelled.resume(budget);
  cancelled.cancel();
  trial.check_run(runtime);
}

TEST_CASE("An invalid use of an ordered range is an error that releases the waiters") {
  const OrderedTrial trial(300, 40, false);
  const ValueRange planned{evener::Plan(trial.device.ref())};
  evener::Runtime<OrderedProgram> runtime;
  for (const ValueRange* range : {&trial.range, &planned}) {
    const evener::Ordered task(range->ref(), OrderedProgram::Vertex<1>{});
    const auto check_rejected = [&](Violation violation, const std::string& message) {
      CHECK_THROWS_WITH(runtime.run(trial.get_program(violation), task), EVENER_CONTAINS(message));
      CHECK(runtime.run(trial.get_program(), task).result == 0);
      CHECK(trial.values.to_host() == trial.graph.values);
    };
    check_rejected(Violation::waits_for_itself, "wait_for(0) in a task of");
    check_rejected(Violation::waits_for_later, "does not come before");
    check_rejected(Violation::no_value, "ended without publishing");
    check_rejected(Violation::two_values, "published more than once");
    check_rejected(Violation::fails, "failed with code 3");
  }
  CHECK_THROWS_AS(ValueRange(evener::max_ordered_count + 1), evener::InvalidArgument);
}

TEST_CASE("Starting an ordered range twice at once is an error") {
  const OrderedTrial trial(300, 40, false);
  evener::Runtime<OrderedProgram> runtime;
  CHECK_THROWS_WITH(runtime.run(trial.get_program(), std::vector(2, trial.get_task())),
                    EVENER_CONTAINS("started again"));
  trial.check_run(runtime);
}

TEST_CASE("A value that is as old as the generation counter's period is not taken for a new one") {
  using evener::detail::Ticket;
  const OrderedTrial trial(300, 40, false), other(300, 3, false);
  evener::Runtime<OrderedProgram> runtime({.schedule_seed = 1});  // without a seed, the CPU's tasks seldom overlap
  const evener::Ordered task(trial.range.ref(), OrderedProgram::Vertex<1>{});
  runtime.run(other.get_program(), task);  // generation 1

  const evener::detail::TicketDispenser dispenser = [] {
    evener::detail::TicketDispenser nearly_wrapped{};
    nearly_wrapped.next_ticket.get_nonatomic() = Ticket::create(Ticket::max_generation - 1, 0).bits;
    return nearly_wrapped;
  }();
  evener::simt::copy(trial.range.ref().dispenser, &dispenser, sizeof(dispenser));
  evener::Runtime<OrderedProgram> small_runtime({.blocks = 1, .warps_per_block = 2});
  CHECK_THROWS_AS(small_runtime.run(trial.get_program(Violation::fails), task), evener::TaskFailed);
  trial.check_run(runtime);  // generation 1 again
}

TEST_CASE("A plan counts the levels, and rejects a cycle or a malformed graph") {
  const TestGraph graph(select_for_backend(600U, 100'000U), 30, true);
  CHECK(evener::Plan(DeviceGraph(graph.offsets, graph.predecessors).ref()).level_count() == graph.level_count);

  const auto check_rejected = [](const std::vector<int>& offsets, const std::vector<int>& predecessors,
                                 const std::string& message) {
    CHECK_THROWS_WITH(evener::Plan(DeviceGraph(offsets, predecessors).ref()), EVENER_CONTAINS(message));
  };
  check_rejected({0, 1, 1, 3, 4}, {2, 1, 3, 2}, "a cycle through vertex 2");  // 0 only depends on the cycle
  check_rejected({0, 0, 1}, {1}, "a cycle through vertex 1");
  check_rejected({0, 0, 1}, {2}, "vertex 1 has");
  check_rejected({0, 0, 1}, {-1}, "vertex 1 has");
  check_rejected({0, 1, 0, 1}, {2}, "vertex 1 has");
  check_rejected({0, -1}, {0}, "the last offset (-1)");
}

}  // namespace
}  // namespace test
