#include "matrix_entry_reader.hpp"

#include <algorithm>
#include <cmath>

#include "graph/formats/line_kinds.hpp"
#include "text/numbers.hpp"

namespace apps {

MatrixEntryReader::MatrixEntryReader(Tokenizer& tokenizer) : tokenizer_(tokenizer) {
  parse_banner();
  if (!read_data_line(tokenizer_)) tokenizer_.fail({"the file ends before the size line"});
  parse_size_line();
  array_row_ = get_first_array_row(0);
}

void MatrixEntryReader::parse_banner() {
  const std::optional<Banner> banner = parse_matrix_market_banner(tokenizer_.get_line());
  if (!banner) {
    tokenizer_.fail(
        {"the banner must declare matrix, then coordinate or array, then real, integer or pattern, then "
         "general, symmetric or skew-symmetric"});
  }
  banner_ = *banner;
  if (banner_.field == Banner::Field::complex)
    tokenizer_.fail({"complex values are not supported; the field must be real, integer or pattern"});
  if (banner_.field == Banner::Field::pattern && banner_.format == Banner::Format::array)
    tokenizer_.fail({"the field of an array must be real or integer, not pattern"});
}

void MatrixEntryReader::parse_size_line() {
  const bool is_matrix = banner_.object == Banner::Object::matrix, is_array = banner_.format == Banner::Format::array;
  const Fields fields = tokenizer_.split_fields();
  if (fields.size() != (is_matrix ? 2U : 1U) + (is_array ? 0U : 1U))
    tokenizer_.fail_expected(format_message({"\"ROWS", is_matrix ? " COLUMNS" : "", is_array ? "\"" : " ENTRIES\""}));
  row_count_ = parse_integer("row count", fields[0], 1, max_row_count);
  if (is_matrix) column_count_ = parse_integer("column count", fields[1], 1, max_row_count);
  if (banner_.symmetry != Banner::Symmetry::general) validate_square();
  if (!is_array) {
    entry_count_ = parse_integer("entry count", fields.back(), 0, max_entry_count);
    return;
  }
  const std::uint64_t first_column_length = row_count_ - get_first_array_row(0);
  entry_count_ = banner_.symmetry == Banner::Symmetry::general ? first_column_length * column_count_
                                                               : first_column_length * (first_column_length + 1) / 2;
  if (entry_count_ > max_entry_count)
    tokenizer_.fail({"the array's entry count (", entry_count_, ") exceeds the maximum (", max_entry_count, ")"});
}

void MatrixEntryReader::validate_square() const {
  if (row_count_ != column_count_)
    tokenizer_.fail({"the matrix must be square, not ", row_count_, " by ", column_count_});
}

std::size_t MatrixEntryReader::get_max_remaining_count() const {
  const std::size_t min_line_bytes = banner_.format == Banner::Format::array ? 2 : 4;
  return std::min<std::uint64_t>(entry_count_ - read_count_,
                                 tokenizer_.get_remaining_text().size() / min_line_bytes + 1);
}

bool MatrixEntryReader::read_entry(MatrixEntry& entry) {
  const bool is_array = banner_.format == Banner::Format::array;
  while (read_entry_line()) {
    entry = is_array ? parse_array_entry() : parse_coordinate_entry();
    if (!is_array || entry.value != 0 || entry.row == entry.column) return true;
  }
  return false;
}

bool MatrixEntryReader::read_entry_line() {
  if (!read_data_line(tokenizer_)) {
    if (read_count_ == entry_count_) return false;
    tokenizer_.fail({"the size line declares ", entry_count_, " entries, but the file ends after ", read_count_});
  }
  if (++read_count_ > entry_count_)
    tokenizer_.fail({"the size line declares ", entry_count_, " entries, but this is entry ", read_count_});
  return true;
}

MatrixEntry MatrixEntryReader::parse_coordinate_entry() {
  const bool is_matrix = banner_.object == Banner::Object::matrix, has_value = banner_.field != Banner::Field::pattern;
  const Fields fields = tokenizer_.split_fields();
  if (fields.size() != (is_matrix ? 2U : 1U) + (has_value ? 1U : 0U))
    tokenizer_.fail_expected(format_message({"\"ROW", is_matrix ? " COLUMN" : "", has_value ? " VALUE\"" : "\""}));
  const unsigned row = parse_integer("row index", fields[0], 1, row_count_) - 1;
  const unsigned column = is_matrix ? parse_integer("column index", fields[1], 1, column_count_) - 1 : 0;
  const double value = has_value ? parse_finite_value(tokenizer_, fields.back()) : 1;
  if (column <= row || banner_.symmetry == Banner::Symmetry::general) return {row, column, value};
  return {column, row, banner_.symmetry == Banner::Symmetry::skew_symmetric ? -value : value};
}

MatrixEntry MatrixEntryReader::parse_array_entry() {
  const Fields fields = tokenizer_.split_fields();
  if (fields.size() != 1) tokenizer_.fail_expected("one value");
  const MatrixEntry entry{array_row_, array_column_, parse_finite_value(tokenizer_, fields[0])};
  if (++array_row_ == row_count_) array_row_ = get_first_array_row(++array_column_);
  return entry;
}

unsigned MatrixEntryReader::parse_integer(std::string_view name, std::string_view text, unsigned min_value,
                                          unsigned max_value) const {
  if (unsigned integer = 0; try_parse_number(text, integer) && integer >= min_value && integer <= max_value)
    return integer;
  // numpy.savetxt and MATLAB's save -ascii write indices in floating-point notation.
  if (const std::optional<double> real = parse_real(text);
      real && *real >= min_value && *real <= max_value && *real == std::trunc(*real))
    return static_cast<unsigned>(*real);
  tokenizer_.fail(
      {"the ", name, " must be an integer from ", min_value, " to ", max_value, ", not ", quote_excerpt(text)});
}

// A symmetric array stores its lower triangle, and a skew-symmetric one omits the diagonal too.
unsigned MatrixEntryReader::get_first_array_row(unsigned column) const {
  if (banner_.symmetry == Banner::Symmetry::general) return 0;
  return banner_.symmetry == Banner::Symmetry::skew_symmetric ? column + 1 : column;
}

double parse_finite_value(const Tokenizer& tokenizer, std::string_view text) {
  if (const std::optional<double> value = parse_real(text); value && std::isfinite(*value)) return *value;
  tokenizer.fail({"a value must be a finite number in the range of a double, not ", quote_excerpt(text)});
}

}  // namespace apps
