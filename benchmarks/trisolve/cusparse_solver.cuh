#pragma once

#include <cusparse.h>

#include "trisolve/device_system.hpp"

namespace bench {

// Solves a system with cuSPARSE's SpSV, from and into the vectors of its DeviceSystem.
class CusparseSolver {
 public:
  CusparseSolver(const apps::TriangularSystem& system, const apps::DeviceSystem& device)
      : CusparseSolver(append_diagonal(system), device.get_program()) {}

  // Each analysis starts from a new descriptor, and allocates its workspace, as a Plan does.
  void analyze() {
    solve_descriptor_ = create(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr);
    std::size_t workspace_bytes = 0;
    call_spsv(cusparseSpSV_bufferSize, &workspace_bytes);
    workspace_.emplace(workspace_bytes + 1, evener::uninitialized);
    call_spsv(cusparseSpSV_analysis, workspace_->data());
  }

  void solve() const { call_spsv(cusparseSpSV_solve); }

 private:
  struct CsrMatrix {
    std::vector<unsigned> offsets{0}, columns;
    std::vector<double> values;
  };

  CusparseSolver(const CsrMatrix& matrix, const TriangularSolve& program)
      : offsets_(matrix.offsets), columns_(matrix.columns), values_(matrix.values) {
    const auto row_count = static_cast<std::int64_t>(offsets_.size() - 1);
    matrix_ = create(cusparseCreateCsr, cusparseDestroySpMat, row_count, row_count,
                     static_cast<std::int64_t>(columns_.size()), offsets_.data(), columns_.data(), values_.data(),
                     CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
    cusparseFillMode_t fill_mode = CUSPARSE_FILL_MODE_LOWER;
    check_status(cusparseSpMatSetAttribute(matrix_.get(), CUSPARSE_SPMAT_FILL_MODE, &fill_mode, sizeof(fill_mode)));
    rhs_ = create(cusparseCreateDnVec, cusparseDestroyDnVec, row_count, const_cast<double*>(program.rhs), CUDA_R_64F);
    x_ = create(cusparseCreateDnVec, cusparseDestroyDnVec, row_count, program.x, CUDA_R_64F);
  }

  static CsrMatrix append_diagonal(const apps::TriangularSystem& system) {
    CsrMatrix matrix;
    for (unsigned row = 0; row < system.get_row_count(); ++row) {
      for (unsigned entry = system.offsets[row]; entry < system.offsets[row + 1]; ++entry) {
        matrix.columns.push_back(system.columns[entry]);
        matrix.values.push_back(system.values[entry]);
      }
      matrix.columns.push_back(row);
      matrix.values.push_back(system.diagonal[row]);
      matrix.offsets.push_back(static_cast<unsigned>(matrix.columns.size()));
    }
    return matrix;
  }

  static void check_status(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS)
      throw evener::DeviceError(std::string("cuSPARSE failed: ") + cusparseGetErrorString(status));
  }

  template <class Object, class... Parameters, class Destroy, class... Arguments>
  static std::shared_ptr<Object> create(cusparseStatus_t (*create_object)(Object**, Parameters...), Destroy destroy,
                                        Arguments... arguments) {
    Object* object = nullptr;
    check_status(create_object(&object, arguments...));
    return {object, destroy};
  }

  // The three SpSV functions share their first arguments.
  template <class Function, class... Arguments>
  void call_spsv(Function function, Arguments... arguments) const {
    const double alpha = 1;
    check_status(function(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, matrix_.get(), rhs_.get(), x_.get(),
                          CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, solve_descriptor_.get(), arguments...));
  }

  std::shared_ptr<cusparseContext> handle_ = create(cusparseCreate, cusparseDestroy);
  evener::Buffer<unsigned> offsets_, columns_;
  evener::Buffer<double> values_;
  std::optional<evener::Buffer<std::byte>> workspace_;
  std::shared_ptr<cusparseSpMatDescr> matrix_;
  std::shared_ptr<cusparseDnVecDescr> rhs_, x_;
  std::shared_ptr<cusparseSpSVDescr> solve_descriptor_;
};

}  // namespace bench
