#pragma once

#include "ops/elements.hpp"
#include "sparsum/spgemm.hpp"

namespace sparsum {

/// a · b within the options' mask, by rows and unscaled.
Matrix masked_product(const Matrix& a, const Matrix& b, const Algebra& algebra,
                      const SparseMatmulOptions& options);

}  // namespace sparsum
