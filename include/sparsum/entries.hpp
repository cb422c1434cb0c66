// Reading and writing chosen entries. A pattern never changes, so only stored entries can be set,
// and a call that names another fails before it writes.
#pragma once

#include <optional>

#include "sparsum/matrix.hpp"

namespace sparsum {

/// Empty if the entry is absent.
SPARSUM_API std::optional<Scalar> get_entry(const SparseMatrix& a, int64_t row, int64_t column);

/// A dense vector, with zeros for absent entries. The indices are int32 or int64.
SPARSUM_API Array get_entries(const SparseMatrix& a, const Array& rows, const Array& columns);

SPARSUM_API void set_entry(const SparseMatrix& a, int64_t row, int64_t column, Scalar value);

/// The indices are int32 or int64. Of several values for one entry, the last stays.
SPARSUM_API void set_entries(const SparseMatrix& a, const Array& rows, const Array& columns,
                             const ArrayOrScalar& values);

/// Names the diagonal of the positions (i, i + offset).
struct DiagonalOptions {
  int64_t offset = 0;
};

/// A dense vector, with zeros for absent entries.
SPARSUM_API Array diagonal(const SparseMatrix& a, const DiagonalOptions& options = {});

SPARSUM_API void set_diagonal(const SparseMatrix& a, const ArrayOrScalar& values,
                              const DiagonalOptions& options = {});

}  // namespace sparsum
