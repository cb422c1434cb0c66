// The two ways to make a coarse level. Each is a choice of coarse unknowns, followed by an
// interpolation from them.
#pragma once

#include "solve/multigrid/groups.hpp"
#include "solve/multigrid/near_null.hpp"

namespace sparsum::amg {

/// The interpolation P from a coarse level.
struct Interpolation {
  Rows p;
  /// A sparser P, if there is one, for when `p` would make the coarse matrix too dense.
  Rows sparser{};
  NearNull near_null{};  ///< Of the coarse level.
};

/// A product in the set-up may take this many multiplications for each entry of A and each
/// near-null vector. Meshes need about a third of that, and graphs with hubs may need far more.
constexpr int64_t most_products_per_entry = 16;

// Smoothed aggregation (Vaněk, Mandel and Brezina, 1996).

struct Aggregates {
  Groups groups;
  /// The strong entries of A and the diagonal. It is null if the aggregates are made of whole
  /// nodes.
  Rows strong;
  Dense is_coupled;  ///< False for the rows that the smoother alone will solve.
};

/// An entry is strong if its magnitude, in A scaled to a unit diagonal, is at least `threshold`
/// times the largest off the diagonal in its row.
Aggregates aggregate(const Level& level, int64_t block_size, double threshold);

/// Returns the interpolation that is exact for the near-null vectors within each aggregate.
Interpolation tentative_interpolation(const Level& level, const Aggregates& aggregates,
                                      const NearNull& near_null);

/// Smooths the tentative interpolation by one step of Jacobi.
Interpolation smoothed_interpolation(const Level& level, const Aggregates& aggregates,
                                     const NearNull& near_null);

// Classical multigrid (Ruge and Stüben, 1987).

struct Splitting {
  Groups coarse_points;
  Dense is_coupled;
  /// These have an element for each entry (i, j) of A: a_ij / a_ii; a_ji / a_jj if that is
  /// negative; and whether i depends on j. An entry in a row or column that is not coupled counts
  /// as zero.
  Dense scaled;
  Dense mirrored;
  Dense depends;
};

/// Row i depends on j if −a_ij / a_ii is at least `threshold` times the largest such in the row.
Splitting split(const Level& level, double threshold);

Interpolation extended_interpolation(const Level& level, const Splitting& splitting);

}  // namespace sparsum::amg
