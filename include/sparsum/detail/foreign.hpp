// Work on CSR arrays as SciPy keeps them, which `sparsum.scipy` is built on. Their indices may be
// int64, and a row may be unsorted or repeat a column. Like all of `detail`, this header may change
// in any release.
#pragma once

#include "sparsum/array.hpp"

namespace sparsum::detail {

/// Contiguous arrays on the CPU. The offsets and the columns are int32 or int64.
struct ForeignPattern {
  int64_t cols;
  Array offsets;
  Array columns;
};

struct ForeignMatrix {
  ForeignPattern pattern;
  Array values;  ///< float32 or float64.
};

/// Returns whether every row ascends. An offset or a column that is out of range is an error.
SPARSUM_API bool is_canonical(const ForeignPattern& a);

// The products trust their operands. All the arrays are contiguous, and the values have one type.

/// Writes A x to `y`. Each row is added in its stored order, so the sums round as SciPy's do.
SPARSUM_API void multiply(const ForeignMatrix& a, const Array& x, const Array& y);
/// Writes Aᵀ X to `y`, without a transpose. It returns false and does nothing if X is wide, or if
/// the threads' own sums would take too much memory.
SPARSUM_API bool multiply_transposed(const ForeignMatrix& a, const Array& x, const Array& y);
/// Writes A B to the row-major array `c`.
SPARSUM_API void multiply(const ForeignMatrix& a, const ForeignMatrix& b, const Array& c);

/// While this is set, the calling thread's operations start no other threads.
SPARSUM_API void work_alone(bool is_alone);

}  // namespace sparsum::detail
