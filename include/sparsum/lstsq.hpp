// Least squares, for a matrix of any shape and rank.
#pragma once

#include "sparsum/solve.hpp"

namespace sparsum {

struct LstsqOptions {
  /// The weight of ‖x‖ in what is minimised, which is ‖b − A x‖² + damp² ‖x‖².
  double damp = 0;
  /// The real or complex type to compute in. By default A and b promote as in NumPy, and integers
  /// give float64.
  std::optional<DType> dtype{};
};

/// Finds the x that minimises ‖b − A x‖, by LSMR. b is a vector, or has one column for each
/// right-hand side.
///
/// The solve has converged once it passes the tests of `solve`. It has also converged once the
/// residual is orthogonal to the columns of A: the cosines of the angles between them must have a
/// norm of at most `rtol`, or at the level of rounding. The default iteration limit is ten times
/// the shorter side of A, and at least 10,000.
///
/// With damping, the tests and the history belong to the matrix that has damp · I below A. The
/// result's `residual` is always ‖b − A x‖.
SPARSUM_API SolveResult lstsq(const SparseMatrix& a, const Array& b, const LstsqOptions& how = {},
                              const SolveOptions& options = {});

}  // namespace sparsum
