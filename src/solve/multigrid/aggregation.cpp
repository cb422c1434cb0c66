// Aggregates around a maximal set of roots that are more than two steps apart (Bell, Dalton and
// Olson, 2012). Every step is a product in the semiring of shortest paths.
#include "core/interrupt.hpp"
#include "solve/multigrid/coarsening.hpp"

namespace sparsum::amg {
namespace {

/// The magnitudes of the entries off the diagonal, in A scaled to a unit diagonal.
struct Strengths {
  explicit Strengths(const Level& level) : a(*level.a) {
    const Dense& roots = level.inverse_roots;
    const Expr strength = level.magnitudes->value() * a.at_row(roots) * a.at_column(roots);
    values = a.per_entry(where(a.is_diagonal(), 0, strength.as(DType::float32)));
    largest = a.with_values(values)->reduce_rows("max");
    // The scaled test finds the neighbours of an unknown in small units, and the plain test finds
    // the hub of a leaf.
    is_coupled = a.per_row(
        both(each(largest) > 0, either(level.has_neighbours(), each(largest) > least_coupling)));
  }

  /// Whether an entry is strong or on the diagonal. Each row judges for itself. If a link also
  /// counted for being strong in its column, a soft point could join two stiff regions.
  Expr is_strong(double threshold) const {
    const Expr bar = number(threshold, DType::float32) * each(largest);
    return either(each(values) > a.at_row(a.per_row(where(each(is_coupled), bar, INFINITY))),
                  a.is_diagonal());
  }

  static constexpr double least_coupling = 0.05;

  const LocalRows& a;
  Dense values;
  Dense largest;
  Dense is_coupled;
};

/// In each round, an undecided row becomes a root if it has the least key within two steps, and
/// retires if it finds a root there. The graph may be directed.
Groups roots_of(const LocalRows& graph, const Dense& is_coupled) {
  constexpr int32_t root = 0;
  constexpr int32_t retired = above_all_keys;
  constexpr int32_t two_steps = 2;
  const Dense keys = graph.per_row(where(each(is_coupled), hash_of_row(graph, 30) + 1, retired));
  const Expr key = each(keys);
  const Expr is_undecided = both(key > root, retired > key);
  // The last rounds would decide so few rows that those may as well all become roots. They add a
  // few per cent, since a mesh has about 0.6 roots for as many rows as a row has entries.
  const auto rows = static_cast<double>(graph.whole.rows);
  const double few = rows * rows / static_cast<double>(graph.whole.nnz + 1) / 16;
  do {
    Interrupts::poll();
    // It takes one round to become a root, and one more to retire the rivals.
    for (int round = 0; round < 2; ++round) {
      const Expr least = each(least_around(graph, least_around(graph, keys))) - two_steps;
      map_into(keys,
               where(is_undecided, where(least >= key, root, where(least, key, retired)), key));
    }
  } while (static_cast<double>(graph.count(is_undecided)) > few);
  return Groups::founded_by(graph, retired > key);
}

/// The weight of a link lies above the bits of a group's number, so the least sum names the group
/// at the end of the lightest link.
constexpr int group_bits = 50;

/// The roots' neighbours join them, and the other rows join a neighbour. Each link weighs one, plus
/// a multiple of 2^group_bits if it has a value.
Groups grow_aggregates(const LocalRows& links, const Dense& is_coupled) {
  Groups groups = roots_of(*links.with_values({}), is_coupled);
  const Expr own = each(groups.of_row);
  for (int step = 0; step < 2; ++step) {
    const Expr nearest = each(links.apply(groups.of_row, "min_plus"));
    const Expr group = call("band", {nearest - 1, (int64_t{1} << group_bits) - 1});
    map_into(groups.of_row,
             where(Groups::none > own, own, where(Groups::none > nearest, group, own)));
  }
  return groups;
}

/// Aggregates whole nodes. A link between two nodes has the strengths of all their entries.
Groups aggregate_nodes(const Strengths& of_entries, int64_t block_size, double threshold) {
  const LocalRows& a = of_entries.a;
  const Expr counts = both(a.at_row(of_entries.is_coupled), a.at_column(of_entries.is_coupled));
  const Dense values =
      a.per_entry(where(counts, where(a.is_diagonal(), 1, each(of_entries.values)), 0));
  const Rows nodes_of_rows = Groups::of_nodes(a, block_size).matrix(a);
  const Level nodes(
      nodes_of_rows->transposed(false)->times(*a.with_values(values)->times(*nodes_of_rows)));

  // The links between nodes differ in size even on a regular mesh, so a node follows its strongest.
  const Strengths strengths(nodes);
  constexpr int grades = 32;
  const Expr share = each(strengths.values) * inverse_or_zero(nodes.a->at_row(strengths.largest));
  const Expr weight =
      (grades - (share * grades + 0.5).as(DType::int64)) * (int64_t{1} << group_bits) + 1;
  const Groups groups = grow_aggregates(*nodes.a->select(strengths.is_strong(threshold), weight),
                                        strengths.is_coupled);
  return {a.per_row(nodes_of_rows->at_column(groups.of_row)), groups.own, groups.count};
}

}  // namespace

Aggregates aggregate(const Level& level, int64_t block_size, double threshold) {
  const Strengths strengths(level);
  if (block_size > 1)
    return {aggregate_nodes(strengths, block_size, threshold), {}, strengths.is_coupled};
  const Rows strong = level.a->select(strengths.is_strong(threshold), level.a->value());
  return {grow_aggregates(*strong->with_values({}), strengths.is_coupled), strong,
          strengths.is_coupled};
}

}  // namespace sparsum::amg
