#pragma once

#include "solve/eigen/krylov_schur.hpp"
#include "solve/eigen/problem.hpp"

namespace sparsum::spectral {

/// A Chebyshev polynomial p that stays within ±1 on the unwanted part of a Hermitian spectrum, and
/// grows quickly beyond. Lanczos on p(A) needs about as many products with A as Lanczos on A does,
/// but far fewer steps. It therefore pays where the products cost less than the orthogonalisation.
class Filter {
 public:
  /// Returns a filter if the outlook shows slow progress, and a filter is likely to be faster.
  static std::optional<Filter> if_it_pays(const Task& task, const Outlook& outlook);

  /// The iteration on p(A) that gives the same vectors, with the same residuals, as this one on A.
  Iteration applied_to(const Side& side, const Iteration& plain, int64_t block) const;

 private:
  /// Beyond the interval, |p| is the hyperbolic cosine of the degree times this.
  double angle_of(double value) const;

  double centre_ = 0;
  double radius_ = 0;
  double largest_ = 0;  ///< The largest magnitude in the spectrum.
  int64_t degree_ = 1;  ///< It is odd, so p keeps the two ends of the spectrum apart.
  Which which_ = Which::magnitude;
};

}  // namespace sparsum::spectral
