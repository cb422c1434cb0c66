#pragma once

#include "solve/columns.hpp"
#include "solve/precondition/analyses.hpp"

namespace sparsum::krylov {

/// Returns the procedure that runs one method on a system, whose preconditioner is already set.
/// `source` returns the matrix as it is described below. It is empty if the system has none.
Procedure named_procedure(System system, const SolverOptions& options,
                          std::function<SparseMatrix()> source);

/// Returns the procedure that chooses the method and the preconditioner. `source` is the matrix of
/// the system. If the system is spread over processes, it is this process's diagonal block.
Procedure automatic_procedure(System system, SparseMatrix source,
                              std::shared_ptr<Analyses> analyses);

}  // namespace sparsum::krylov
