// Holding a sparse product against a second computation of it, place by place in the three arrays.
#pragma once

#include "sparsum/spgemm.hpp"

namespace sparsum::cli {

/// Values are the same if their bits are, or if both are NaN. A place that only one side has
/// differs.
struct Differences {
  bool any() const { return offsets + indices + values > 0; }

  int64_t offsets = 0;
  int64_t indices = 0;
  int64_t values = 0;
};

/// Both are CSR, of one type.
Differences compare(const SparseMatrix& c, const SparseMatrix& other);

/// Against alpha · a · b by the plain serial loop, of which one row is held at a time. Of the
/// other options it knows `top_k`, and a `threshold` that is a double.
Differences compare_with_reference(const SparseMatrix& c, const SparseMatrix& a,
                                   const SparseMatrix& b, const SparseMatmulOptions& options);

}  // namespace sparsum::cli
