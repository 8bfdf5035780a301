// The examples of docs/ordering.md and docs/ordered-ranges.md.
#include <evener/algorithms.hpp>
#include <evener/stl.hpp>
#include <iostream>

// Counts the divisors of all numbers from 1 to 64.
struct Divisors {
  struct Divide {
    using Returns = unsigned;
    unsigned number;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      if (number % (index + 1) == 0) ctx.give(1U);
    }
  };

  struct Total {
    using Joins = evener::Reduction<evener::Sum<unsigned>>;

    EVENER_DEVICE void run(auto& ctx) const { ctx.result.add(ctx.reduced()); }
  };

  struct Fork {
    static constexpr int threads = 64;

    EVENER_DEVICE void run(auto& ctx) const {
      const unsigned number = ctx.rank + 1;
      auto join = ctx.open_join_together(Total{}, number);
      join.spawn_each(number, Divide{number});
    }
  };

  using Procedures = evener::Procedures<Fork, Divide, Total>;
  using Result = evener::Sum<unsigned>;
};

// Counts the paths from node 0 to the last, where each node leads to the next three.
struct Paths {
  evener::DependenciesRef dependencies;
  unsigned* paths_to;
  unsigned nodes;

  struct Node {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      const auto node = static_cast<unsigned>(index);
      unsigned paths = node == 0 ? 1 : 0;
      for (unsigned back = 1; back <= 3 && back <= node; ++back) paths += ctx.program.paths_to[node - back];
      ctx.program.paths_to[node] = paths;
      const auto successor = [&](unsigned i) { return node + 1 + i; };
      ctx.signal_each(evener::stl::min(3U, ctx.program.nodes - 1 - node), successor, Node{});
    }
  };

  using Procedures = evener::Procedures<Node>;
};

// Halves every number, phase after phase, until all are 0.
struct Halving {
  unsigned* numbers;
  unsigned count;
  std::uint64_t* halved_before;

  struct Halve {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t i) const {
      if (ctx.program.numbers[i] != 0) ctx.result.add(1);
      ctx.program.numbers[i] /= 2;
    }
  };

  EVENER_DEVICE void between_phases(auto& ctx, std::uint64_t halved) const {
    if (halved != *halved_before) ctx.spawn_each(count, Halve{});
    *halved_before = halved;
  }

  using Procedures = evener::Procedures<Halve>;
  using Result = evener::Sum<std::uint64_t>;
};

// Finds the fewest steps from 1 to the goal, where a step adds 1 or triples.
struct Search {
  unsigned goal;

  struct Step {
    unsigned value, steps;
    std::uint64_t triples;  // a bit for each step

    [[nodiscard]] EVENER_DEVICE unsigned cost() const { return steps; }

    EVENER_DEVICE void run(auto& ctx) const {
      if (value > ctx.program.goal || steps >= ctx.best().score()) return;
      if (value == ctx.program.goal) return ctx.best().offer(steps, triples);
      ctx.spawn(Step{value + 1, steps + 1, triples << 1});
      ctx.spawn(Step{value * 3, steps + 1, triples << 1 | 1});
    }
  };

  using Procedures = evener::Procedures<Step>;
  using Best = evener::Lowest<unsigned, std::uint64_t>;
};

// Replaces each number with the sum of it and all before it, in one pass.
struct PrefixSum {
  static constexpr unsigned tile_size = 32;
  std::uint64_t* numbers;

  struct Tile {
    static constexpr int threads = tile_size;
    using Publishes = std::uint64_t;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t tile) const {
      std::uint64_t& number = ctx.program.numbers[tile * tile_size + ctx.rank];
      number = ctx.inclusive_scan(number);
      if (tile != 0) number += ctx.wait_for(tile - 1);
      if (ctx.rank == tile_size - 1) ctx.publish(number);
    }
  };

  using Procedures = evener::Ordered<Tile>::Procedures;
};

int main() {
  std::cout << evener::Runtime<Divisors>().run({}, Divisors::Fork{}).result << " divisors\n";

  const std::vector<unsigned> predecessors{0, 1, 2, 3, 3, 3, 3, 3};
  const evener::Dependencies dependencies(predecessors);
  const evener::Buffer<unsigned> paths_to(8);
  evener::Runtime<Paths>().run_each({dependencies.ref(), paths_to.data(), 8}, 1, Paths::Node{});
  std::cout << paths_to.to_host().back() << " paths\n";

  const evener::Buffer<unsigned> numbers(std::vector{5U, 1000U, 64U});
  const evener::Buffer<std::uint64_t> halved(1);
  const Halving halving{numbers.data(), 3, halved.data()};
  std::cout << evener::Runtime<Halving>().run_each(halving, 3, Halving::Halve{}).report.phases << " phases\n";

  const auto [result, report, best] = evener::Runtime<Search>().run({.goal = 100}, Search::Step{1, 0, 0});
  if (best) std::cout << best->score << " steps: " << best->witness << '\n';

  const evener::Buffer<std::uint64_t> terms(std::vector<std::uint64_t>(320, 2));
  const evener::OrderedRange<std::uint64_t> tiles(terms.size() / PrefixSum::tile_size);
  evener::Runtime<PrefixSum>().run({terms.data()}, evener::Ordered(tiles.ref(), PrefixSum::Tile{}));
  std::cout << terms.to_host().back() << " in all\n";
}
