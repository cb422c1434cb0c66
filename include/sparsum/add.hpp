#pragma once

#include <optional>

#include "sparsum/matrix.hpp"

namespace sparsum {

struct SparseAddOptions {
  /// Both are one by default.
  std::optional<Scalar> alpha{};
  std::optional<Scalar> beta{};
  /// The type to compute in. By default the operands and scalars promote as in NumPy.
  std::optional<DType> dtype{};
  /// A matrix with the result's pattern and type, whose values are rewritten. It may be an operand.
  std::optional<SparseMatrix> out{};
};

/// alpha · a + beta · b on the union of their patterns. An entry of one alone is only scaled.
SPARSUM_API SparseMatrix add(const SparseMatrix& a, const SparseMatrix& b,
                             const SparseAddOptions& options = {});

}  // namespace sparsum
