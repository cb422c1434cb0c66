#pragma once

#include "solve/krylov/space.hpp"
#include "solve/local_rows.hpp"

namespace sparsum::amg {

using krylov::LocalRows;
using krylov::real;
using krylov::Rows;

/// A value counts as zero below this share of its bound. Single precision has no digits to spare.
inline double noise_of(DType dtype) {
  return krylov::epsilon_of(dtype) * (real_type(dtype) == DType::float32 ? 1 : 16);
}

/// A square matrix, and what the parts of multigrid need to know about its rows.
struct Level {
  /// `given_bounds` is absent on the finest level.
  explicit Level(Rows matrix, const std::optional<Dense>& given_bounds = {});

  DType dtype() const { return diagonal.dtype; }
  /// Whether the rest of a row is large enough to matter beside its diagonal. That is false of a
  /// row that fixes a boundary value, be it by a one or by a penalty.
  Expr has_neighbours() const;
  /// The values of W A. Those in single precision are computed only once.
  Dense weighted_values(DType type) const;
  /// For each entry (i, j), the value at (j, i). It is computed only once.
  const Dense& mirrored_values() const;
  /// Frees what only coarsening needs.
  void drop_scratch();

  Rows a;
  Rows magnitudes;  ///< Of the entries, until `drop_scratch`.
  Dense row_sums;   ///< Of the magnitudes.
  /// It is zero where the row has cancelled altogether, as a floating part's last row does.
  Dense diagonal;
  Dense inverse_roots;  ///< |D|^(−1/2), or zero.
  /// The inverse of a diagonal matrix that bounds A, so the eigenvalues of W A are at most one.
  Dense weights;
  /// The size that each row would have if nothing had cancelled in the products that made this
  /// level. It is the scale of the row's rounding errors.
  Dense bounds;

 private:
  mutable std::optional<Dense> in_single_;
  mutable std::optional<Dense> mirrored_;
};

inline DType single_type(DType dtype) {
  return kind_of(dtype) == Kind::complex ? DType::complex64 : DType::float32;
}

inline Expr magnitude(const Expr& x) { return call("abs", {x}); }
inline Expr inverse_or_zero(const Expr& x) { return where(x, 1 / x, 0); }
inline Expr number(double value, DType dtype) { return Expr::scalar(value).as(real_type(dtype)); }

}  // namespace sparsum::amg
