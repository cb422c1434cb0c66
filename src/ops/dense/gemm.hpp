// Dense products for the library's own use. The arrays have two dimensions, and one device and
// type.
#pragma once

#include "backend/gemm.hpp"

namespace sparsum {

/// Returns Xᴴ Y as a new row-major array.
Dense inner_products(const Dense& x, const Dense& y);

/// C = A B + beta · C, for a tall A. C may be columns of A.
void combine_columns(const Dense& c, const Dense& a, const Dense& b, double beta = 0);

}  // namespace sparsum
