// An eigenproblem A x = λ M x as one process sees it, and the functions that solve it.
#pragma once

#include "solve/eigen/operators.hpp"
#include "solve/eigen/ranking.hpp"
#include "solve/eigen/request.hpp"

namespace sparsum::spectral {

/// An operator in the form that solvers and preconditioners take.
struct Square {
  krylov::System system;
  /// The matrix, or this process's diagonal block of it. A function has none.
  std::optional<SparseMatrix> block{};
};

struct Problem {
  Side side;
  Apply a;
  Apply mass;  ///< Without it, M is the identity.
  double nnz;  ///< Of A in all processes, or a guess for a function.
  /// Returns A − shift · M, and M.
  std::function<Square(Complex shift)> shifted{};
  std::function<Square()> mass_alone{};
};

/// A problem with its options, and with the sizes of its two matrices.
struct Task : Problem {
  Task(Problem problem, const Request& request, const EigenOptions& options, bool is_hermitian);

  /// The size of an eigenvalue that is typical of the rows.
  double typical_value() const { return a_sizes.typical / mass_sizes.typical; }
  /// The residual that an eigenvalue with a vector of length one may have.
  double allowed(double value) const {
    return std::max(request.rtol * value,
                    request.rounding * a_sizes.credible_norm / mass_sizes.norm);
  }

  Request request;
  Ranking ranking;
  Preconditioner preconditioner;
  bool is_hermitian;
  Sizes a_sizes{};
  Sizes mass_sizes{};
};

/// The result's vectors are this process's rows.
EigenResult solve_eigenproblem(const Task& task);

/// The number as a scalar of the type's kind.
inline Scalar scalar_for(Complex number, DType dtype) {
  return kind_of(dtype) == Kind::complex ? Scalar(number) : Scalar(number.real());
}

/// The type to compute in, given those of A and M where they are known.
DType type_for(const EigenOptions& options, std::optional<DType> a, std::optional<DType> mass);

}  // namespace sparsum::spectral
