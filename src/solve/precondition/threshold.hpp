#pragma once

#include "backend/structure.hpp"

namespace sparsum::krylov {

struct ThresholdFactors {
  Compressed factors;  ///< L below the diagonal and U elsewhere, on the device of A.
  int64_t replaced_pivots;
};

/// The largest entries of `a` must be near one. The factors have at most `fill` times its entries,
/// beside the pivots that it lacks.
ThresholdFactors factor_by_threshold(const Compressed& a, double tolerance, double fill);

}  // namespace sparsum::krylov
