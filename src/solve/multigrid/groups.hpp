// What both kinds of coarsening share: random priorities, and the groups of rows that become the
// coarse unknowns.
#pragma once

#include "solve/multigrid/level.hpp"

namespace sparsum::amg {

/// An int32 hash of a row's global index, below 2^bits. No coarsening depends on the partition of
/// the rows, since this is its only source of chance.
Expr hash_of_row(const LocalRows& a, int bits);

/// It leaves room for a few steps, since a sum that overflows is slow.
constexpr int32_t above_all_keys = INT32_MAX - 8;

/// For each row, the least key among its neighbours, plus one. It is INT32_MAX if the row is empty.
inline Dense least_around(const LocalRows& pattern, const Dense& keys) {
  return pattern.apply(keys, "min_plus");
}

/// An assignment of rows to groups.
struct Groups {
  static constexpr int64_t none = int64_t{1} << 60;

  /// Makes a group of each row for which the condition holds.
  static Groups founded_by(const LocalRows& a, const Expr& condition);
  /// The groups of `size` consecutive rows.
  static Groups of_nodes(const LocalRows& a, int64_t size);

  /// Leaves the groups with at most `holders` processes. Each takes those of a run of 2^k
  /// processes.
  void concentrate(const LocalRows& a, int64_t holders);

  /// The pattern in which each row of `a` has `width` entries, in the columns of its group.
  Rows matrix(const LocalRows& a, int64_t width = 1) const;

  Dense of_row;   ///< The global int64 number of each row's group, or `none`.
  int64_t own;    ///< The number of groups that this process holds.
  int64_t count;  ///< The number in all processes.
};

}  // namespace sparsum::amg
