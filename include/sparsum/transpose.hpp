#pragma once

#include <optional>

#include "sparsum/algebra.hpp"
#include "sparsum/matrix.hpp"

namespace sparsum {

struct TransposeOptions {
  /// Gives the adjoint.
  bool conjugate = false;
  /// Applied to each entry of the result, as by `apply`.
  std::optional<Operator> op{};
};

/// The transpose in CSR, with values of its own; `a.T()` is the view that costs nothing.
SPARSUM_API SparseMatrix transpose(const SparseMatrix& a, const TransposeOptions& options = {});

/// The same matrix stored by rows, or by columns: `a` itself if it is so already.
SPARSUM_API SparseMatrix to_csr(const SparseMatrix& a);
SPARSUM_API SparseMatrix to_csc(const SparseMatrix& a);

}  // namespace sparsum
