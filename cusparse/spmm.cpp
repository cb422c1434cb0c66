// SpMM and SDDMM, straight from the program's arrays. Their preprocessing is left to the real
// library, which needs it for the calls that it gets.
#include "call.hpp"
#include "engine/dense_products.hpp"

namespace sparsum::dropin {
namespace {

/// Below this many entries, the real library's repeatable kernels are faster.
constexpr int64_t least_entries = 1 << 16;

int64_t entries_of(cusparseConstSpMatDescr_t matrix) {
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t nnz = 0;
  if (matrix != nullptr) REAL(cusparseSpMatGetSize)(matrix, &rows, &cols, &nnz);
  return nnz;
}

/// Returns op(matrix), which must have elements of this type.
Dense operand(const Call& call, cusparseConstDnMatDescr_t matrix, cusparseOperation_t op,
              cudaDataType type) {
  decline_unless(op == CUSPARSE_OPERATION_NON_TRANSPOSE || op == CUSPARSE_OPERATION_TRANSPOSE,
                 "a dense operand is conjugated");
  const Dense stored = call.matrix(matrix);
  decline_unless(stored.dtype == dtype_for(type), "the types are mixed");
  decline_unless(stored.size() > 0, "a dense operand is empty");
  return op == CUSPARSE_OPERATION_TRANSPOSE ? stored.transposed() : stored;
}

Scaling scaling_of(const Call& call, const void* alpha, const void* beta, DType dtype) {
  decline_unless(!call.scalars_are_on_device(), "alpha and beta are on the device");
  return Scaling::of(call.scalar(alpha, dtype), call.scalar(beta, dtype), dtype);
}

/// Returns a matrix whose rows are stored as CSR, or as the CSC of its transpose.
Described by_rows(const Call& call, cusparseConstSpMatDescr_t matrix, cusparseOperation_t op,
                  cudaDataType type) {
  const Described a = call.matrix(matrix);
  decline_unless(!a.is_coo && op == (a.is_csc ? CUSPARSE_OPERATION_TRANSPOSE
                                              : CUSPARSE_OPERATION_NON_TRANSPOSE),
                 "the matrix is not stored by rows");
  decline_unless(a.dtype == dtype_for(type), "the types are mixed");
  decline_unless(a.nnz > 0, "the matrix is empty");
  return a;
}

}  // namespace

ENTRY_POINT cusparseSpMM(cusparseHandle_t handle, cusparseOperation_t op_a,
                         cusparseOperation_t op_b, const void* alpha, cusparseConstSpMatDescr_t a,
                         cusparseConstDnMatDescr_t b, const void* beta, cusparseDnMatDescr_t c,
                         cudaDataType type, cusparseSpMMAlg_t algorithm, void* buffer) {
  const std::tuple arguments(handle, op_a, op_b, alpha, a, b, beta, c, type, algorithm, buffer);
  // Only ALG3 promises the same bits on every run.
  const int64_t least = algorithm == CUSPARSE_SPMM_CSR_ALG3 ? least_entries : 0;
  return serve_from(least, entries_of(a), REAL(cusparseSpMM), arguments, [&](const Call& call) {
    decline_unless(algorithm == CUSPARSE_SPMM_ALG_DEFAULT || algorithm == CUSPARSE_SPMM_CSR_ALG1 ||
                       algorithm == CUSPARSE_SPMM_CSR_ALG2 || algorithm == CUSPARSE_SPMM_CSR_ALG3,
                   "the algorithm does not suit the format");
    const Described matrix = by_rows(call, a, op_a, type);
    const Dense x = operand(call, b, op_b, type);
    const Dense y = operand(call, c, CUSPARSE_OPERATION_NON_TRANSPOSE, type);
    decline_unless(
        x.shape[0] == matrix.cols && y.shape[0] == matrix.rows && x.shape[1] == y.shape[1],
        "the sizes do not match");
    check_size(x.shape[1] * size_of(x.dtype));
    multiply_dense(matrix, x, y, scaling_of(call, alpha, beta, matrix.dtype));
  });
}

ENTRY_POINT cusparseSDDMM(cusparseHandle_t handle, cusparseOperation_t op_a,
                          cusparseOperation_t op_b, const void* alpha, cusparseConstDnMatDescr_t a,
                          cusparseConstDnMatDescr_t b, const void* beta, cusparseSpMatDescr_t c,
                          cudaDataType type, cusparseSDDMMAlg_t algorithm, void* buffer) {
  const std::tuple arguments(handle, op_a, op_b, alpha, a, b, beta, c, type, algorithm, buffer);
  return serve_from(
      least_entries, entries_of(c), REAL(cusparseSDDMM), arguments, [&](const Call& call) {
        decline_unless(algorithm == CUSPARSE_SDDMM_ALG_DEFAULT, "the algorithm is unknown");
        const Described matrix = by_rows(call, c, CUSPARSE_OPERATION_NON_TRANSPOSE, type);
        const Dense left = operand(call, a, op_a, type);
        const Dense right = operand(call, b, op_b, type);
        decline_unless(left.shape[0] == matrix.rows && right.shape[1] == matrix.cols &&
                           left.shape[1] == right.shape[0],
                       "the sizes do not match");
        check_size(left.shape[1] * size_of(left.dtype));
        sample_product(left, right, matrix, scaling_of(call, alpha, beta, matrix.dtype));
      });
}

}  // namespace sparsum::dropin
