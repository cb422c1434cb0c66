#pragma once

#include "solve/columns.hpp"

namespace sparsum::krylov {

/// Returns the procedure of `lstsq`, for arguments that are already checked.
Procedure lsmr(const SparseMatrix& a, DType dtype, double damp);

}  // namespace sparsum::krylov
