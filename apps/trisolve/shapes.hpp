// Synthetic lower-triangular systems.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "triangular_system.hpp"

namespace apps {

// The grids are the lower triangles of the 5-point and 7-point stencils, and their size is the side. A band has 2^20
// rows, each with up to 8 random columns, and its size is their maximum distance from the diagonal.
enum class MatrixShape : std::uint8_t { grid2d, grid3d, band };

struct MatrixShapeInfo {
  std::string_view name;
  MatrixShape shape;
  unsigned max_size;  // the minimum is 1
};

// The largest grids have just under 2^30 rows.
inline constexpr std::array matrix_shapes{MatrixShapeInfo{"grid2d", MatrixShape::grid2d, 32767},
                                          MatrixShapeInfo{"grid3d", MatrixShape::grid3d, 1023},
                                          MatrixShapeInfo{"band", MatrixShape::band, 1U << 20}};

// The matrix is diagonally dominant, and the right-hand side is all ones. `size` must be in the shape's range.
TriangularSystem generate_system(MatrixShape shape, unsigned size);

}  // namespace apps
