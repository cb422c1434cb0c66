#pragma once

#include <optional>

#include "sparsum/array.hpp"
#include "sparsum/matrix.hpp"

namespace sparsum {

/// The options of a product with a dense result: alpha · product + beta · out.
struct MatmulOptions {
  /// One by default.
  std::optional<Scalar> alpha{};
  /// Zero by default, and then `out` is never read. Any other value needs `out`.
  std::optional<Scalar> beta{};
  /// The type to compute in. By default the operands and scalars promote as in NumPy.
  std::optional<DType> dtype{};
  /// Where the result goes. It has the result's shape and type, and may overlap an operand.
  std::optional<Array> out{};
};

/// Sparse matrix times dense vector, or times each column of a 2-D array.
SPARSUM_API Array matmul(const SparseMatrix& a, const Array& x, const MatmulOptions& options = {});

/// Dense vector, or each row of a 2-D array, times sparse matrix.
SPARSUM_API Array matmul(const Array& x, const SparseMatrix& a, const MatmulOptions& options = {});

}  // namespace sparsum
