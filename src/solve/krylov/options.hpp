#pragma once

#include "sparsum/solve.hpp"

namespace sparsum::krylov {

/// Refuses options that make no sense together.
void check(const SolverOptions& options);
void check(const SolveOptions& options);

/// The relative tolerance that the options give or imply.
double rtol_of(const SolveOptions& options, DType dtype);

}  // namespace sparsum::krylov
