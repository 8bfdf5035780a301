#pragma once

#include <vector>

namespace apps {

// L x = b, for a lower-triangular L. Its entries below the diagonal are in CSR form, with ascending columns in each
// row.
struct TriangularSystem {
  std::vector<unsigned> offsets{0};  // one for each row, and one for the end
  std::vector<unsigned> columns{};
  std::vector<double> values{};
  std::vector<double> diagonal{};  // none is zero
  std::vector<double> rhs{};

  [[nodiscard]] unsigned get_row_count() const { return static_cast<unsigned>(diagonal.size()); }
};

struct TriangularSolution {
  std::vector<double> x{};
  unsigned level_count = 0;  // the rows in the longest chain of dependencies
  double analysis_ms = 0;
};

}  // namespace apps
