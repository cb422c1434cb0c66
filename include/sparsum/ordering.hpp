// Orderings and scalings that make a matrix easier to factorise. The results lie on the matrix's
// device. Orderings and matchings are computed on the host.
#pragma once

#include "sparsum/matrix.hpp"

namespace sparsum {

enum class Ordering {
  rcm,  ///< Reverse Cuthill-McKee, which draws the entries close to the diagonal.
  amd,  ///< Approximate minimum degree, which keeps the fill of a factorisation low.
  /// The rows of one greedy colour after another. No entry joins two rows of one colour, so a
  /// triangular solve takes one parallel step for each colour.
  color,
};

/// Returns an int64 order of the rows and columns of a square matrix, as `permute` takes it. Only
/// the pattern of A + Aᵀ counts.
SPARSUM_API Array ordering(const SparseMatrix& a, Ordering method);

struct Equilibration {
  Array row_scales;
  Array column_scales;
};

/// Returns powers of two that bring the largest magnitude in each row and each column of
/// diag(row_scales) · A · diag(column_scales) near to one. The two scales of a symmetric matrix are
/// equal. A row or a column of zeros gets the scale 1. The values must be finite.
SPARSUM_API Equilibration equilibrate(const SparseMatrix& a);

struct DiagonalMatching {
  /// Row i of the matched matrix is row `row_order[i]` of A. The type is int64.
  Array row_order;
  /// The scales of the rows and columns of A. They give the matched entries the magnitude 1, and no
  /// entry a larger one. If they would be too large for the type, they are those of `equilibrate`.
  Array row_scales;
  Array column_scales;
};

/// Finds the order of the rows that gives the diagonal the largest product of magnitudes. Fails if
/// every order leaves a zero on the diagonal.
SPARSUM_API DiagonalMatching match_diagonal(const SparseMatrix& a);

}  // namespace sparsum
