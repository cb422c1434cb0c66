// The matrix of a principal component analysis, whose columns are centred and scaled implicitly.
#pragma once

#include "solve/eigen/side.hpp"
#include "sparsum/eigen.hpp"

namespace sparsum::spectral {

/// A matrix of any shape as one process sees it.
struct Rectangle {
  Side left;   ///< Its vectors have an element for each row.
  Side right;  ///< Its vectors have an element for each column.
  Apply a;
  Apply adjoint;
  double nnz;
  /// Returns a matrix with all entries of this process's columns. Their rows do not matter.
  std::function<SparseMatrix()> own_columns;
};

/// (A − 1 μᵀ) D⁻¹, where μ has the columns' means and D their scales. Either part may be absent.
struct Standardized : Rectangle {
  /// This call is collective.
  /// The scratch takes about as much memory as so many vectors.
  Standardized(Rectangle given, const SvdOptions& options, int64_t vectors);

  std::optional<Dense> means{};
  std::optional<Dense> scales{};
  double frobenius_norm = 0;  ///< It is computed only with means.
  /// The norm of 1 μᵀ D⁻¹. Rounding is relative to this too.
  double norm_of_means = 0;
};

}  // namespace sparsum::spectral
