#include <evener/stl.hpp>

#include "fib/program.hpp"
#include "support.hpp"

namespace test {
namespace {

static_assert(evener::block_threads_of<Fib> == 768);

TEST_CASE("Joins nest, and every call and continuation runs once") {
  for_each_runtime<Fib>([](auto& runtime) {
    CHECK(runtime.run({}, Fib::Call{1}).result == 1);
    const auto [result, report] = runtime.run({}, Fib::Call{select_for_backend(14U, 27U)});
    CHECK(result == select_for_backend(377U, 196'418U));
    CHECK(report.procedures()[1].tasks == select_for_backend(610U, 317'811U) - 1);
  });
}

TEST_CASE("Join frames are reused") {
  evener::Runtime<Fib> runtime({.blocks = 2});
  const evener::Report report = runtime.run({}, Fib::Call{select_for_backend(23U, 33U)}).report;
  CHECK(report.peak_bytes < report.procedures()[1].tasks * 32 / 20);
}

// Each child returns `Bytes` bytes that depend on its index.
template <unsigned Bytes, unsigned Alignment, unsigned Threads>
struct JoinResults {
  struct alignas(Alignment) Value {
    evener::stl::array<std::uint8_t, Bytes> bytes;
  };

  EVENER_DEVICE static std::uint8_t get_expected_byte(std::uint64_t index, unsigned i) {
    return static_cast<std::uint8_t>(splitmix64(index) + i);
  }

  struct Child {
    using Returns = Value;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      Value value{};
      for (unsigned i = 0; i < Bytes; ++i) value.bytes[i] = get_expected_byte(index, i);
      ctx.give(value);
    }
  };

  // Adds 1 for itself, and 2 for each result that is correct and aligned.
  struct Check {
    static constexpr unsigned threads = Threads;
    using Joins = Value;
    Value tag;

    EVENER_DEVICE void run(auto& ctx) const {
      if (ctx.rank == 0 && tag.bytes.back() == 7) ctx.result.add(1);
      for (unsigned child = ctx.rank; child < ctx.results().size(); child += threads) {
        const Value& value = ctx.results()[child];
        bool is_correct = reinterpret_cast<std::uintptr_t>(&value) % Alignment == 0;
        for (unsigned i = 0; i < Bytes; ++i) is_correct &= value.bytes[i] == get_expected_byte(child, i);
        if (is_correct) ctx.result.add(2);
      }
    }
  };

  struct Fork {
    unsigned child_count;

    EVENER_DEVICE void run(auto& ctx) const {
      Check check{};
      check.tag.bytes.back() = 7;
      ctx.join_each(check, child_count, Child{});
    }
  };

  using Procedures = evener::Procedures<Fork, Child, Check>;
};

struct JoinMisuse {
  enum class Violation : std::uint8_t { none, no_result, two_results, two_successors, too_many_children, too_large };
  Violation violation;

  struct Sum {
    using Joins = int;

    EVENER_DEVICE void run(auto& ctx) const {
      for (const int value : ctx.results()) ctx.result.add(static_cast<std::uint64_t>(value));
    }
  };

  struct Child {
    using Returns = int;
    bool is_leaf;

    EVENER_DEVICE void run(auto& ctx) const {
      if (is_leaf) return ctx.give(5);
      if (ctx.program.violation != Violation::no_result) ctx.in_join().spawn(Child{true});
      if (ctx.program.violation == Violation::two_results) ctx.give(1);
      if (ctx.program.violation == Violation::two_successors) ctx.in_join().spawn(Child{true});
    }
  };

  struct Root {
    EVENER_DEVICE void run(auto& ctx) const {
      auto join =
          ctx.open_join(Sum{}, ctx.program.violation == Violation::too_large ? evener::max_join_results + 1 : 2);
      for (int i = 0; i < (ctx.program.violation == Violation::too_many_children ? 3 : 2); ++i)
        join.spawn(Child{false});
    }
  };

  using Procedures = evener::Procedures<Root, Child, Sum>;
};

// A loop in which each iteration joins `width` inner joins, each with one child.
struct JoinLoop {
  unsigned width;

  struct Leaf {
    using Returns = void;

    EVENER_DEVICE void run(auto& ctx) const { ctx.result.add(1); }
  };

  struct Inner {
    using Joins = void;

    EVENER_DEVICE void run(auto&) const {}
  };

  struct FanOut {
    using Returns = void;

    EVENER_DEVICE void run(auto& ctx) const {
      for (unsigned i = 0; i < ctx.program.width; ++i) ctx.join(Inner{}, Leaf{});
    }
  };

  struct Iteration {
    using Joins = void;
    unsigned remaining;

    EVENER_DEVICE void run(auto& ctx) const {
      if (remaining != 0) ctx.join(Iteration{remaining - 1}, FanOut{});
    }
  };

  struct Start {
    unsigned iteration_count;

    EVENER_DEVICE void run(auto& ctx) const { ctx.join(Iteration{iteration_count}); }
  };

  // A chain of joins that are all open at once.
  struct Recurse {
    using Returns = void;
    unsigned depth;

    EVENER_DEVICE void run(auto& ctx) const {
      if (depth == 0) return ctx.result.add(1);
      ctx.join(Inner{}, Recurse{depth - 1});
    }
  };

  using Procedures = evener::Procedures<Start, Iteration, FanOut, Inner, Leaf, Recurse>;
};

// A tree of tasks under a single join, whose leaves fill an array.
struct JoinSubtree {
  unsigned* cells;
  unsigned size;

  struct Fill {
    using Returns = void;
    unsigned begin, end;

    EVENER_DEVICE void run(auto& ctx) const {
      if (end - begin == 1) {
        ctx.program.cells[begin] = begin;
      } else {
        ctx.in_join().spawn(Fill{begin, (begin + end) / 2});
        ctx.in_join().spawn(Fill{(begin + end) / 2, end});
      }
    }
  };

  struct Read {
    static constexpr unsigned threads = 128;
    using Joins = void;

    EVENER_DEVICE void run(auto& ctx) const {
      for (unsigned i = ctx.rank; i < ctx.program.size; i += threads) ctx.result.add(ctx.program.cells[i]);
    }
  };

  struct Root {
    EVENER_DEVICE void run(auto& ctx) const { ctx.join(Read{}, Fill{0, ctx.program.size}); }
  };

  using Procedures = evener::Procedures<Root, Fill, Read>;
};

// The count, the sum and the largest of some numbers. No atomic instruction merges it.
struct Statistics {
  struct Value {
    std::uint64_t count, sum, max;

    [[nodiscard]] EVENER_HOST_DEVICE std::uint64_t get_hash() const {
      return splitmix64(count + splitmix64(sum)) + max;
    }
  };

  EVENER_HOST_DEVICE static Value identity() { return {}; }
  EVENER_HOST_DEVICE static Value merge(const Value& a, const Value& b) {
    return {a.count + b.count, a.sum + b.sum, evener::stl::max(a.max, b.max)};
  }
};

// Reduces the numbers below `count`. Each thread of a child gives one.
template <unsigned Threads>
struct ReducedStatistics {
  enum class Shape : std::uint8_t { range, subtree, nested_joins };

  struct Merge {
    static constexpr unsigned threads = Threads;
    using Joins = evener::Reduction<Statistics>;
    using Returns = Statistics::Value;
    bool is_root;

    EVENER_DEVICE void run(auto& ctx) const {
      if (ctx.rank != threads - 1) return;
      is_root ? ctx.result.add(ctx.reduced().get_hash()) : ctx.give(ctx.reduced());
    }
  };

  struct Node {
    static constexpr unsigned threads = Threads;
    using Returns = Statistics::Value;
    unsigned count;
    Shape shape;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      if (index * threads >= count) return;
      if (const std::uint64_t number = index * threads + ctx.rank; number < count)
        ctx.give(Statistics::Value{1, number, number});
      if (ctx.rank != 0 || shape == Shape::range) return;
      const auto spawn_children = [&](auto&& target) {
        for (std::uint64_t child = 1; child <= 3; ++child) target.spawn_at(3 * index + child, *this);
      };
      shape == Shape::subtree ? spawn_children(ctx.in_join()) : spawn_children(ctx.open_join(Merge{false}, 0));
    }
  };

  struct Root {
    Node node;

    EVENER_DEVICE void run(auto& ctx) const {
      ctx.join_each(Merge{true}, node.shape == Shape::range ? evener::divide_up(node.count, Threads) : 1, node);
    }
  };

  using Procedures = evener::Procedures<Root, Node, Merge>;
};

// Two reductions of one type, which atomic instructions merge. Child 0 gives 2^24, and each other child gives 1.
struct ReducedFloats {
  template <class Kind>
  struct Read {
    using Joins = evener::Reduction<Kind>;

    EVENER_DEVICE void run(auto& ctx) const { ctx.result.add(static_cast<std::uint64_t>(ctx.reduced())); }
  };

  struct Term {
    using Returns = float;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const { ctx.give(index == 0 ? 0x1p24F : 1.0F); }
  };

  struct Root {
    unsigned term_count;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      if (index % 2 == 0) return ctx.join_each(Read<evener::Sum<float>>{}, term_count, Term{});
      ctx.join_each(Read<evener::Max<float>>{}, term_count, Term{});
    }
  };

  using Procedures = evener::Procedures<Root, Term, Read<evener::Sum<float>>, Read<evener::Max<float>>>;
};

// The threads of a task open one join of `Results`. Thread r spawns r % 4 * `scale` children, with consecutive indices.
template <class Results, unsigned Threads>
struct JoinTogether {
  static constexpr unsigned children_per_scale = Threads / 4 * 6;

  struct Fork {
    static constexpr unsigned threads = Threads;
    unsigned scale;
    int declared_excess;  // of the last thread's child_count, over the children that it spawns

    EVENER_DEVICE void run(auto& ctx) const {
      const unsigned child_count = ctx.rank % 4 * scale, first = ctx.exclusive_scan(child_count);
      typename Results::Check check{};
      check.tag.bytes.back() = ctx.rank == 0 ? 7 : 0;
      auto join = ctx.open_join_together(
          check, child_count + static_cast<unsigned>(ctx.rank == threads - 1 ? declared_excess : 0));
      if (child_count == 0) return;
      for (unsigned i = 0; i < child_count; ++i) join.spawn_at(first + i, typename Results::Child{});
    }
  };

  using Procedures = evener::Procedures<Fork>;
};

using SmallResults = JoinResults<3, 1, 1>;
using LargeResults = JoinResults<640, 128, 64>;
using NarrowTogether = JoinTogether<SmallResults, 12>;
using WideTogether = JoinTogether<LargeResults, 96>;
using NarrowJoinProgram =
    CombinedProgram<SmallResults, JoinMisuse, JoinLoop, ReducedStatistics<1>, ReducedFloats, NarrowTogether>;
using WideJoinProgram = CombinedProgram<LargeResults, JoinSubtree, ReducedStatistics<64>, WideTogether>;

TEST_CASE("A continuation receives any number of results, of any size, in order") {
  const auto check = []<class ProgramT, class Part>(ProgramT program, Part, unsigned max_child_count) {
    for_each_runtime<ProgramT>([&](auto& runtime) {
      for (const unsigned child_count : {0U, 1U, 4U, 32U, 33U, 160U, 400U, max_child_count}) {
        INFO(child_count << " children");
        CHECK(runtime.run(program, typename Part::Fork{child_count}).result == 1 + 2 * child_count);
      }
    });
  };
  check(NarrowJoinProgram(), SmallResults(), select_for_backend(3000U, 300'000U));
  check(WideJoinProgram(), LargeResults(), select_for_backend(500U, 100'000U));
}

TEST_CASE("An invalid join is an error that names the procedure, and the runtime is reusable") {
  evener::Runtime<NarrowJoinProgram> runtime;
  const auto check_rejected = [&](JoinMisuse::Violation violation, const std::string& message) {
    CHECK_THROWS_WITH(runtime.run(JoinMisuse{violation}, JoinMisuse::Root{}), EVENER_CONTAINS(message));
    CHECK(runtime.run({}, JoinMisuse::Root{}).result == 10);
  };
  check_rejected(JoinMisuse::Violation::no_result, "Child ended with no result");
  check_rejected(JoinMisuse::Violation::two_results, "Child has several results");
  check_rejected(JoinMisuse::Violation::two_successors, "Child has several results");
  check_rejected(JoinMisuse::Violation::too_many_children, "Sum got more children than its capacity");
  check_rejected(JoinMisuse::Violation::too_large, "Sum got more children than its capacity");
}

TEST_CASE("A reduction merges all that its children and their successors give") {
  const auto check = []<class ProgramT, class Part>(ProgramT program, Part) {
    for_each_runtime<ProgramT>([&](auto& runtime) {
      for (const auto shape : {Part::Shape::range, Part::Shape::subtree, Part::Shape::nested_joins}) {
        for (const unsigned count : {0U, 1U, 100U, select_for_backend(3000U, 2'000'000U)}) {
          INFO(count << " numbers, shape " << static_cast<int>(shape));
          const Statistics::Value expected{count, sum_below(count), std::max(count, 1U) - 1};
          CHECK(runtime.run(program, typename Part::Root{{count, shape}}).result == expected.get_hash());
        }
      }
    });
  };
  check(NarrowJoinProgram(), ReducedStatistics<1>());
  check(WideJoinProgram(), ReducedStatistics<64>());
}

TEST_CASE("Reductions of one type keep their own operators, and a sum of floats does not stall") {
  constexpr unsigned pair_count = 20;
  for_each_runtime<NarrowJoinProgram>([](auto& runtime) {
    for (const unsigned term_count : {3U, 101U}) {
      CHECK(runtime.run_each({}, 2 * pair_count, ReducedFloats::Root{term_count}).result ==
            pair_count * ((2U << 24) + term_count - 1));
    }
  });
}

TEST_CASE("A reduction's memory does not grow with the number of results") {
  using Part = ReducedStatistics<1>;
  constexpr unsigned count = select_for_backend(60'000U, 3'000'000U);
  evener::Runtime<NarrowJoinProgram> runtime({.blocks = 2, .warps_per_block = 2});
  for (const auto shape : {Part::Shape::range, Part::Shape::nested_joins})
    CHECK(runtime.run({}, Part::Root{{count, shape}}).report.peak_bytes < count * sizeof(Statistics::Value) / 4);
}

TEST_CASE("The threads of a task open one join, whose results are in the order of their ranks") {
  const auto check = []<class ProgramT, class Part>(ProgramT program, Part) {
    for_each_runtime<ProgramT>([&](auto& runtime) {
      for (const unsigned scale : {0U, 1U, 3U}) {
        const std::vector forks(7, typename Part::Fork{scale, 0});
        CHECK(runtime.run(program, forks).result == forks.size() * (1 + 2 * scale * Part::children_per_scale));
      }
    });
    evener::Runtime<ProgramT> runtime;
    CHECK_THROWS_WITH(runtime.run(program, typename Part::Fork{1, 1}), EVENER_CONTAINS("Check got fewer children"));
    CHECK_THROWS_WITH(runtime.run(program, typename Part::Fork{1, -1}), EVENER_CONTAINS("Check got more children"));
    CHECK(runtime.run(program, typename Part::Fork{0, 0}).result == 1);
  };
  check(NarrowJoinProgram(), NarrowTogether());
  check(WideJoinProgram(), WideTogether());
}

TEST_CASE("Frames that one warp allocates and others free are reused") {
  constexpr unsigned width = 1000, iteration_count = select_for_backend(60U, 200U);
  evener::Runtime<NarrowJoinProgram> runtime({.blocks = 2, .warps_per_block = 2});
  const auto [result, report] = runtime.run(JoinLoop{width}, JoinLoop::Start{iteration_count});
  CHECK(result == width * iteration_count);
  CHECK(report.peak_bytes < width * iteration_count * 32 / 3);
}

TEST_CASE("Join depth is limited only by the pool") {
  evener::Runtime<NarrowJoinProgram> runtime({.pool_bytes = 1 << 20});
  CHECK_THROWS_AS(runtime.run({}, JoinLoop::Recurse{~0U}), evener::PoolExhausted);
  const auto [result, report] = runtime.run({}, JoinLoop::Recurse{10'000});
  CHECK(result == 1);
  CHECK(report.tasks == 20'001);
}

TEST_CASE("A continuation waits for an entire subtree, and sees its writes") {
  for_each_runtime<WideJoinProgram>([](auto& runtime) {
    const unsigned size = select_for_backend(2000U, 3'000'000U);
    const evener::Buffer<unsigned> cells(size);
    CHECK(runtime.run(JoinSubtree{cells.data(), size}, JoinSubtree::Root{}).result == sum_below(size));
  });
}

}  // namespace
}  // namespace test
