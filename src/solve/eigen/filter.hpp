#pragma once

#include "solve/eigen/krylov_schur.hpp"

namespace sparsum::spectral {

/// Runs `krylov_schur` on a Hermitian operator without a mass matrix, whose product reads `nnz`
/// entries. If that proves slow, it goes on with a polynomial in the operator.
Found lanczos(const Side& side, Iteration iteration, const Request& request, double nnz);

}  // namespace sparsum::spectral
