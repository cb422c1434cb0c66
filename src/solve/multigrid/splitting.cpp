// Splits the rows into coarse and fine points by PMIS (De Sterck, Yang and Heys, 2006). In each
// round, an undecided point becomes coarse if it has more dependants than its undecided neighbours,
// and the points that depend on it become fine.
#include "core/interrupt.hpp"
#include "solve/multigrid/coarsening.hpp"

namespace sparsum::amg {
namespace {

constexpr int hash_bits = 20;
constexpr int32_t most_counted_dependants = 1023;

/// `neighbours` links the points that depend on each other either way, and each point to itself.
Groups coarse_points_of(const LocalRows& depends, const LocalRows& neighbours,
                        const Expr& dependants) {
  constexpr int32_t decided = above_all_keys;
  const Expr rank = most_counted_dependants - call("min", {dependants, most_counted_dependants});
  const Expr has_links = each(lengths_of(depends.csr().offset_array()));
  const Dense keys = depends.per_row(
      where(has_links, rank.as(DType::int32) * (1 << hash_bits) + hash_of_row(depends, hash_bits),
            decided));
  const Dense distances =
      depends.per_row(Expr(decided).as(DType::int32));  // Zero at coarse points.
  const Expr is_undecided = decided > each(keys);
  do {
    Interrupts::poll();
    const Expr wins = both(is_undecided, each(least_around(neighbours, keys)) > each(keys));
    map_into(distances, where(wins, 0, each(distances)));
    const Expr nearest = call("min", {each(distances), each(least_around(depends, distances))});
    map_into(keys, where(decided > nearest, decided, each(keys)));
  } while (depends.count(is_undecided) > 0);
  return Groups::founded_by(depends, !each(distances));
}

}  // namespace

Splitting split(const Level& level, double threshold) {
  const LocalRows& a = *level.a;
  const Dense is_coupled = a.per_row(level.has_neighbours());
  const Dense inverses = a.per_row(where(each(is_coupled), 1 / each(level.diagonal), 0));
  const Expr inverse_of_row = a.at_row(inverses);
  const Expr inverse_of_column = a.at_column(inverses);
  const Dense scaled = a.per_entry(where(inverse_of_column, a.value() * inverse_of_row, 0));
  const Expr mirror = each(level.mirrored_values()) * inverse_of_column;
  const Dense mirrored = a.per_entry(where(both(inverse_of_row, 0 > real(mirror)), mirror, 0));

  const auto pull = [](const Dense& entries) {
    return (0 - real(each(entries))).as(DType::float32);
  };
  const Dense largest = a.with_values(a.per_entry(pull(scaled)))->reduce_rows("max");
  const Dense bars = a.per_row(number(threshold, DType::float32) * call("max", {each(largest), 0}));
  const Dense depends = a.per_entry(pull(scaled) > a.at_row(bars));
  const Dense supports = a.per_entry((pull(mirrored) > a.at_column(bars)).as(DType::int32));
  const Expr are_neighbours = either(either(each(depends), each(supports)), a.is_diagonal());
  return {coarse_points_of(*a.select(each(depends)), *a.select(are_neighbours),
                           each(a.with_values(supports)->reduce_rows("plus"))),
          is_coupled, scaled, mirrored, depends};
}

}  // namespace sparsum::amg
