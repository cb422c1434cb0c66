// Transposing, compressing and sorting a program's arrays.
#include "call.hpp"
#include "ops/primitives/evaluate.hpp"

namespace sparsum::dropin {

ENTRY_POINT cusparseCsr2cscEx2(cusparseHandle_t handle, int m, int n, int nnz, const void* values,
                               const int* offsets, const int* columns, void* to_values,
                               int* to_offsets, int* to_rows, cudaDataType type,
                               cusparseAction_t action, cusparseIndexBase_t base,
                               cusparseCsr2CscAlg_t algorithm, void* buffer) {
  const std::tuple arguments(handle, m, n, nnz, values, offsets, columns, to_values, to_offsets,
                             to_rows, type, action, base, algorithm, buffer);
  return serve(REAL(cusparseCsr2cscEx2), arguments, [&](const Call& call) {
    decline_unless(algorithm == CUSPARSE_CSR2CSC_ALG1 &&
                       (action == CUSPARSE_ACTION_NUMERIC || action == CUSPARSE_ACTION_SYMBOLIC),
                   "the algorithm or the action is unknown");
    std::optional<DType> dtype;
    if (action == CUSPARSE_ACTION_NUMERIC) dtype = dtype_for(type);
    transpose_into(call.csr(n, m, nnz, to_offsets, to_rows, to_values, dtype, base),
                   call.csr(m, n, nnz, offsets, columns, values, dtype, base));
  });
}

ENTRY_POINT cusparseXcoo2csr(cusparseHandle_t handle, const int* rows, int nnz, int m, int* offsets,
                             cusparseIndexBase_t base) {
  return serve_from(least_pass, nnz, REAL(cusparseXcoo2csr),
                    std::tuple(handle, rows, nnz, m, offsets, base), [&](const Call& call) {
                      for (const int size : {m, nnz}) check_size(size);
                      compress_into(call.buffer(offsets, m + 1), {.rows = m,
                                                                  .nnz = nnz,
                                                                  .starts = call.buffer(rows, nnz),
                                                                  .base = base_for(base),
                                                                  .is_coo = true});
                    });
}

ENTRY_POINT cusparseXcoosortByRow(cusparseHandle_t handle, int m, int n, int nnz, int* rows,
                                  int* columns, int* order, void* buffer) {
  return serve(REAL(cusparseXcoosortByRow),
               std::tuple(handle, m, n, nnz, rows, columns, order, buffer), [&](const Call& call) {
                 for (const int size : {m, n, nnz}) check_size(size);
                 sort_positions({m, n, nnz, call.buffer(rows, nnz), call.buffer(columns, nnz)},
                                call.buffer(order, nnz));
               });
}

ENTRY_POINT cusparseCreateIdentityPermutation(cusparseHandle_t handle, int n, int* order) {
  return serve_from(least_pass / 4, n, REAL(cusparseCreateIdentityPermutation),
                    std::tuple(handle, n, order),
                    [&](const Call& call) { map_into(call.vector(order, n), position()); });
}

}  // namespace sparsum::dropin
