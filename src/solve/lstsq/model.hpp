#pragma once

#include "core/dense.hpp"
#include "sparsum/solve.hpp"

namespace sparsum::krylov {

/// The matrix of a least-squares problem, with its damping rows and times 2^-exponent.
struct Model {
  Model(const SparseMatrix& given, DType dtype, double damp);

  int64_t own_rows;
  int exponent;
  LinearFunction product;
  LinearFunction adjoint_product;
  /// The inverses of the rows' sums of magnitudes and of the columns' norms, or zero.
  Dense row_weights;
  Dense column_weights;
  bool is_damped;
  /// Whether the columns of a tall matrix, or the rows of a wide one, differ widely in size.
  bool has_uneven_columns;
  bool has_uneven_rows;
};

/// These two wait for the device.
double norm_of(const Dense& array);
double largest_in(const Dense& array);
/// The binary exponent, or zero for a size that has none.
int exponent_of(double size);

}  // namespace sparsum::krylov
