// Reads the entries of a real Matrix Market matrix or vector, one at a time and in constant memory.
#pragma once

#include "text/matrix_market_banner.hpp"

namespace apps {

struct MatrixEntry {
  unsigned row = 0, column = 0;  // zero-based
  double value = 0;
};

// All errors are evener::Error, and name the line.
class MatrixEntryReader {
 public:
  static constexpr unsigned max_row_count = (1U << 30) - 1, max_entry_count = UINT32_MAX;

  // The current line of `tokenizer` must be the banner. The constructor advances it to the size line.
  explicit MatrixEntryReader(Tokenizer& tokenizer);

  // As the size line declares them. A "vector" object has one column.
  [[nodiscard]] unsigned get_row_count() const { return row_count_; }
  [[nodiscard]] unsigned get_column_count() const { return column_count_; }

  // An upper bound on the entries that remain, from both the size line and the size of the text.
  [[nodiscard]] std::size_t get_max_remaining_count() const;

  // Returns false at the end of the file. It skips the zeros of an array outside the diagonal. Unless the matrix is
  // general, an entry above the diagonal is returned as its transposed entry.
  bool read_entry(MatrixEntry& entry);

  void validate_square() const;

 private:
  using Banner = MatrixMarketBanner;

  void parse_banner();
  void parse_size_line();
  bool read_entry_line();
  MatrixEntry parse_coordinate_entry();
  MatrixEntry parse_array_entry();
  [[nodiscard]] unsigned parse_integer(std::string_view name, std::string_view text, unsigned min_value,
                                       unsigned max_value) const;
  [[nodiscard]] unsigned get_first_array_row(unsigned column) const;

  Tokenizer& tokenizer_;
  Banner banner_;
  unsigned row_count_ = 0, column_count_ = 1;
  std::uint64_t entry_count_ = 0, read_count_ = 0;
  unsigned array_row_ = 0, array_column_ = 0;  // of the next value; arrays are column-major
};

// Parses `text`, a field of the current line of `tokenizer`. Throws unless it is a finite double.
double parse_finite_value(const Tokenizer& tokenizer, std::string_view text);

}  // namespace apps
