#pragma once

#include <string_view>

#include "triangular_system.hpp"

namespace apps {

// Returns the lower triangle of the Matrix Market file `text`, with a right-hand side of ones. Time and memory are
// linear in the size of `text`. Throws evener::Error, which names `path` and the line or the row.
TriangularSystem parse_lower_triangle(std::string_view text, std::string_view path);

}  // namespace apps
