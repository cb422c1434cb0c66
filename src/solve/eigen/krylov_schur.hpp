#pragma once

#include "solve/eigen/request.hpp"

namespace sparsum::spectral {

/// What a Hermitian run has seen by the time of a restart. The values are Ritz values.
struct Outlook {
  int64_t steps;
  double excess;  ///< As in `Request::report`.
  double last_wanted;
  double first_dropped;
  double lowest;
  double highest;
};

/// The operator that the method iterates with. It may be a transformation of the problem's own.
struct Iteration {
  Apply apply{};
  Apply mass{};
  /// In the inner product of `mass`, if there is one.
  bool is_hermitian = true;
  Which which = Which::magnitude;
  /// The residual to reach for a value. `largest` is the largest magnitude of any value so far.
  std::function<double(Complex value, double largest)> goal{};
  /// Whether the start and the result are multiplied by the operator once more. That damps the
  /// errors that an inverse hides. For the result, it costs no product.
  bool smooths = false;
  /// Roughly the nanoseconds that `apply` takes for one column.
  double cost = 0;
  /// It is asked at each restart of the first round. If it returns true, the run ends. The result
  /// is then one block that sums up the run, and that can be the `start` of another.
  std::function<bool(const Outlook&)> gives_up{};
  std::optional<Subspace> start{};
};

/// Returns an orthonormal basis of the invariant subspace of the k most wanted eigenvalues. It has
/// one more column if that keeps a conjugate pair whole. For a Hermitian operator, the columns are
/// eigenvectors.
Subspace krylov_schur(const Side& side, const Iteration& iteration, const Request& request);

}  // namespace sparsum::spectral
