// Operators on blocks of columns, and what a few products show of them.
#pragma once

#include "solve/eigen/side.hpp"

namespace sparsum::spectral {

/// Applies a function on vectors to each column in turn.
Apply by_columns(LinearFunction function);
/// The reverse.
LinearFunction on_vectors(Apply apply);

/// Multiplies by a matrix. Up to `block` columns share each pass over it, if that is faster.
Apply multiplier(const SparseMatrix& a, DType dtype, int64_t block);

/// Returns Xᴴ A X for orthonormal columns. The images pass through `scratch`.
Small projection(const Side& side, const Apply& a, const Dense& x, const Dense& scratch);

struct Sizes {
  /// Refuses an operator whose products are not finite. `name` is for that message.
  Sizes(const Side& side, const Apply& a, std::string_view name);
  Sizes() = default;

  double norm = 1;  ///< An estimate from below.
  /// The size of a typical row, which a few huge rows do not change.
  double typical = 1;
  /// The norm that rounding is measured against. It is less than `norm` if some rows are so huge
  /// that a residual at their rounding would say nothing about the others.
  double credible_norm = 1;
};

/// Refuses an operator that differs from its adjoint by more than rounding.
void require_hermitian(const Side& side, const Apply& a, std::string_view name,
                       std::string_view advice);

}  // namespace sparsum::spectral
