#pragma once

#define DISABLE_CUSPARSE_DEPRECATED
#define CUSPARSE_ENABLE_EXPERIMENTAL_API
#include <cusparse.h>

#include "assembly.hpp"
#include "spgemm.hpp"
#include "spmm.hpp"
#include "spmv.hpp"

namespace bench {

constexpr auto index_type = CUSPARSE_INDEX_32I;
constexpr auto index_base = CUSPARSE_INDEX_BASE_ZERO;
constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

/// `a` is the problem's matrix on the first CUDA device.
void enter_cusparse(const Problem& problem, const sparsum::SparseMatrix& a, Field& field);
/// Only the plain product in CSR.
void enter_cusparse_csr(const Problem& problem, const sparsum::SparseMatrix& a, Field& field);
void enter_cusparse(const Operands& operands, Field& field);
void enter_cusparse_whole(const Factors& factors, const std::string& job, Field& field,
                          Json& notes);
void enter_cusparse_reuse(const Factors& factors, Field& field, Json& notes);
void enter_cusparse_spmm(const Panels& panels, Field& field);
void enter_cusparse_sddmm(const Panels& panels, Field& field);
std::string cusparse_version();

Suite graph_suite(Suite suite, const std::optional<sparsum::Device>& opencl);
Suite triangular_suite(Suite suite, const std::optional<sparsum::Device>& opencl);

cusparseHandle_t handle();
/// Throws on a failure.
void check(cusparseStatus_t status);

/// Makes a descriptor, which keeps the arrays behind it alive.
template <class Create>
std::shared_ptr<cusparseSpMatDescr> describe_sparse(const Padded& arrays, const Create& create) {
  cusparseSpMatDescr_t matrix = nullptr;
  check(create(&matrix, arrays.offsets.data(), arrays.columns.data(), arrays.values.data()));
  return {matrix, [arrays](cusparseSpMatDescr_t done) { cusparseDestroySpMat(done); }};
}

}  // namespace bench
