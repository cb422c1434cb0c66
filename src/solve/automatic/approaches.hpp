// The approaches that the automatic choice may take, and estimates of their costs. A cost is in
// nanoseconds on a typical machine. It follows from counts alone, and not from a clock or from the
// number of threads, so the choice repeats.
#pragma once

#include <span>

#include "solve/automatic/traits.hpp"

namespace sparsum::krylov {

/// The size of a problem, over all processes, and the kind of its device.
struct Scale {
  /// The cost of a few parallel passes that read so many numbers in all.
  double of_passes(double numbers) const;
  /// The cost of substitutions with so many entries. Their levels, which number about `depth` times
  /// the cube root of the order, limit a GPU.
  double of_sweeps(double entries, double depth) const;

  double order;
  double nnz;
  double arithmetic;  ///< The cost of the value type, which is one for real types.
  bool is_gpu;
};

/// The kinds of matrices, as bits.
enum Family : unsigned {
  definite = 1,          ///< Hermitian with a diagonal of one sign, until CG shows otherwise.
  shifted_definite = 2,  ///< Such a matrix after CG has failed on it.
  indefinite_hermitian = 4,
  hermitian_with_zeros = 8,  ///< With zeros on the diagonal, as in a saddle point problem.
  general = 16,
  general_with_zeros = 32,
};

Family family_of(const Traits& traits, bool cg_has_failed);

/// The iterations that CG with Jacobi usually needs, as a multiple of the cube root of the order.
constexpr double usual_hardness = 4;

enum class Work { none, diagonal, pattern_factors, threshold_factors, levels };

/// An iterative method with a preconditioner.
struct Approach {
  double setup_cost(const Scale& scale) const;
  /// The iterations to expect, if CG with Jacobi needs `hardness` times the cube root of the order.
  double iterations(const Scale& scale, const Traits& traits, double hardness) const;
  /// The cost of an iteration on `width` columns.
  double iteration_cost(const Scale& scale, double width) const;

  SolverMethod method;
  const char* preconditioner;
  unsigned families;
  Work work;
  /// How many iterations of CG with Jacobi one iteration of this approach is typically worth. It is
  /// zero for multigrid, whose iterations do not depend on the order.
  double strength;
};

std::span<const Approach> approaches();

/// The least that the direct solver can cost, before its analysis has counted the fill.
double least_direct_cost(const Scale& scale);

}  // namespace sparsum::krylov
