// The tests that decide whether a solve has converged.
#pragma once

#include <algorithm>
#include <cmath>
#include <tuple>

namespace sparsum::krylov {

/// The norms of b − A x for one x. The weights are those of `Balance`.
struct Residual {
  bool is_finite() const { return std::isfinite(plain) && std::isfinite(weighted); }

  double plain = 0;
  double weighted = 0;
  double norm_of_x = 0;
};

/// If a few rows are huge, as with penalty boundary conditions, the plain residual says nothing
/// about the other rows. So the weighted residual must meet the tolerance too.
struct Goal {
  /// The factors by which each norm must still fall.
  double plain_shortfall(const Residual& r) const { return ratio(r.plain, plain); }
  double weighted_shortfall(const Residual& r) const { return ratio(r.weighted, weighted); }

  bool is_met_by(const Residual& r) const {
    return r.is_finite() && (r.plain <= absolute || (r.plain <= plain && r.weighted <= weighted));
  }

  /// About the relative change to the rows of A and b that would make x exact.
  double backward_error(const Residual& r) const {
    return ratio(r.weighted, r.norm_of_x + of_zero.weighted);
  }

  /// Whether only rounding keeps x from the goal. This test is for an x that iterating no longer
  /// improves.
  bool is_met_up_to_rounding_by(const Residual& r) const {
    const bool plain_passes =
        r.plain <= plain || (spares_plain && r.plain <= of_zero.plain / least_reduction);
    return plain_passes && r.weighted <= of_zero.weighted / least_reduction &&
           backward_error(r) <= rounding;
  }

  /// Whether `r` is better than `other`. An x that is right up to rounding comes first, however
  /// large the residuals of its huge rows are. Then the plain norm decides until it meets the goal,
  /// and the weighted norm decides after that.
  bool prefers(const Residual& r, const Residual& other) const {
    if (trusts_backward_error)
      return r.is_finite() && std::max(2 * backward_error(r), rounding) < backward_error(other);
    const auto rank = [&](const Residual& s) {
      const bool is_right =
          backward_error(s) <= rounding && s.weighted <= of_zero.weighted / least_reduction;
      return std::tuple(!is_right, std::max(s.plain, plain), s.weighted);
    };
    return r.is_finite() && rank(r) < rank(other);
  }

  Residual of_zero;  ///< The norms of b.
  double absolute;
  double plain;
  double weighted;
  double rounding;    ///< A backward error that the type cannot be expected to beat.
  bool spares_plain;  ///< Whether such an error also stands in for the plain tolerance.
  /// Set for a direct solver. On an ill-conditioned system, even its first x may be far better than
  /// any x with a smaller residual.
  bool trusts_backward_error;

 private:
  /// On a singular system, a huge x has a small backward error too, and solves nothing.
  static constexpr double least_reduction = 16;

  static double ratio(double a, double b) { return a == 0 ? 0 : a / b; }
};

}  // namespace sparsum::krylov
