// The back ends' input for the product of two dense arrays.
#pragma once

#include "backend/scaling.hpp"
#include "core/dense.hpp"

namespace sparsum {

/// The arguments of C = alpha · A · B + beta · C. The arrays have two dimensions, any strides, and
/// at least one element. They have one type, which is real, complex or int64.
///
/// A back end has a method for each of two shapes. `inner_products` is for long sums and a small
/// result, as in Xᴴ Y. `combine_columns` is for a tall A and a small B. There C may be columns of
/// A.
struct Gemm : Scaling {
  int64_t rows() const { return c.shape[0]; }
  int64_t cols() const { return c.shape[1]; }
  int64_t depth() const { return a.shape[1]; }

  Dense a{};
  Dense b{};
  Dense c{};
  bool conjugates_a = false;  ///< Only for `inner_products`.
};

}  // namespace sparsum
