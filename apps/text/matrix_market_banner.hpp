// The first line of a Matrix Market file: "%%MatrixMarket OBJECT FORMAT FIELD SYMMETRY".
#pragma once

#include <optional>

#include "tokenizer.hpp"

namespace apps {

struct MatrixMarketBanner {
  enum class Object : std::uint8_t { matrix, vector };
  enum class Format : std::uint8_t { coordinate, array };
  enum class Field : std::uint8_t { real, pattern, complex };  // real includes the integer types
  enum class Symmetry : std::uint8_t { general, symmetric, skew_symmetric, hermitian };

  Object object = Object::matrix;
  Format format = Format::coordinate;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
};

// Whether the current line is a banner, valid or not.
inline bool is_matrix_market_banner(Tokenizer& tokenizer) {
  const std::string_view line = tokenizer.get_line();
  if (!line.starts_with('%')) return false;
  const std::string words = normalize_name(line);
  return words.starts_with("matrixmarketmatrixcoordinate") || words.starts_with("matrixmarketmatrixarray") ||
         normalize_name(line.substr(0, line.find_first_of(" \t"))) == "matrixmarket";
}

// Ignores letter case, spacing and punctuation. Returns nothing if a keyword is missing or unknown.
inline std::optional<MatrixMarketBanner> parse_matrix_market_banner(std::string_view line) {
  using enum MatrixMarketBanner::Object;
  using enum MatrixMarketBanner::Format;
  using enum MatrixMarketBanner::Field;
  using enum MatrixMarketBanner::Symmetry;
  const std::string words = normalize_name(line);
  std::string_view remaining = words;
  const auto consume_word = [&](std::string_view word) {
    if (!remaining.starts_with(word)) return false;
    remaining.remove_prefix(word.size());
    return true;
  };
  const auto consume_keyword = [&]<class Enum>(Enum& target,
                                               std::initializer_list<std::pair<std::string_view, Enum>> keywords) {
    for (const auto& [keyword, value] : keywords) {
      target = value;
      if (consume_word(keyword)) return true;
    }
    return false;
  };
  MatrixMarketBanner banner;
  const bool is_valid = consume_word("matrixmarket") &&
                        consume_keyword(banner.object, {{"matrix", matrix}, {"vector", vector}}) &&
                        consume_keyword(banner.format, {{"coordinate", coordinate}, {"array", array}}) &&
                        consume_keyword(banner.field, {{"real", real},
                                                       {"double", real},
                                                       {"integer", real},
                                                       {"unsignedinteger", real},
                                                       {"pattern", pattern},
                                                       {"complex", complex}}) &&
                        consume_keyword(banner.symmetry, {{"general", general},
                                                          {"symmetric", symmetric},
                                                          {"skewsymmetric", skew_symmetric},
                                                          {"hermitian", hermitian}});
  return is_valid && remaining.empty() ? std::optional(banner) : std::nullopt;
}

}  // namespace apps
