#pragma once

#include "program.hpp"
#include "triangular_system.hpp"

namespace apps {

// A TriangularSystem in device memory, with a buffer for its solution.
class DeviceSystem {
 public:
  explicit DeviceSystem(const TriangularSystem& system)
      : offsets_(system.offsets),
        columns_(system.columns),
        values_(system.values),
        diagonal_(system.diagonal),
        rhs_(system.rhs),
        x_(system.get_row_count()) {}

  [[nodiscard]] TriangularSolve get_program() const {
    return {offsets_.data(), columns_.data(), values_.data(), diagonal_.data(), rhs_.data(), x_.data()};
  }

  [[nodiscard]] evener::PredecessorGraph<unsigned> get_graph() const {
    return {offsets_.data(), columns_.data(), x_.size()};
  }

  // Also zeroes it, so that the next solve cannot pass a check with this one's values.
  [[nodiscard]] std::vector<double> take_solution() const {
    std::vector<double> x = x_.to_host();
    x_.zero();
    return x;
  }

 private:
  evener::Buffer<unsigned> offsets_, columns_;
  evener::Buffer<double> values_, diagonal_, rhs_, x_;
};

}  // namespace apps
