#pragma once

#include "mpi/parts.hpp"
#include "solve/local_rows.hpp"

namespace sparsum::mpi {

/// This rank's rows of a matrix, which is neither transposed nor conjugated.
krylov::Rows local_rows_of(const MatrixView& a);

}  // namespace sparsum::mpi
