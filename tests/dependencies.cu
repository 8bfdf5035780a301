#include <evener/algorithms.hpp>

#include "support.hpp"
#include "wavefront/program.hpp"

namespace test {
namespace {

TEST_CASE("Each grid cell sees its predecessors' values, in every run") {
  constexpr unsigned grid_size = select_for_backend(24U, 500U);
  std::vector<std::uint32_t> expected(std::size_t{grid_size} * grid_size);
  for (unsigned cell = 0; cell < expected.size(); ++cell)
    Wavefront{grid_size, expected.data(), {}}.compute_cell(cell / grid_size, cell % grid_size);
  const evener::Dependencies dependencies(Wavefront::count_predecessors(grid_size));
  for_each_runtime<Wavefront>([&](auto& runtime) {
    const evener::Buffer<std::uint32_t> values(expected.size());
    CHECK(runtime.run_each({grid_size, values.data(), dependencies.ref()}, 1, Wavefront::Cell{}).report.tasks ==
          expected.size());
    CHECK(values.to_host() == expected);
  });
}

// A node's value is a hash of the values of `fan_in` earlier nodes. The first `fan_in` nodes have no predecessors.
struct DependencyProgram {
  static constexpr unsigned fan_in = 5;

  const unsigned* successor_offsets;
  const unsigned* successors;
  std::uint64_t* values;
  evener::DependenciesRef dependencies;

  EVENER_HOST_DEVICE static unsigned get_predecessor(unsigned node, unsigned i) {
    return static_cast<unsigned>((splitmix64(node * fan_in + i) >> 32) * node >> 32);
  }

  EVENER_HOST_DEVICE void compute_value(unsigned node) const {
    std::uint64_t value = node;
    for (unsigned i = 0; i < fan_in && node >= fan_in; ++i)
      value = splitmix64(value + values[get_predecessor(node, i)]);
    values[node] = value;
  }

  struct Node {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t node) const {
      const DependencyProgram& graph = ctx.program;
      graph.compute_value(static_cast<unsigned>(node));
      const unsigned first = graph.successor_offsets[node];
      ctx.signal_each(
          graph.successor_offsets[node + 1] - first, [&](unsigned i) { return graph.successors[first + i]; }, Node{});
    }
  };

  struct Declare {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t node) const {
      ctx.expect(node, node < fan_in ? 0 : fan_in, Node{});
    }
  };

  struct Ready {
    EVENER_DEVICE void run(auto& ctx) const { ctx.result.add(1); }
  };

  // Independent of the graph: signals `counter`, then declares its count unless `expected` is negative.
  struct CounterOperation {
    unsigned counter;
    unsigned signal_count;
    int expected = -1;

    EVENER_DEVICE void run(auto& ctx) const {
      for (unsigned i = 0; i < signal_count; ++i) ctx.signal(counter, Ready{});
      if (expected >= 0) ctx.expect(counter, static_cast<unsigned>(expected), Ready{});
    }
  };

  using Procedures = evener::Procedures<Declare, Node, evener::StartReady<Node>, CounterOperation, Ready>;
  using Result = evener::Sum<int>;
};

TEST_CASE("A random graph runs in dependency order, whether the host, device memory or tasks have the counts") {
  constexpr unsigned node_count = select_for_backend(400U, 200'000U);
  std::vector<std::vector<unsigned>> successor_lists(node_count);
  std::vector<unsigned> signal_counts(node_count), host_offsets{0}, host_successors;
  std::vector<std::uint64_t> expected(node_count);
  for (unsigned node = 0; node < node_count; ++node) {
    signal_counts[node] = node < DependencyProgram::fan_in ? 0 : DependencyProgram::fan_in;
    for (unsigned i = 0; i < signal_counts[node]; ++i)
      successor_lists[DependencyProgram::get_predecessor(node, i)].push_back(node);
    DependencyProgram{{}, {}, expected.data(), {}}.compute_value(node);
  }
  for (const std::vector<unsigned>& list : successor_lists) {
    host_successors.insert(host_successors.end(), list.begin(), list.end());
    host_offsets.push_back(static_cast<unsigned>(host_successors.size()));
  }
  const evener::Buffer<unsigned> successor_offsets(host_offsets), successors(host_successors);
  const evener::Dependencies host_declared(signal_counts), task_declared(node_count);
  const evener::Dependencies device_declared =
      evener::make_dependencies(evener::Buffer<unsigned>(signal_counts).data(), node_count);
  for_each_runtime<DependencyProgram>([&](auto& runtime) {
    const evener::Buffer<std::uint64_t> device_declared_values(node_count);
    runtime.run_each(
        {successor_offsets.data(), successors.data(), device_declared_values.data(), device_declared.ref()}, node_count,
        evener::StartReady{DependencyProgram::Node{}});
    CHECK(device_declared_values.to_host() == expected);
    const evener::Buffer<std::uint64_t> host_declared_values(node_count), task_declared_values(node_count);
    runtime.run_each({successor_offsets.data(), successors.data(), host_declared_values.data(), host_declared.ref()},
                     DependencyProgram::fan_in, DependencyProgram::Node{});
    runtime.run_each({successor_offsets.data(), successors.data(), task_declared_values.data(), task_declared.ref()},
                     node_count, DependencyProgram::Declare{});
    CHECK(host_declared_values.to_host() == expected);
    CHECK(task_declared_values.to_host() == expected);
  });
}

TEST_CASE("Tasks that are still blocked at the end, and invalid uses of counters, are errors") {
  using Operations = std::vector<DependencyProgram::CounterOperation>;
  const evener::Dependencies dependencies(std::vector<unsigned>{2, 1, 0, 0});
  const DependencyProgram program{{}, {}, {}, dependencies.ref()};
  evener::Runtime<DependencyProgram> runtime;
  const auto check_rejected = [&](const Operations& operations, const std::string& message) {
    CHECK_THROWS_WITH(runtime.run(program, operations), EVENER_CONTAINS(message));
    CHECK(runtime.run(program, Operations{{0, 2}, {1, 1}, {2, 3, 3}}).result == 3);
  };
  check_rejected({}, "with 2 tasks still waiting");
  check_rejected({{0, 1}, {1, 1}}, "with 1 task still waiting, the first on counter ");
  check_rejected({{2, 1}, {3, 1, 2}}, "with 4 tasks still waiting");
  check_rejected({{0, 3}}, "Ready got more signals");
  check_rejected({{2, 2, 1}}, "Ready got more signals");
  check_rejected({{2, 0, 1}, {2, 0, 1}}, "told twice");
  check_rejected({{0, 0, 2}}, "told twice");
  check_rejected({{2, 0, (1 << 30) + 1}}, "more than 2^30");
  check_rejected({{4, 1}}, "past the end");
  check_rejected({{4, 0, 1}}, "past the end");
  CHECK_THROWS_WITH(evener::Dependencies(std::vector<unsigned>{1, ~0U}), EVENER_CONTAINS("counter 1 needs"));
  CHECK_THROWS_WITH(evener::make_dependencies(evener::Buffer(std::vector{1U, ~0U}).data(), 2),
                    EVENER_CONTAINS("signals[1] must be"));
  CHECK_THROWS_AS(evener::Dependencies(evener::max_counters + 1), evener::InvalidArgument);
}

}  // namespace
}  // namespace test
