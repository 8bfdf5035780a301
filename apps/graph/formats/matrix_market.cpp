// Matrix Market coordinate files. Entry (i, j) is an edge from i to j.
#include "formats.hpp"
#include "line_kinds.hpp"
#include "text/matrix_market_banner.hpp"

namespace apps {
namespace {

struct MatrixType {
  bool has_values = true, is_symmetric = false;
};

MatrixType parse_matrix_type(const Tokenizer& tokenizer) {
  using Banner = MatrixMarketBanner;
  const std::optional<Banner> banner = parse_matrix_market_banner(tokenizer.get_line());
  if (banner && banner->object == Banner::Object::matrix && banner->format == Banner::Format::coordinate &&
      banner->field != Banner::Field::complex) {
    const bool is_symmetric = banner->symmetry == Banner::Symmetry::symmetric;
    if (is_symmetric || banner->symmetry == Banner::Symmetry::general)
      return {.has_values = banner->field != Banner::Field::pattern, .is_symmetric = is_symmetric};
  }
  tokenizer.fail(
      {"the banner must declare \"matrix coordinate\", then pattern, integer or real, then general or symmetric"});
}

// Advances to the size line. Without a banner, the matrix is general, and its first entry shows whether it has values.
[[gnu::cold]] MatrixType read_matrix_header(Tokenizer& tokenizer) {
  if (Tokenizer banner = tokenizer; seek_header(banner, is_matrix_market_banner)) {
    const MatrixType type = parse_matrix_type(tokenizer = banner);
    if (!read_data_line(tokenizer)) tokenizer.fail_input({"the file ends before the size line"});
    return type;
  }
  if (!seek_header(tokenizer, is_integer_row)) tokenizer.fail_expected("a Matrix Market banner or size line");
  Tokenizer entry = tokenizer;
  return {.has_values = read_data_line(entry) && entry.split_fields().size() > 2};
}

}  // namespace

bool detect_matrix_market(Tokenizer tokenizer, std::string_view) {
  return seek_header(tokenizer, is_matrix_market_banner);
}

Interpretation parse_matrix_market(EdgeCollector& collector) {
  const MatrixType type = read_matrix_header(collector.tokenizer);
  const Fields size = collector.tokenizer.split_fields();
  if (size.size() != 3) collector.tokenizer.fail_expected("\"ROWS COLUMNS ENTRIES\"");
  const std::uint64_t vertex_count = collector.parse_count(size[0]), column_count = collector.parse_count(size[1]),
                      entry_count = collector.parse_count(size[2]);
  if (vertex_count != column_count)
    collector.tokenizer.fail({"the matrix must be square, not ", vertex_count, " by ", column_count});

  collector.collect_edges(entry_count, [=](EdgeCollector& partition) {
    while (read_data_line(partition.tokenizer)) {
      const Fields entry = partition.tokenizer.split_fields();
      if (entry.size() != (type.has_values ? 3 : 2))
        partition.tokenizer.fail_expected(type.has_values ? "\"ROW COLUMN VALUE\"" : "\"ROW COLUMN\"");
      const std::uint64_t source = partition.parse_id_in_range(entry[0], vertex_count);
      partition.add_edge(source, partition.parse_id_in_range(entry[1], vertex_count));
      if (type.has_values) partition.add_weight(entry[2]);
    }
  });
  collector.check_edge_count(entry_count);
  collector.select_source_in_range(vertex_count);
  collector.edge_list.is_symmetric = type.is_symmetric;
  return {.is_directed = !type.is_symmetric};
}

}  // namespace apps
