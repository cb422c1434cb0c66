// Gather and scatter between a sparse vector and a dense vector.
#include "call.hpp"

namespace sparsum::dropin {
namespace {

Picks picks_of(const Call& call, cusparseConstSpVecDescr_t x, const Dense& y) {
  int64_t size = 0;
  int64_t nnz = 0;
  const void* places = nullptr;
  const void* values = nullptr;
  cusparseIndexType_t index_type = CUSPARSE_INDEX_32I;
  cusparseIndexBase_t base{};
  cudaDataType type{};
  decline_unless(REAL(cusparseConstSpVecGet)(x, &size, &nnz, &places, &values, &index_type, &base,
                                             &type) == CUSPARSE_STATUS_SUCCESS &&
                     size == y.size() && dtype_for(type) == y.dtype,
                 "the vectors do not match");
  decline_unless(index_type == CUSPARSE_INDEX_32I, "the indices are not 32 bits wide");
  return {call.vector(values, nnz, y.dtype), call.buffer(places, nnz), base_for(base)};
}

int64_t entries_of(cusparseConstSpVecDescr_t x) {
  int64_t size = 0;
  int64_t nnz = 0;
  const void* array = nullptr;
  cusparseIndexType_t index_type = CUSPARSE_INDEX_32I;
  cusparseIndexBase_t base{};
  cudaDataType type{};
  if (x != nullptr)
    REAL(cusparseConstSpVecGet)(x, &size, &nnz, &array, &array, &index_type, &base, &type);
  return nnz;
}

}  // namespace

ENTRY_POINT cusparseGather(cusparseHandle_t handle, cusparseConstDnVecDescr_t y,
                           cusparseSpVecDescr_t x) {
  return serve_from(least_pass, entries_of(x), REAL(cusparseGather), std::tuple(handle, y, x),
                    [&](const Call& call) {
                      const Dense from = call.vector(y);
                      gather_into(picks_of(call, x, from), from);
                    });
}

ENTRY_POINT cusparseScatter(cusparseHandle_t handle, cusparseConstSpVecDescr_t x,
                            cusparseDnVecDescr_t y) {
  return serve_from(least_pass, entries_of(x), REAL(cusparseScatter), std::tuple(handle, x, y),
                    [&](const Call& call) {
                      const Dense to = call.vector(y);
                      scatter_into(to, picks_of(call, x, to));
                    });
}

/// NVIDIA has removed this function, but programs still look it up by name. The length of y is not
/// given, so the maximum is assumed. A declined call goes to the real cusparseScatter.
// NOLINTNEXTLINE(readability-identifier-naming): the name is NVIDIA's.
ENTRY_POINT cusparseSsctr(cusparseHandle_t handle, int nnz, const float* values, const int* places,
                          float* y, cusparseIndexBase_t base) {
  constexpr int64_t length = max_dimension - 1;
  const auto served = attempt("cusparseSsctr", [&] {
    const Call call(handle);
    const Picks picks{call.vector(values, nnz, DType::float32), call.buffer(places, nnz),
                      base_for(base)};
    if (nnz > 0) scatter_into(call.vector(y, length, DType::float32), picks);
  });
  if (served) return *served;
  cusparseConstSpVecDescr_t from = nullptr;
  cusparseDnVecDescr_t to = nullptr;
  cusparseStatus_t status = REAL(cusparseCreateConstSpVec)(&from, length, nnz, places, values,
                                                           CUSPARSE_INDEX_32I, base, CUDA_R_32F);
  if (status != CUSPARSE_STATUS_SUCCESS) return status;
  status = REAL(cusparseCreateDnVec)(&to, length, y, CUDA_R_32F);
  if (status == CUSPARSE_STATUS_SUCCESS) {
    status = REAL(cusparseScatter)(handle, from, to);
    REAL(cusparseDestroyDnVec)(to);
  }
  REAL(cusparseDestroySpVec)(from);
  return status;
}

}  // namespace sparsum::dropin
