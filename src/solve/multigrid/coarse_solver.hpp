#pragma once

#include "solve/multigrid/level.hpp"

namespace sparsum::amg {

/// The dense pseudo-inverse of W A on the coarsest level, which one process must hold.
struct CoarseInverse {
  explicit CoarseInverse(const Level& level);

  Dense values;  ///< By rows, on the level's device.
  /// How much the inverse amplifies the rounding errors of the level.
  double condition = 0;
  /// Whether the level, if it is Hermitian, has an eigenvalue below zero by more than rounding.
  bool has_negative_value = false;
};

}  // namespace sparsum::amg
