#include "shapes.hpp"

#include <algorithm>
#include <random>

#include "huge_pages.hpp"

namespace apps {
namespace {

// `append_columns(row, columns)` appends up to `max_row_length` distinct columns below `row`, in ascending order.
TriangularSystem build_synthetic_system(unsigned row_count, std::size_t max_row_length, auto append_columns) {
  TriangularSystem system;
  reserve_huge_pages(system.values, row_count * max_row_length);
  reserve_huge_pages(system.columns, row_count * max_row_length);
  reserve_huge_pages(system.offsets, row_count + 1UZ);
  reserve_huge_pages(system.diagonal, row_count);
  for (unsigned row = 0; row < row_count; ++row) {
    append_columns(row, system.columns);
    const auto end = static_cast<unsigned>(system.columns.size());
    system.diagonal.push_back(end - system.offsets.back() + 1);
    system.offsets.push_back(end);
  }
  for (const unsigned column : system.columns) system.values.push_back(-1 + 0.01 * (column % 5));
  system.rhs.assign(row_count, 1);
  return system;
}

// Each cell depends on its predecessor along each axis. `strides` is in descending order.
TriangularSystem generate_grid_system(unsigned side, std::initializer_list<unsigned> strides) {
  const auto append_columns = [&](unsigned row, std::vector<unsigned>& columns) {
    for (const unsigned stride : strides) {
      if (row / stride % side != 0) columns.push_back(row - stride);
    }
  };
  return build_synthetic_system(*strides.begin() * side, strides.size(), append_columns);
}

TriangularSystem generate_band_system(unsigned width) {
  constexpr unsigned row_count = 1U << 20, samples_per_row = 8;
  std::mt19937 generator(1);  // NOLINT(bugprone-random-generator-seed): the matrix must be reproducible
  return build_synthetic_system(row_count, samples_per_row, [&](unsigned row, std::vector<unsigned>& columns) {
    const auto begin = std::ssize(columns);
    for (unsigned sample = 0; sample < samples_per_row; ++sample) {
      const auto distance = static_cast<unsigned>(1 + generator() % width);
      if (distance <= row) columns.push_back(row - distance);
    }
    std::sort(columns.begin() + begin, columns.end());
    columns.erase(std::unique(columns.begin() + begin, columns.end()), columns.end());
  });
}

}  // namespace

TriangularSystem generate_system(MatrixShape shape, unsigned size) {
  if (shape == MatrixShape::grid2d) return generate_grid_system(size, {size, 1});
  if (shape == MatrixShape::grid3d) return generate_grid_system(size, {size * size, size, 1});
  return generate_band_system(size);
}

}  // namespace apps
