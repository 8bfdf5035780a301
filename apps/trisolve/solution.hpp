// Validation, statistics and output of a solution x.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "triangular_system.hpp"

namespace apps {

// Throws evener::Error for the first row of `x` that is infinite or NaN.
void validate_finite_solution(std::span<const double> x);

// The result is infinite if the sum exceeds the range of a double.
double sum_solution(std::span<const double> x);

// The normwise backward error, ||b - L x|| / (||L|| ||x|| + ||b||) in the max norm, or 0 if b and x are zero.
double compute_relative_residual(const TriangularSystem& system, std::span<const double> x);

// Passes `x` to `write` in chunks, one value a line, in the shortest form that parses to the same double.
void write_solution(std::span<const double> x, const std::function<void(std::string_view)>& write);

}  // namespace apps
