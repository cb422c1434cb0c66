#pragma once

#include "solve/columns.hpp"
#include "solve/precondition/analyses.hpp"

namespace sparsum::krylov {

/// Returns the procedure that runs one method on a system, whose preconditioner is already set.
/// `source` is as below, if the system has a matrix.
Procedure named_procedure(System system, const SolverOptions& options,
                          const std::optional<SparseMatrix>& source);

/// Returns the procedure that chooses the method and the preconditioner. `source` is the matrix of
/// the system. If the system is spread over processes, it is this process's diagonal block.
Procedure automatic_procedure(System system, SparseMatrix source,
                              std::shared_ptr<Analyses> analyses);

}  // namespace sparsum::krylov
