#pragma once

#include <string_view>
#include <vector>

namespace apps {

// Parses a right-hand side: a Matrix Market vector, or plain numbers after an optional title. Throws evener::Error,
// which names `path`, unless `text` has `row_count` finite values.
std::vector<double> parse_rhs(std::string_view text, std::string_view path, unsigned row_count);

}  // namespace apps
