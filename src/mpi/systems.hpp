// A distributed matrix in the form that the solvers for one device take.
#pragma once

#include "mpi/parts.hpp"
#include "solve/krylov/system.hpp"

namespace sparsum::mpi {

/// The matrix must be as `square` returns it. The system has no preconditioner, and keeps the
/// matrix alive. This call is collective.
krylov::System system_of(const MatrixView& a, DType dtype);

/// Every named preconditioner but multigrid is built from the rank's own diagonal block.
SparseMatrix diagonal_block(const MatrixView& a);

/// Makes the next vote fail unless all ranks agree on what they must do together to build it.
void insist_on_preconditioner(Group& group, const Preconditioner& preconditioner);

}  // namespace sparsum::mpi
