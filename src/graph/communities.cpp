// The Leiden method (Traag, Waltman and van Eck, 2019). Vertices move between communities while
// that raises the modularity. Each community is then refined into connected groups, and each group
// becomes one vertex of a smaller graph, on which the moves go on.
#include "core/error.hpp"
#include "graph/modularity.hpp"
#include "ops/graph/graph_steps.hpp"
#include "ops/primitives/combine.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/indexing.hpp"
#include "sparsum/graph.hpp"

namespace sparsum::graph {
namespace {

class Leiden {
 public:
  explicit Leiden(const CommunitiesOptions& options) : options_(options) {}

  /// Each pass starts from the communities of the last. Passes go on while they add 1% to the gain.
  Dense divide(const WeighedGraph& graph, Dense labels) {
    for (int pass = 0; pass < most_passes; ++pass) {
      const double before = gain_;
      labels = improve(graph, labels);
      if (gain_ - before <= gain_ / 100) break;
    }
    return labels;
  }

 private:
  using Goal = Relabelling::Goal;

  /// The units of a rise in modularity.
  static constexpr double gain_unit = 0x1p-40;
  /// Moves end after a sweep that raises the modularity by less than this, or after `most_sweeps`.
  static constexpr double least_gain = 1e-4;
  static constexpr int most_sweeps = 16;
  static constexpr int most_passes = 5;

  /// Returns better communities than `labels`, which it overwrites.
  Dense improve(WeighedGraph graph, Dense labels) {
    Runtime& runtime = graph.runtime();
    // For each level, the group of each vertex.
    std::vector<Dense> levels;
    while (true) {
      const int64_t n = graph.vertices();
      move_vertices(graph, labels);
      Dense groups = refined(graph, labels);
      const auto founders_of = [&](const Dense& of) {
        return subset_where(runtime, n, same(each(of), position()));
      };
      Subset founders = founders_of(groups);
      if (founders.members == n) {
        // Vertices that choose in the same turn cannot join each other.
        groups = smallest_members(labels);
        founders = founders_of(groups);
      }
      if (founders.members == n) break;
      levels.push_back(evaluated(runtime, n, rank_in(founders, each(groups)).as(DType::int32)));
      // A community takes the number of its first group.
      const Dense first_groups = filled(runtime, {n}, DType::int32, INT32_MAX);
      combine_into(first_groups, labels, each(levels.back()), Combine::min);
      labels = compacted(founders, at(first_groups, each(labels)));
      graph = graph.contracted(levels.back(), founders.members);
    }
    for (; !levels.empty(); levels.pop_back()) labels = take(labels, levels.back());
    return smallest_members(labels);
  }

  void move_vertices(const WeighedGraph& graph, const Dense& labels) {
    const int64_t n = graph.vertices();
    const Dense totals = graph.totals_by(labels, n);
    Dense is_unsettled = graph.degrees;
    for (int done = 0; done < most_sweeps; ++done) {
      const Dense is_due =
          std::exchange(is_unsettled, filled(graph.runtime(), {n}, DType::int32, 0));
      const double gain = sweep(graph, each(is_due) > 0, labels, totals, is_unsettled);
      gain_ += gain;
      if (gain < least_gain) return;
    }
  }

  /// Returns the founder of each vertex's group.
  Dense refined(const WeighedGraph& graph, const Dense& communities) {
    const int64_t n = graph.vertices();
    Dense groups = evaluated(graph.runtime(), n, position().as(DType::int32));
    sweep(graph, each(graph.degrees) > 0, groups, copy_as(graph.degrees, DType::int64),
          filled(graph.runtime(), {n}, DType::int32, 0), communities.buffer);
    return groups;
  }

  /// Returns the rise in modularity. With `bounds`, the sweep is a refinement.
  double sweep(const WeighedGraph& graph, const Expr& is_due, const Dense& labels,
               const Dense& totals, const Dense& is_unsettled, const Buffer& bounds = {}) {
    // Neighbours that choose in the same turn may undo each other's gain, but each turn is a pass
    // over the graph's memory.
    const int32_t turn_count = graph.vertices() < 1 << 16 ? 32 : 8;
    const Expr salt = scrambled(Expr::scalar(options_.seed)) + Expr::scalar(++sweeps_ << 32);
    const Expr draw = call("shift_right", {scrambled(salt + position()), 48});
    const Expr turn = call("band", {draw, Expr::scalar(turn_count - 1)}) + 1;
    const Dense turns =
        evaluated(graph.runtime(), graph.vertices(), where(is_due, turn, 0).as(DType::int32));
    const auto total = static_cast<double>(graph.total);
    const int64_t gain =
        run(Relabelling{.edges = graph.edges.csr,
                        .weights = graph.edges.values ? graph.edges.values->buffer : Buffer{},
                        .goal = bounds ? Goal::refinement : Goal::modularity,
                        .turn_count = turn_count,
                        .turns = turns.buffer,
                        .labels = labels.buffer,
                        .is_unsettled = is_unsettled.buffer,
                        .degrees = graph.degrees.buffer,
                        .totals = totals.buffer,
                        .penalty = std::min(options_.resolution, 0x1p100) / total,
                        .gain_scale = 2 / (total * gain_unit * std::max(options_.resolution, 1.0)),
                        .bounds = bounds});
    return static_cast<double>(gain) * gain_unit * std::max(options_.resolution, 1.0);
  }

  const CommunitiesOptions& options_;
  int64_t sweeps_ = 0;
  double gain_ = 0;  ///< The rise in modularity that all moves have expected.
};

}  // namespace

Array communities(const SparseMatrix& a, const CommunitiesOptions& options) {
  return operation("communities", [&] {
    const View view(a);
    check_resolution(options.resolution);
    const WeighedGraph graph = WeighedGraph::of(view, options.weighted);
    Dense labels = evaluated(graph.runtime(), graph.vertices(), position().as(DType::int32));
    if (graph.total == 0) return wrap(labels);
    labels = Leiden(options).divide(graph, labels);
    // Splitting a community into its connected parts never lowers the modularity.
    return wrap(component_labels(graph.within(labels), true));
  });
}

}  // namespace sparsum::graph
