#pragma once

#include "solve/eigen/problem.hpp"

namespace sparsum::spectral {

/// Solves a problem whose order is so small, or so near to k, that its matrices fit as dense ones.
/// The vectors are as those of `krylov_schur`.
Subspace dense_method(const Task& task);

}  // namespace sparsum::spectral
