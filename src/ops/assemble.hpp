#pragma once

#include <optional>

#include "sparsum/matrix.hpp"

namespace sparsum {

/// A matrix from triplets in any order, for the readers and generators. The arrays are contiguous,
/// on the CPU and of one length; the indices are int32 and in range. Repeats are summed in a fixed
/// pairwise tree or, without values, collapse.
SparseMatrix assemble(MatrixShape shape, const Array& rows, const Array& columns,
                      const std::optional<Array>& values);

}  // namespace sparsum
