// Expressions that read the library's own data structures.
#pragma once

#include "algebra/expr.hpp"
#include "core/csr.hpp"
#include "core/subset.hpp"

namespace sparsum {

/// The value of one entry. `values` holds `count` entries of type `dtype`.
Expr value_at(const Values& values, int64_t count, DType dtype, const Expr& entry);

/// The index of the entry at a row and a column, or -1 if there is none.
Expr locate(const Csr& a, const Expr& row, const Expr& column);

/// The number of the subset's members before `index`. The index may equal the subset's size.
Expr rank_in(const Subset& subset, const Expr& index);

}  // namespace sparsum
