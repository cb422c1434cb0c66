#pragma once

#include "solve/eigen/preconditioning.hpp"

namespace sparsum::spectral {

/// Finds the eigenvectors of the k smallest eigenvalues of a Hermitian problem.
Subspace lobpcg(const Task& task, Preconditioning& preconditioning);

}  // namespace sparsum::spectral
