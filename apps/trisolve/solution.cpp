#include "solution.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "text/message.hpp"

namespace apps {

void validate_finite_solution(std::span<const double> x) {
  for (std::size_t row = 0; row < x.size(); ++row) {
    if (!std::isfinite(x[row]))
      throw_error({"the solution is not finite: x overflows the range of a double in row ", row + 1});
  }
}

double sum_solution(std::span<const double> x) {
  return static_cast<double>(std::accumulate(x.begin(), x.end(), 0.0L));
}

// A product of two doubles cannot overflow a long double.
double compute_relative_residual(const TriangularSystem& system, std::span<const double> x) {
  long double residual_norm = 0, matrix_norm = 0, solution_norm = 0, rhs_norm = 0;
  for (unsigned row = 0; row < system.get_row_count(); ++row) {
    const long double diagonal = system.diagonal[row], rhs = system.rhs[row], solution = x[row];
    long double residual = rhs - diagonal * solution, row_norm = std::abs(diagonal);
    for (unsigned index = system.offsets[row]; index < system.offsets[row + 1]; ++index) {
      const long double value = system.values[index];
      residual -= value * x[system.columns[index]];
      row_norm += std::abs(value);
    }
    residual_norm = std::max(residual_norm, std::abs(residual));
    matrix_norm = std::max(matrix_norm, row_norm);
    solution_norm = std::max(solution_norm, std::abs(solution));
    rhs_norm = std::max(rhs_norm, std::abs(rhs));
  }
  return residual_norm == 0 ? 0 : static_cast<double>(residual_norm / (matrix_norm * solution_norm + rhs_norm));
}

void write_solution(std::span<const double> x, const std::function<void(std::string_view)>& write) {
  constexpr std::size_t values_per_chunk = 4096, max_value_bytes = 24;
  std::vector<char> buffer(values_per_chunk * (max_value_bytes + 1));
  for (std::size_t begin = 0; begin < x.size(); begin += values_per_chunk) {
    char* cursor = buffer.data();
    for (const double value : x.subspan(begin, std::min(values_per_chunk, x.size() - begin))) {
      cursor = std::to_chars(cursor, cursor + max_value_bytes, value).ptr;
      *cursor++ = '\n';
    }
    write({buffer.data(), cursor});
  }
}

}  // namespace apps
