// The sum of two matrices, in cuSPARSE's two steps: the offsets, and then the entries.
#include "call.hpp"
#include "engine/small_sum.hpp"
#include "ops/primitives/copy.hpp"
#include "sparsum/error.hpp"

namespace sparsum::dropin {
namespace {

cusparseIndexBase_t base_of(cusparseMatDescr_t kind) {
  decline_unless(kind != nullptr && REAL(cusparseGetMatType)(kind) == CUSPARSE_MATRIX_TYPE_GENERAL,
                 "a matrix is not of the general type");
  return REAL(cusparseGetMatIndexBase)(kind);
}

/// The real library accepts neither unsorted rows nor duplicates, so it is no fallback for such
/// input when memory runs out.
Result sum_of(const Foreign& a, const Foreign& b, const Scalar& alpha, const Scalar& beta,
              int base) try {
  return sum(a, b, alpha, beta, base);
} catch (const Error& error) {
  if (error.kind() != ErrorKind::memory || (is_canonical(a) && is_canonical(b))) throw;
  throw Refused{CUSPARSE_STATUS_INSUFFICIENT_RESOURCES, "there is no room to sort the rows"};
}

template <class T, class Signature>
cusparseStatus_t add_entries(const Real<Signature>& real, DType dtype, cusparseHandle_t handle,
                             int m, int n, const T* alpha, cusparseMatDescr_t a_kind, int a_nnz,
                             const T* a_values, const int* a_offsets, const int* a_columns,
                             const T* beta, cusparseMatDescr_t b_kind, int b_nnz, const T* b_values,
                             const int* b_offsets, const int* b_columns, cusparseMatDescr_t c_kind,
                             T* c_values, int* c_offsets, int* c_columns, void* buffer) {
  const std::tuple arguments(handle, m, n, alpha, a_kind, a_nnz, a_values, a_offsets, a_columns,
                             beta, b_kind, b_nnz, b_values, b_offsets, b_columns, c_kind, c_values,
                             c_offsets, c_columns, buffer);
  return serve(real, arguments, [&](const Call& call) {
    const Foreign a = call.csr(m, n, a_nnz, a_offsets, a_columns, a_values, dtype, base_of(a_kind));
    const Foreign b = call.csr(m, n, b_nnz, b_offsets, b_columns, b_values, dtype, base_of(b_kind));
    // The result's size is not given. This one serves only to check its pointers.
    const Foreign to = call.csr(m, n, std::max(a_nnz, b_nnz), c_offsets, c_columns, c_values, dtype,
                                base_of(c_kind));
    const Scalar a_factor = call.scalar(alpha, dtype);
    const Scalar b_factor = call.scalar(beta, dtype);
    if (write_small_sum(a, b, a_factor, b_factor, to)) return;
    const Result c = sum_of(a, b, a_factor, b_factor, to.base);
    store_entries(call.csr(m, n, c.csr.nnz, c_offsets, c_columns, c_values, dtype, base_of(c_kind)),
                  c);
  });
}

}  // namespace

ENTRY_POINT cusparseXcsrgeam2Nnz(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t a_kind,
                                 int a_nnz, const int* a_offsets, const int* a_columns,
                                 cusparseMatDescr_t b_kind, int b_nnz, const int* b_offsets,
                                 const int* b_columns, cusparseMatDescr_t c_kind, int* c_offsets,
                                 int* nnz, void* buffer) {
  const std::tuple arguments(handle, m, n, a_kind, a_nnz, a_offsets, a_columns, b_kind, b_nnz,
                             b_offsets, b_columns, c_kind, c_offsets, nnz, buffer);
  return serve(REAL(cusparseXcsrgeam2Nnz), arguments, [&](const Call& call) {
    const Foreign to = call.csr(m, n, 0, c_offsets, nullptr, nullptr, {}, base_of(c_kind));
    const Foreign a = call.csr(m, n, a_nnz, a_offsets, a_columns, nullptr, {}, base_of(a_kind));
    const Foreign b = call.csr(m, n, b_nnz, b_offsets, b_columns, nullptr, {}, base_of(b_kind));
    std::optional<int64_t> entries = count_small_sum(a, b, to);
    if (!entries) {
      const Result c = sum_of(a, b, 1, 1, to.base);
      store_offsets(to, c);
      entries = c.csr.nnz;
    }
    if (nnz == nullptr) return;
    if (call.scalars_are_on_device()) {
      fill(call.vector(nnz, 1), *entries);
    } else {
      *nnz = static_cast<int>(*entries);
    }
  });
}

#define DEFINE_ADD(name, T, dtype)                                                                 \
  ENTRY_POINT name(cusparseHandle_t handle, int m, int n, const T* alpha,                          \
                   cusparseMatDescr_t a_kind, int a_nnz, const T* a_values, const int* a_offsets,  \
                   const int* a_columns, const T* beta, cusparseMatDescr_t b_kind, int b_nnz,      \
                   const T* b_values, const int* b_offsets, const int* b_columns,                  \
                   cusparseMatDescr_t c_kind, T* c_values, int* c_offsets, int* c_columns,         \
                   void* buffer) {                                                                 \
    return add_entries(REAL(name), dtype, handle, m, n, alpha, a_kind, a_nnz, a_values, a_offsets, \
                       a_columns, beta, b_kind, b_nnz, b_values, b_offsets, b_columns, c_kind,     \
                       c_values, c_offsets, c_columns, buffer);                                    \
  }

DEFINE_ADD(cusparseScsrgeam2, float, DType::float32)
DEFINE_ADD(cusparseDcsrgeam2, double, DType::float64)
DEFINE_ADD(cusparseCcsrgeam2, cuComplex, DType::complex64)
DEFINE_ADD(cusparseZcsrgeam2, cuDoubleComplex, DType::complex128)

}  // namespace sparsum::dropin
