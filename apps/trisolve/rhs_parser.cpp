#include "rhs_parser.hpp"

#include <algorithm>
#include <cmath>

#include "graph/formats/line_kinds.hpp"
#include "matrix_entry_reader.hpp"
#include "text/numbers.hpp"

namespace apps {
namespace {

std::string format_rhs_length_error(std::size_t length, unsigned row_count) {
  return format_message(
      {"the length of the right-hand side (", length, ") differs from the row count of the matrix (", row_count, ")"});
}

std::vector<double> parse_matrix_market_rhs(Tokenizer& tokenizer, unsigned row_count) {
  MatrixEntryReader reader(tokenizer);
  if (reader.get_row_count() != 1 && reader.get_column_count() != 1) {
    tokenizer.fail({"the right-hand side must be a vector of length ", row_count, ", not a matrix of ",
                    reader.get_row_count(), " by ", reader.get_column_count()});
  }
  const unsigned length = std::max(reader.get_row_count(), reader.get_column_count());
  if (length != row_count) tokenizer.fail({format_rhs_length_error(length, row_count)});

  std::vector<double> rhs(row_count);
  for (MatrixEntry entry; reader.read_entry(entry);) {
    const unsigned index = std::max(entry.row, entry.column);
    rhs[index] += entry.value;
    if (!std::isfinite(rhs[index]))
      tokenizer.fail({"the sum of the entries in row ", index + 1, " overflows the range of a double"});
  }
  return rhs;
}

// A line that holds only invalid values, such as "nan" or "1e999", is not a title, so that it is reported.
bool is_rhs_title(Tokenizer& tokenizer) {
  const Fields fields = split_row(tokenizer);
  const auto is_text = [](std::string_view field) {
    return !field.empty() && !std::string_view("0123456789+-.").contains(field.front()) && !parse_real(field);
  };
  return fields.empty() || (!starts_with_number(fields) && std::ranges::any_of(fields, is_text));
}

// Skips the comments and titles before the first value. Returns the last title, or an empty view.
std::string_view skip_rhs_titles(Tokenizer& tokenizer) {
  std::string_view title;
  for (std::size_t title_count = 0; title_count < max_title_count && tokenizer.read_nonblank_line();) {
    const std::string_view line = tokenizer.get_line();
    // Otherwise the size line after a malformed banner would be read as values.
    if (line.contains("%%") && normalize_name(line).contains("matrixmarket"))
      tokenizer.fail_expected("a valid Matrix Market banner");
    if (is_comment(line)) continue;
    if (!is_rhs_title(tokenizer)) {
      tokenizer.unread_line();
      break;
    }
    title = line;
    ++title_count;
  }
  return title;
}

std::vector<double> parse_plain_rhs(Tokenizer& tokenizer, unsigned row_count) {
  const std::string_view title = skip_rhs_titles(tokenizer);
  std::vector<double> rhs;
  bool has_comma = false;
  Tokenizer cell_splitter = tokenizer;  // a split invalidates the previous fields of the same tokenizer
  while (read_data_line(tokenizer)) {
    const std::string_view line = tokenizer.get_line();
    has_comma = has_comma || line.contains(',');
    for (const std::string_view cell : tokenizer.split_fields({.separator = line.contains(';') ? ';' : ','})) {
      if (cell.empty()) tokenizer.fail({"value ", rhs.size() + 1, " is empty"});
      for (const std::string_view field : cell_splitter.split_text(cell, ' '))
        rhs.push_back(parse_finite_value(tokenizer, field));
    }
  }
  if (rhs.size() == row_count) return rhs;

  std::string hint;
  if (rhs.size() > row_count && has_comma) hint = "; every comma separates two values";
  if (rhs.size() < row_count && !title.empty())
    hint = format_message(
        {"; line ", tokenizer.get_line_number(title), ", ", quote_excerpt(title), ", was read as a title"});
  tokenizer.fail_input({format_rhs_length_error(rhs.size(), row_count), hint});
}

}  // namespace

std::vector<double> parse_rhs(std::string_view text, std::string_view path, unsigned row_count) {
  Tokenizer tokenizer(text, get_input_name(path));
  if (Tokenizer banner = tokenizer; seek_header(banner, is_matrix_market_banner))
    return parse_matrix_market_rhs(banner, row_count);
  return parse_plain_rhs(tokenizer, row_count);
}

}  // namespace apps
