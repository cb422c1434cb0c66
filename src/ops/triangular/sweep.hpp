#pragma once

#include "algebra/expr.hpp"
#include "backend/structure.hpp"
#include "backend/triangular.hpp"

namespace sparsum {

/// Analyses one side of a square pattern, on the pattern's device.
std::shared_ptr<const Sweep> sweep_of(const Csr& a, bool lower);
/// Analyses both sides of a pattern that has its whole diagonal.
Sweeps sweeps_of(const Csr& a);

/// The diagonal of a square matrix, with zeros where it has no entry.
Expr on_diagonal(const Compressed& a);
Dense diagonal_of(const Compressed& a);

/// Fills in the values and the pivots.
void compute(const InverseFactor& factor);

/// Runs a substitution on arrays of any layout. `x` has the substitution's type, and may overlap b.
void substitute(const Substitution& substitution, const Dense& b, const Dense& x);

}  // namespace sparsum
