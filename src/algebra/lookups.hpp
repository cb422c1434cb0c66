// Terms that look into the library's own structures.
#pragma once

#include "algebra/term.hpp"
#include "core/csr.hpp"
#include "core/subset.hpp"

namespace sparsum {

/// The value of an entry, out of `count` that are stored as `dtype`.
Term value_at(const Values& values, int64_t count, DType dtype, const Term& entry);

/// The entry at a row and a column, or -1.
Term locate(const Csr& a, const Term& row, const Term& column);

/// How many members lie before an index, which may be the subset's size.
Term rank_in(const Subset& subset, const Term& index);

}  // namespace sparsum
