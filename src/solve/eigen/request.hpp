// What all the methods are asked for, and how they share out the memory that they may use.
#pragma once

#include "solve/automatic/approaches.hpp"
#include "solve/eigen/side.hpp"
#include "sparsum/eigen.hpp"

namespace sparsum::spectral {

/// The checked options that eigenvalues and singular values have in common.
struct Request {
  /// `side` is the one whose order bounds k.
  Request(int64_t k, std::optional<double> rtol, std::optional<int64_t> max_iterations,
          int64_t seed, const Side& side);

  /// The most vectors that a call holds, with those of its result.
  int64_t budget() const { return std::max<int64_t>(6 * k, 40); }
  /// The columns that are multiplied at once.
  int64_t block() const;
  /// Sets `most_krylov_vectors`, as far as the order allows.
  void allow_krylov_vectors(int64_t count, const Side& side);

  /// Shows progress, and lets the caller interrupt. `excess` is the worst residual, as a multiple
  /// of its goal.
  void report(double excess) const;
  /// The share of the digits that have been gained.
  double progress(double excess) const;

  int64_t k;
  double rtol;
  int64_t max_iterations;
  int64_t seed;
  /// The size at which a Krylov basis is first restarted, and the size to which a slow run may
  /// grow.
  int64_t krylov_vectors = 0;
  int64_t most_krylov_vectors = 0;
  /// A residual counts as mere rounding below this share of the matrix's norm.
  double rounding;
  /// A residual that cannot meet the tolerance, as that of a zero eigenvalue cannot, must still be
  /// below this share of the norm.
  double leeway = std::max(rounding, rtol / 1000);
};

/// What a method returns.
struct Subspace {
  Dense vectors;
  int64_t iterations = 0;
  bool has_converged = true;
};

/// A method's result, with its name and that of its preconditioner.
struct Found : Subspace {
  std::string method;
  std::string preconditioner = "none";
};

/// The model of costs for a matrix with so many entries on this side.
krylov::Scale scale_of(const Side& side, double nnz);
/// Roughly the nanoseconds that it takes to read so many vectors.
double cost_of_passes(const Side& side, int64_t vectors);

/// The message of a result that has not converged. `excess` is as in `Request::report`.
std::string account_of_failure(const Request& request, int64_t iterations, const Reals& excess);

}  // namespace sparsum::spectral
