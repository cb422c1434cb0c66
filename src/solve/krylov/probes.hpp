// Estimates properties of an operator from a few products with random vectors. The estimates work
// alike for a matrix, a function, and an operator that is spread over processes.
#pragma once

#include "solve/krylov/space.hpp"

namespace sparsum::krylov {

/// Elements between -1 and 1, from a hash of their positions and the seed.
Expr random_elements(DType dtype, int seed);

/// Estimates, within an order of magnitude, the sum of the magnitudes in each row.
Dense estimate_row_sizes(const Space& space);

/// Whether the operator and its preconditioner equal their adjoints up to rounding. Each row counts
/// in proportion to its weight, so that a few huge rows cannot hide the others.
bool is_hermitian(const Space& space, const Expr& weights);

}  // namespace sparsum::krylov
