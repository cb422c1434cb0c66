#pragma once

#include "ops/elements.hpp"
#include "sparsum/spgemm.hpp"

namespace sparsum {

/// a · b within the options' mask, by rows and unscaled.
Matrix masked_product(const Matrix& a, const Matrix& b, const TypedSemiring& semiring,
                      const SparseMatmulOptions& options);

/// The scratch of a product of `nnz` entries that is made whole and then delivered: its sums if
/// they change their type, and all of it if it goes into `out`.
int64_t delivery_bytes(MatrixShape shape, int64_t nnz, const TypedSemiring& semiring,
                       const SparseMatmulOptions& options);

}  // namespace sparsum
