// The reference solver, on the host.
#pragma once

#include <span>
#include <vector>

#include "triangular_system.hpp"

namespace apps {

// Forward substitution.
std::vector<double> solve_sequentially(const TriangularSystem& system);

// Whether the sizes are equal, all values are finite, and |x[i] - expected[i]| <= 1e-8 |expected[i]| + 1e-11 max
// |expected| for each i. The tolerance allows for fused multiply-add and for another order of summation.
bool is_close_to(std::span<const double> x, std::span<const double> expected);

}  // namespace apps
