#pragma once

#include <evener/evener.hpp>

// The Fibonacci numbers by plain recursion. Every call is a task and every sum a join, with no cutoff.
struct Fib {
  struct Add {
    using Joins = std::uint64_t;
    using Returns = std::uint64_t;

    EVENER_DEVICE void run(auto& ctx) const { ctx.give(ctx.results()[0] + ctx.results()[1]); }
  };

  struct Call {
    using Returns = std::uint64_t;
    unsigned n;

    EVENER_DEVICE void run(auto& ctx) const {
      if (n < 2) return ctx.give(n);
      ctx.join(Add{}, Call{n - 1}, Call{n - 2});
    }
  };

  using Procedures = evener::Procedures<Call, Add>;
  using Result = evener::Sum<std::uint64_t>;
};
