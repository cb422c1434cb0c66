// Arithmetic on dense arrays, whose shapes broadcast as in NumPy, and scaling of matrices.
#pragma once

#include <optional>

#include "sparsum/matrix.hpp"

namespace sparsum {

struct AddOptions {
  /// Both are one by default.
  std::optional<Scalar> alpha{};
  std::optional<Scalar> beta{};
  /// The type to compute in. By default the operands and scalars promote as in NumPy.
  std::optional<DType> dtype{};
  /// Where the result goes. It has the result's shape and type, and may overlap an operand.
  std::optional<Array> out{};
};

struct MultiplyOptions {
  std::optional<DType> dtype{};
  std::optional<Array> out{};
};

struct SparseMultiplyOptions {
  std::optional<DType> dtype{};
  /// A matrix with the result's pattern and type, whose values are rewritten. It may be an operand.
  std::optional<SparseMatrix> out{};
};

/// alpha · a + beta · b.
SPARSUM_API Array add(const ArrayOrScalar& a, const ArrayOrScalar& b,
                      const AddOptions& options = {});

SPARSUM_API Array multiply(const ArrayOrScalar& a, const ArrayOrScalar& b,
                           const MultiplyOptions& options = {});

/// Integers are divided in float64, unless `dtype` says otherwise.
SPARSUM_API Array divide(const ArrayOrScalar& a, const ArrayOrScalar& b,
                         const MultiplyOptions& options = {});

/// Scales the entries, on the same pattern. `b` broadcasts to the matrix's shape: m × 1 scales the
/// rows, and 1 × n or a vector the columns.
SPARSUM_API SparseMatrix multiply(const SparseMatrix& a, const ArrayOrScalar& b,
                                  const SparseMultiplyOptions& options = {});
SPARSUM_API SparseMatrix multiply(const ArrayOrScalar& a, const SparseMatrix& b,
                                  const SparseMultiplyOptions& options = {});
SPARSUM_API SparseMatrix divide(const SparseMatrix& a, const ArrayOrScalar& b,
                                const SparseMultiplyOptions& options = {});

/// a · b, entry by entry, on the intersection of their patterns.
SPARSUM_API SparseMatrix multiply(const SparseMatrix& a, const SparseMatrix& b,
                                  const SparseMultiplyOptions& options = {});

}  // namespace sparsum
