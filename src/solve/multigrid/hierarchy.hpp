#pragma once

#include "solve/multigrid/near_null.hpp"
#include "sparsum/spgemm.hpp"

namespace sparsum::amg {

/// With `by_convection`, each level takes aggregation unless convection dominates it.
enum class Coarsening { aggregation, classical, by_convection };

struct Recipe {
  Coarsening coarsening;
  bool is_hermitian;
  std::optional<double> threshold;  ///< Of strength. By default it suits each level.
  int64_t max_coarse;
};

/// The link from a level to the next, whose matrix is R A P.
struct Link {
  Rows p;
  Rows r;
  bool is_classical;
  /// The plans of A P and of R (A P). The first `recompute` makes them, so that a hierarchy that is
  /// never updated does not hold their memory.
  std::optional<std::pair<SpgemmPlan, SpgemmPlan>> plans{};
};

/// Coarsens until a level is small enough for a dense inverse, or until a further level would cost
/// too much or gain too little. Returns the levels, and appends the links between them.
std::vector<Level> coarsen(Level finest, NearNull near_null, const Recipe& recipe,
                           std::vector<Link>& links);

/// Returns the levels that the same links give for new values. One process must hold the matrix.
std::vector<Level> recompute(Level finest, std::vector<Link>& links);

/// Whether a level gets a dense inverse. Otherwise the last level is only smoothed.
inline bool is_small_enough(const Level& level, const Recipe& recipe) {
  return level.a->whole.rows <= recipe.max_coarse && level.a->whole.holders <= 1;
}

}  // namespace sparsum::amg
