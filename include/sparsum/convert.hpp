// From a matrix to other formats. Results share no writable memory with their source.
#pragma once

#include <optional>

#include "sparsum/matrix.hpp"

namespace sparsum {

/// Triplets, with int32 indices.
struct Coo {
  MatrixShape shape;
  Array rows;
  Array columns;
  std::optional<Array> values;
};

/// The entries in the order in which they are stored.
SPARSUM_API Coo to_coo(const SparseMatrix& a);

struct ToDenseOptions {
  /// What absent entries become. Zero by default.
  std::optional<Scalar> fill{};
  /// By default the values and `fill` promote. Without values, that starts from int64.
  std::optional<DType> dtype{};
  /// Where the result goes. It has the result's shape and type.
  std::optional<Array> out{};
};

SPARSUM_API Array to_dense(const SparseMatrix& a, const ToDenseOptions& options = {});

/// Block CSR: a CSR pattern whose entries are dense blocks.
struct Bsr {
  MatrixShape shape;  ///< In elements; a multiple of `block`.
  MatrixShape block;
  Array offsets;
  Array indices;
  Array values;  ///< A row for each block, which holds it in row-major order.
};

/// Every block that holds an entry, filled up with zeros.
SPARSUM_API Bsr to_bsr(const SparseMatrix& a, MatrixShape block);

}  // namespace sparsum
