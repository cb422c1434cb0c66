#include "mpi/petsc.hpp"

#include <fmt/core.h>
#include <petscksp.h>

#include <numeric>

namespace bench {
namespace {

using sparsum::Array;
using Matrix = std::shared_ptr<_p_Mat>;

void check(PetscErrorCode code) {
  if (code != PETSC_SUCCESS)
    throw std::runtime_error(fmt::format("PETSc: error {}", static_cast<int>(code)));
}

template <class Object>
std::shared_ptr<Object> own(Object* made, PetscErrorCode (*destroy)(Object**)) {
  return {made, [=](Object* done) { static_cast<void>(destroy(&done)); }};
}

/// On a copy of a local array.
struct Vector {
  explicit Vector(const Array& given, int block = 1) : local(given.copy()) {
    Vec made = nullptr;
    check(VecCreateMPIWithArray(PETSC_COMM_WORLD, block, static_cast<int>(local.size()),
                                PETSC_DECIDE, local.span<double>().data(), &made));
    handle = own(made, VecDestroy);
  }

  Array local;
  std::shared_ptr<_p_Vec> handle;
};

Matrix converted(const DistributedMatrix& a, MatType type = MATAIJ, int block = 1) {
  const sparsum::Coo entries = a.local_entries();
  const auto rows = static_cast<int>(a.local_rows().size());
  std::vector<int> offsets(rows + 1);
  for (const int64_t row : entries.rows.span<const int64_t>())
    ++offsets[row - a.local_rows().begin + 1];
  std::inclusive_scan(offsets.begin(), offsets.end(), offsets.begin());
  Mat made = nullptr;
  check(MatCreate(PETSC_COMM_WORLD, &made));
  check(MatSetSizes(made, rows, rows, PETSC_DECIDE, PETSC_DECIDE));
  check(MatSetBlockSize(made, block));
  check(MatSetType(made, MATAIJ));
  const auto columns = entries.columns.to_vector<int32_t>();
  // Each of these does nothing to the other kind.
  for (const auto fill : {MatSeqAIJSetPreallocationCSR, MatMPIAIJSetPreallocationCSR}) {
    check(fill(made, offsets.data(), columns.data(), entries.values->span<const double>().data()));
  }
  Matrix plain = own(made, MatDestroy);
  if (std::string_view(type) == MATAIJ) return plain;
  check(MatConvert(plain.get(), type, MAT_INITIAL_MATRIX, &made));
  return own(made, MatDestroy);
}

/// A solve to 1e-8 with its set-up, as these options of PETSc describe it. The result is A x.
void enter_solver(const std::string& name, const std::string& options, const Matrix& matrix,
                  const DistributedVector& b, const Enter& enter) {
  const Vector right(b.local());
  const Vector x(b.local());
  const auto run = [=] {
    KSP made = nullptr;
    check(KSPCreate(PETSC_COMM_WORLD, &made));
    const auto solver = own(made, KSPDestroy);
    check(KSPSetOperators(made, matrix.get(), matrix.get()));
    check(KSPSetTolerances(made, 1e-8, 1e-300, 1e300, 5000));
    check(PetscOptionsClear(nullptr));
    check(PetscOptionsInsertString(nullptr, options.c_str()));
    check(KSPSetFromOptions(made));
    check(KSPSolve(made, right.handle.get(), x.handle.get()));
  };
  enter(name, run, [=] {
    const Vector image(x.local);
    check(MatMult(matrix.get(), x.handle.get(), image.handle.get()));
    return image.local;
  });
}

}  // namespace

std::string start_petsc() {
  check(PetscInitializeNoArguments());
  return fmt::format("{}.{}.{}", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR);
}

void end_petsc() { check(PetscFinalize()); }

void enter_petsc_spmv(const DistributedMatrix& a, const DistributedVector& x, int block,
                      const Enter& enter) {
  for (const std::string_view type : {MATAIJ, MATSELL, MATBAIJ}) {
    if (type == MATBAIJ && block == 1) continue;
    const Matrix matrix = converted(a, type.begin(), type == MATBAIJ ? block : 1);
    const Vector from(x.local());
    const Vector to(x.local());
    enter(
        fmt::format("petsc {}", type),
        [=] { check(MatMult(matrix.get(), from.handle.get(), to.handle.get())); },
        [=] { return to.local; });
  }
}

void enter_petsc_cg(const DistributedMatrix& a, const DistributedVector& b, int iterations,
                    const Enter& enter) {
  for (const MatType type : {MATAIJ, MATSELL}) {
    const Matrix matrix = converted(a, type);
    for (const PetscBool reduces_once : {PETSC_FALSE, PETSC_TRUE}) {
      KSP made = nullptr;
      PC preconditioner = nullptr;
      check(KSPCreate(PETSC_COMM_WORLD, &made));
      check(KSPSetOperators(made, matrix.get(), matrix.get()));
      check(KSPSetType(made, KSPCG));
      check(KSPCGUseSingleReduction(made, reduces_once));
      // The norm that costs no pass of its own.
      check(KSPSetNormType(made, KSP_NORM_NATURAL));
      check(KSPGetPC(made, &preconditioner));
      check(PCSetType(preconditioner, PCNONE));
      check(KSPSetTolerances(made, 1e-300, 1e-300, 1e300, iterations));
      const Vector right(b.local());
      const Vector x(b.local());
      enter(
          fmt::format("petsc {}{}", type, reduces_once == PETSC_TRUE ? " single" : ""),
          [=, solver = own(made, KSPDestroy)] {
            check(KSPSolve(solver.get(), right.handle.get(), x.handle.get()));
          },
          [=] { return x.local; });
    }
  }
}

void enter_petsc_gmres(const DistributedMatrix& a, const DistributedVector& b, const Enter& enter) {
  enter_solver("petsc", "-ksp_type gmres -ksp_pc_side right -pc_type bjacobi", converted(a), b,
               enter);
}

void enter_petsc_multigrid(const DistributedMatrix& a, const DistributedVector& b,
                           bool is_symmetric, const std::optional<Array>& coordinates,
                           const Enter& enter) {
  const Matrix matrix = converted(a, MATAIJ, coordinates ? 3 : 1);
  if (coordinates) {
    const Vector nodes(coordinates->reshape({coordinates->size()}), 3);
    MatNullSpace made = nullptr;
    check(MatNullSpaceCreateRigidBody(nodes.handle.get(), &made));
    check(MatSetNearNullSpace(matrix.get(), own(made, MatNullSpaceDestroy).get()));
  }
  const std::string method = is_symmetric
                                 ? "-ksp_max_it 300 -ksp_type cg -ksp_norm_type unpreconditioned "
                                 : "-ksp_max_it 150 -ksp_type bcgs -ksp_pc_side right ";
  const auto hypre = [&](int aggressive_levels, double threshold) {
    return fmt::format(
        "{1}-pc_type hypre {0}coarsen_type HMIS {0}interp_type ext+i {0}P_max 4 {0}no_CF "
        "{0}min_coarse_size 4 {0}max_coarse_size 40 "
        "{0}relax_type_down SOR/Jacobi {0}relax_type_up backward-SOR/Jacobi "
        "{0}relax_type_coarse symmetric-SOR/Jacobi {0}agg_nl {2} {0}strong_threshold {3}",
        "-pc_hypre_boomeramg_", method, aggressive_levels, threshold);
  };
  enter_solver("hypre", hypre(0, 0.25), matrix, b, enter);
  enter_solver("hypre aggressive", hypre(1, 0.25), matrix, b, enter);
  enter_solver("hypre aggressive 0.5", hypre(1, 0.5), matrix, b, enter);
  enter_solver("gamg", method + "-pc_type gamg", matrix, b, enter);
  // On the scalar problems, a threshold makes GAMG slower.
  if (coordinates) {
    enter_solver("gamg 0.02", method + "-pc_type gamg -pc_gamg_threshold 0.02", matrix, b, enter);
  }
}

void enter_petsc_spgemm(const DistributedMatrix& a, const DistributedVector& x, bool reuses,
                        const Enter& enter) {
  const Matrix matrix = converted(a);
  const bool is_alone = a.communicator().size() == 1;
  for (const char* const algorithm :
       is_alone ? std::vector{"sorted", "scalable_fast"}
                : std::vector{"nonscalable", "scalable", "seqmpi", "backend"}) {
    const auto c = std::make_shared<Matrix>();
    const auto run = [=] {
      if (!reuses || !*c) {
        c->reset();
        Mat made = nullptr;
        check(MatProductCreate(matrix.get(), matrix.get(), nullptr, &made));
        *c = own(made, MatDestroy);
        check(MatProductSetType(made, MATPRODUCT_AB));
        check(MatProductSetAlgorithm(made, algorithm));
        check(MatProductSetFill(made, PETSC_DEFAULT));
        check(MatProductSetFromOptions(made));
        check(MatProductSymbolic(made));
      }
      check(MatProductNumeric(c->get()));
    };
    enter(fmt::format("petsc {}", algorithm), run, [=] {
      const Vector y(x.local());
      check(MatMult(c->get(), Vector(x.local()).handle.get(), y.handle.get()));
      return y.local;
    });
  }
}

}  // namespace bench
