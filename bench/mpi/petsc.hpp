// PETSc's distributed operations, on the same blocks of rows as Sparsum's.
#pragma once

#include "race.hpp"
#include "sparsum/mpi.hpp"

namespace bench {

using sparsum::mpi::DistributedMatrix;
using sparsum::mpi::DistributedVector;

/// A contender's name, what runs it once, and this rank's part of its result. For a matrix, that is
/// its product with x.
using Enter = std::function<void(std::string name, std::function<void()> run,
                                 std::function<sparsum::Array()> result)>;

std::string start_petsc();
void end_petsc();

/// In AIJ and SELL, and in BAIJ if there are blocks.
void enter_petsc_spmv(const DistributedMatrix& a, const DistributedVector& x, int block,
                      const Enter& enter);
/// So many iterations, in AIJ and SELL and with one reduction or two.
void enter_petsc_cg(const DistributedMatrix& a, const DistributedVector& b, int iterations,
                    const Enter& enter);
/// GMRES(30) with block Jacobi and ILU(0), from the right. The result is A x.
void enter_petsc_gmres(const DistributedMatrix& a, const DistributedVector& b, const Enter& enter);
/// hypre's BoomerAMG and PETSc's GAMG, each at several settings, under CG or else BiCGSTAB. An
/// elastic body has the coordinates of this rank's nodes. The result is A x.
void enter_petsc_multigrid(const DistributedMatrix& a, const DistributedVector& b,
                           bool is_symmetric, const std::optional<sparsum::Array>& coordinates,
                           const Enter& enter);
/// A · A by each algorithm, afresh or with its pattern kept.
void enter_petsc_spgemm(const DistributedMatrix& a, const DistributedVector& x, bool reuses,
                        const Enter& enter);

}  // namespace bench
