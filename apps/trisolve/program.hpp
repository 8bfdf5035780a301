#pragma once

#include <evener/algorithms.hpp>
#include <evener/stl.hpp>

// Solves L x = b by forward substitution, with one task for each row. A row waits for the rows that its columns name.
struct TriangularSolve {
  static constexpr unsigned entries_in_flight = 4;  // more lengthen each poll, and fewer add waits

  const unsigned *offsets, *columns;  // of the entries below the diagonal
  const double *values, *diagonal, *rhs;
  double* x;

  struct Row {
    using Publishes = double;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t row) const {
      const TriangularSolve& system = ctx.program;
      const unsigned end = system.offsets[row + 1];
      const double diagonal = system.diagonal[row];
      double sum = system.rhs[row];
      for (unsigned first = system.offsets[row], count = 0; first != end; first += count) {
        // These loads come before the waits, so that they are not on the critical path.
        count = evener::stl::min(end - first, unsigned{entries_in_flight});
        evener::stl::array<unsigned, entries_in_flight> columns{};
        evener::stl::array<double, entries_in_flight> values{};
        EVENER_UNROLL
        for (unsigned i = 0; i < entries_in_flight; ++i) {
          if (i < count) columns[i] = system.columns[first + i], values[i] = system.values[first + i];
        }
        const auto solutions = ctx.wait_for_all(columns, count);
        EVENER_UNROLL
        for (unsigned i = 0; i < entries_in_flight; ++i) sum -= values[i] * solutions[i];
      }
      const double solution = sum / diagonal;
      ctx.publish(solution, evener::Order::relaxed);
      system.x[row] = solution;
    }
  };

  using Procedures = evener::Ordered<Row>::Procedures;
};
