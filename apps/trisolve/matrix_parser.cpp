#include "matrix_parser.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/formats/line_kinds.hpp"
#include "huge_pages.hpp"
#include "matrix_entry_reader.hpp"

namespace apps {
namespace {

using MatrixEntries = std::vector<MatrixEntry>;

void validate_entry_sum(const Tokenizer& tokenizer, const MatrixEntry& sum) {
  if (!std::isfinite(sum.value)) {
    tokenizer.fail_input({"the sum of the entries in row ", sum.row + 1, ", column ", sum.column + 1,
                          " overflows the range of a double"});
  }
}

// Throws for the first row whose diagonal entry is missing or zero.
std::vector<double> build_diagonal(const Tokenizer& tokenizer, const MatrixEntries& entries, unsigned row_count) {
  // If N entries are too few, one of the first N + 1 rows has none. So the allocation follows the size of the file.
  std::vector<double> diagonal(std::min<std::size_t>(row_count, entries.size() + 1));
  std::vector<bool> has_entry(diagonal.size());
  for (const auto& [row, column, value] : entries) {
    if (row >= diagonal.size()) continue;
    diagonal[row] += value;
    has_entry[row] = true;
  }
  for (unsigned row = 0; row < diagonal.size(); ++row) {
    if (diagonal[row] == 0) {
      tokenizer.fail_input({"the diagonal entry of row ", row + 1, " is ", has_entry[row] ? "zero" : "missing",
                            ", so the lower triangle is singular"});
    }
    validate_entry_sum(tokenizer, {row, row, diagonal[row]});
  }
  return diagonal;
}

// A stable counting sort by `key`, which is below `key_count`.
void sort_matrix_entries(MatrixEntries& entries, unsigned MatrixEntry::* key, unsigned key_count) {
  if (std::ranges::is_sorted(entries, {}, key)) return;
  std::vector<unsigned> next_indices(key_count + 1);
  for (const MatrixEntry& entry : entries) ++next_indices[entry.*key + 1];
  std::partial_sum(next_indices.begin(), next_indices.end(), next_indices.begin());
  MatrixEntries sorted = make_huge_page_vector<MatrixEntry>(entries.size());
  for (const MatrixEntry& entry : entries) sorted[next_indices[entry.*key]++] = entry;
  entries = std::move(sorted);
}

// Stores `entries` in `system`, in CSR form. Duplicates are summed in the order of the file.
void compress_rows(const Tokenizer& tokenizer, MatrixEntries entries, TriangularSystem& system) {
  const unsigned row_count = system.get_row_count();
  sort_matrix_entries(entries, &MatrixEntry::column, row_count);
  sort_matrix_entries(entries, &MatrixEntry::row, row_count);
  system.offsets.assign(row_count + 1, 0);
  reserve_huge_pages(system.columns, entries.size());
  reserve_huge_pages(system.values, entries.size());
  for (const auto& [row, column, value] : entries) {
    unsigned& row_length = system.offsets[row + 1];
    if (row_length != 0 && system.columns.back() == column) {
      system.values.back() += value;
      validate_entry_sum(tokenizer, {row, column, system.values.back()});
    } else {
      system.columns.push_back(column);
      system.values.push_back(value);
      ++row_length;
    }
  }
  std::partial_sum(system.offsets.begin(), system.offsets.end(), system.offsets.begin());
}

void seek_required_banner(Tokenizer& tokenizer) {
  Tokenizer start = tokenizer;
  if (seek_header(tokenizer, is_matrix_market_banner)) return;
  if (!start.read_nonblank_line()) start.fail_input({"the file is empty"});
  start.fail_expected("a banner such as \"%%MatrixMarket matrix coordinate real general\"");
}

}  // namespace

TriangularSystem parse_lower_triangle(std::string_view text, std::string_view path) {
  Tokenizer tokenizer(text, get_input_name(path));
  seek_required_banner(tokenizer);
  MatrixEntryReader reader(tokenizer);
  reader.validate_square();

  MatrixEntries diagonal_entries, lower_entries;
  reserve_huge_pages(lower_entries, reader.get_max_remaining_count());
  for (MatrixEntry entry; reader.read_entry(entry);) {
    if (entry.column == entry.row) diagonal_entries.push_back(entry);
    if (entry.column < entry.row) lower_entries.push_back(entry);
  }
  TriangularSystem system{.diagonal = build_diagonal(tokenizer, diagonal_entries, reader.get_row_count())};
  compress_rows(tokenizer, std::move(lower_entries), system);
  system.rhs.assign(system.get_row_count(), 1);
  return system;
}

}  // namespace apps
