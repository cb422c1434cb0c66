#pragma once

#include "solve/multigrid/snapshot.hpp"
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
  bool has_unit_columns;  ///< Whether those of P have a norm of one, before they are smoothed.
  /// The plans of A P and of R (A P). The first `recompute` makes them, so that a hierarchy that is
  /// never updated does not hold their memory.
  std::optional<std::pair<SpgemmPlan, SpgemmPlan>> plans{};
};

/// The part of a hierarchy that new values can reuse.
struct Skeleton {
  Recipe recipe;
  std::vector<Link> links{};
  std::vector<Snapshot> snapshots{};  ///< Of each level that has no dense inverse.
};

/// Coarsens until a level is small enough for a dense inverse, or until a further level would cost
/// too much or gain too little. Returns the levels, and fills in the skeleton.
std::vector<Level> coarsen(Level finest, NearNull near_null, Skeleton& skeleton);

/// Returns the levels that the skeleton gives for new values, or none if it does not suit them. One
/// process must hold the matrix.
std::vector<Level> recompute(const Level& finest, Skeleton& skeleton);

/// Whether a level gets a dense inverse. Otherwise the last level is only smoothed.
inline bool is_small_enough(const Level& level, const Recipe& recipe) {
  return level.a->whole.rows <= recipe.max_coarse && level.a->whole.holders <= 1;
}

}  // namespace sparsum::amg
