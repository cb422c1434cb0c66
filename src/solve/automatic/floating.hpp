// The commonest singular matrices are Laplacians with no fixed value on some connected part, which
// then floats. A constant on such a part is a null vector, so a consistent b adds up to zero there.
#pragma once

#include "solve/krylov/system.hpp"

namespace sparsum::krylov {

/// Returns b without its mean on each floating part of a Hermitian matrix. Returns nothing if those
/// means are within the tolerance. A system that is spread over processes counts as one part.
std::optional<Dense> without_floating_means(const System& system, const SparseMatrix& a,
                                            const Dense& b, const SolveOptions& options);

}  // namespace sparsum::krylov
