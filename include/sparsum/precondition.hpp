// Preconditioners. Each struct is a description, from which a solver builds the preconditioner.
// `build` makes one for your own use.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sparsum/matrix.hpp"

namespace sparsum {

namespace detail {
struct PreconditionerState;
}

/// A preconditioner that the solver builds from a matrix, and builds again when the values change.
struct NamedPreconditioner {
  /// The name and any parameters, as in "jacobi" or "jacobi:block_size=3". Commas separate the
  /// parameters. The names and parameters are those of the structs below, in snake case.
  std::string specification;
  /// The matrix to build from. The default is the operator, which must then be a matrix.
  std::optional<SparseMatrix> matrix{};
  /// These two are as in `Multigrid`. No other preconditioner takes them.
  std::optional<Array> near_null{};
  std::optional<Array> coordinates{};
};

/// The size of one level's matrix.
struct MultigridLevel {
  int64_t rows = 0;
  int64_t nnz = 0;
};

/// An approximate inverse of a matrix. It stands for the values that it was built from, until
/// `update`. It runs one call at a time, and a copy of the handle refers to the same object.
class SPARSUM_API BuiltPreconditioner {
 public:
  /// Builds from the description's matrix, or else from `a`. The default type is the matrix's, or
  /// float64 for integers.
  BuiltPreconditioner(const NamedPreconditioner& description, const SparseMatrix& a,
                      std::optional<DType> dtype = {});

  /// Applies the inverse to a vector, or to each column of an array. `out` may be `r`.
  Array operator()(const Array& r, const std::optional<Array>& out = {}) const;

  /// Builds again from new values on the same pattern, and reuses the analysis of that pattern. The
  /// result has the same bits as a new build, except that multigrid keeps its interpolation for as
  /// long as that suits the values.
  void update(const SparseMatrix& a);

  Device device() const;
  MatrixShape shape() const;
  DType dtype() const;
  /// Returns the specification of what was built. It has the shift, if the build needed one.
  std::string specification() const;
  /// Returns the α for which A + α · diag(A) was factorised in place of A.
  double shift() const;
  /// Returns the number of pivots that were too small, and were replaced.
  int64_t replaced_pivots() const;
  /// Returns the number of values that the factors hold, or the levels of multigrid.
  int64_t nnz() const;
  /// These return the levels of multigrid, from the finest, and a table of them with their
  /// complexities. Both are empty for any other preconditioner.
  std::vector<MultigridLevel> levels() const;
  std::string hierarchy() const;

 private:
  friend detail::Access;
  std::shared_ptr<detail::PreconditionerState> state_;
};

/// The Jacobi preconditioner: the inverse of the diagonal, or of the square blocks along it. The
/// last block may be smaller than the others.
struct SPARSUM_API Jacobi {
  operator NamedPreconditioner() const;
  BuiltPreconditioner build(const SparseMatrix& a) const { return {*this, a}; }

  int64_t block_size = 1;
  /// The matrix to take the blocks from. The default is the operator, which must then be a matrix.
  std::optional<SparseMatrix> matrix{};
};

/// An incomplete LU factorisation, for any square matrix. By default it is ILU(0), which keeps the
/// pattern of A and is computed on the device. A `drop_tolerance` or a `fill` selects the threshold
/// form, which is stronger and is computed on the host.
struct SPARSUM_API IncompleteLu {
  operator NamedPreconditioner() const;
  BuiltPreconditioner build(const SparseMatrix& a) const { return {*this, a}; }

  /// The factors drop entries below this size, in a matrix whose largest entries are scaled to one.
  /// Beside a `fill`, zero stands for 1e-4.
  double drop_tolerance = 0;
  /// The factors hold at most this many times the entries of A. Beside a `drop_tolerance`, zero
  /// stands for 10.
  double fill = 0;
  /// "natural", "rcm", "amd" or "color". "auto" is the natural order for ILU(0), and AMD otherwise.
  std::string ordering = "auto";
  /// Whether to apply `match_diagonal` first: "yes" or "no". With "auto", the threshold form always
  /// does, and ILU(0) does if the diagonal has a zero.
  std::string matching = "auto";
  std::optional<SparseMatrix> matrix{};
};

/// IC(0), for a Hermitian definite matrix of either sign. If the factorisation breaks down, it is
/// repeated on A + α · diag(A), where α doubles from 0.001.
struct SPARSUM_API IncompleteCholesky {
  operator NamedPreconditioner() const;
  BuiltPreconditioner build(const SparseMatrix& a) const { return {*this, a}; }

  double shift = 0;                  ///< The first α to try.
  std::string ordering = "natural";  ///< Or "rcm", "amd" or "color".
  std::optional<SparseMatrix> matrix{};
};

/// The factorised sparse approximate inverse, for a Hermitian definite matrix of either sign. It is
/// applied by two products, so it suits a GPU, and it cannot break down.
struct SPARSUM_API Fsai {
  operator NamedPreconditioner() const;
  BuiltPreconditioner build(const SparseMatrix& a) const { return {*this, a}; }

  /// The factor has the lower pattern of this power of A, cut to the 32 largest entries of each
  /// row.
  int64_t power = 1;
  std::optional<SparseMatrix> matrix{};
};

/// A Chebyshev polynomial in D⁻¹ A, for a Hermitian definite matrix of either sign. It does not
/// save products, but it saves the inner products and waits between them.
struct SPARSUM_API Chebyshev {
  operator NamedPreconditioner() const;
  BuiltPreconditioner build(const SparseMatrix& a) const { return {*this, a}; }

  int64_t degree = 4;  ///< An application takes one product fewer than this.
  std::optional<SparseMatrix> matrix{};
};

/// One V-cycle of algebraic multigrid, for diffusion, elasticity and graph Laplacians. Its number
/// of iterations hardly grows with the size of the mesh. Every "auto" and every zero leaves a
/// choice to the library.
struct SPARSUM_API Multigrid {
  operator NamedPreconditioner() const;
  BuiltPreconditioner build(const SparseMatrix& a) const { return {*this, a}; }

  /// "aggregation" for smoothed aggregation, or "classical". By default, a level on which
  /// convection dominates gets "classical", unless there are blocks or near-null vectors.
  std::string coarsening = "auto";
  /// The number of consecutive unknowns of a node, which stay in one aggregate.
  int64_t block_size = 0;
  /// Columns that A maps nearly to zero. The default is a constant in each unknown of a node.
  std::optional<Array> near_null{};
  /// For elasticity, a row of 2 or 3 coordinates for each node. The motions of a rigid body then
  /// become the near-null vectors.
  std::optional<Array> coordinates{};
  /// An entry counts for coarsening if it is more than this share of the largest in its row.
  double strength = 0;
  std::string smoother = "auto";  ///< Or "chebyshev" or "jacobi".
  int64_t sweeps = 0;             ///< Of the smoother, before and after each coarse correction.
  int64_t max_coarse = 0;         ///< The most rows of the level that is solved exactly.
  /// With "auto", the levels are stored in single precision if that is safe. "full" forbids it.
  std::string precision = "auto";
  std::optional<SparseMatrix> matrix{};
};

/// The complete factorisation of the direct solver, on the host. It is LDLᴴ where that is stable,
/// and otherwise LU. A singular matrix gets a tiny shift.
struct SPARSUM_API CompleteLu {
  operator NamedPreconditioner() const;
  BuiltPreconditioner build(const SparseMatrix& a) const { return {*this, a}; }

  double shift = 0;  ///< The first α for which A + α · diag(A) is tried.
  /// Factors that are estimated to need more bytes are refused before they are computed. Zero
  /// stands for half of the host's memory that Sparsum does not use yet.
  int64_t memory_limit = 0;
  std::optional<SparseMatrix> matrix{};
};

}  // namespace sparsum
