#include "sequential.hpp"

#include <algorithm>
#include <cmath>

namespace apps {

std::vector<double> solve_sequentially(const TriangularSystem& system) {
  std::vector<double> x(system.get_row_count());
  for (unsigned row = 0; row < x.size(); ++row) {
    double remainder = system.rhs[row];
    for (unsigned index = system.offsets[row]; index < system.offsets[row + 1]; ++index)
      remainder -= system.values[index] * x[system.columns[index]];
    x[row] = remainder / system.diagonal[row];
  }
  return x;
}

bool is_close_to(std::span<const double> x, std::span<const double> expected) {
  // The second term covers a value that results from cancellation, whose relative error is unbounded.
  constexpr double value_tolerance = 1e-8, norm_tolerance = 1e-11;
  double norm = 0;
  for (const double value : expected) norm = std::max(norm, std::abs(value));
  return std::isfinite(norm) && std::ranges::equal(x, expected, [=](double value, double expected_value) {
           return std::abs(value - expected_value) <=
                  value_tolerance * std::abs(expected_value) + norm_tolerance * norm;
         });
}

}  // namespace apps
