// Matrices made from parts of others. Each result has values of its own.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "sparsum/algebra.hpp"
#include "sparsum/entries.hpp"
#include "sparsum/vector.hpp"

namespace sparsum {

struct IdentityOptions {
  DType dtype = DType::float64;
  Device device{};
};

SPARSUM_API SparseMatrix identity(int64_t order, const IdentityOptions& options = {});

/// The smallest square matrix with this diagonal. Zeros are stored too.
SPARSUM_API SparseMatrix from_diagonal(const Array& values, const DiagonalOptions& options = {});

/// begin, begin + step, ... below `end`, which by default is the dimension.
struct IndexRange {
  int64_t begin = 0;
  std::optional<int64_t> end{};
  int64_t step = 1;
};

/// A range, or a vector of int32 or int64 indices in any order, which may repeat.
using Selection = std::variant<IndexRange, Array>;

struct ExtractOptions {
  /// All by default.
  Selection rows{};
  Selection columns{};
};

/// The matrix whose entry (i, j) is that of `a` at (rows[i], columns[j]).
SPARSUM_API SparseMatrix extract(const SparseMatrix& a, const ExtractOptions& options);

struct Row {
  explicit Row(int64_t index) : index(index) {}
  int64_t index;
};

struct Column {
  explicit Column(int64_t index) : index(index) {}
  int64_t index;
};

/// One row or column, as a vector.
SPARSUM_API SparseVector extract(const SparseMatrix& a, Row row);
SPARSUM_API SparseVector extract(const SparseMatrix& a, Column column);

/// The entries on and below, or on and above, a diagonal.
SPARSUM_API SparseMatrix tril(const SparseMatrix& a, const DiagonalOptions& options = {});
SPARSUM_API SparseMatrix triu(const SparseMatrix& a, const DiagonalOptions& options = {});

struct PruneOptions {
  double tolerance = 0;
};

/// Drops the entries whose magnitude is at most the tolerance. NaN stays.
SPARSUM_API SparseMatrix prune(const SparseMatrix& a, const PruneOptions& options = {});

struct StackOptions {
  /// By default the parts promote as in NumPy.
  std::optional<DType> dtype{};
};

/// The parts one below another, or side by side.
SPARSUM_API SparseMatrix vstack(const std::vector<SparseMatrix>& parts,
                                const StackOptions& options = {});
SPARSUM_API SparseMatrix hstack(const std::vector<SparseMatrix>& parts,
                                const StackOptions& options = {});

struct KronOptions {
  /// "times" by default.
  std::optional<Operator> op{};
  /// The type to compute in. By default the operands promote as in NumPy.
  std::optional<DType> dtype{};
};

/// The Kronecker product: a(i, j) · b, or `op`, for each entry of `a`.
SPARSUM_API SparseMatrix kron(const SparseMatrix& a, const SparseMatrix& b,
                              const KronOptions& options = {});

}  // namespace sparsum
