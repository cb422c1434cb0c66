// Shortest paths. The weights decide the method. Without weights it is breadth-first
// search, and with any negative weight it is Bellman-Ford. Otherwise it is Δ-stepping, run as one
// fused step.
#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "graph/bellman_ford.hpp"
#include "graph/bfs.hpp"
#include "ops/graph/graph_steps.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/structure/compressed.hpp"
#include "ops/structure/transpose.hpp"

namespace sparsum::graph {
namespace {

/// The first bucket width for Δ-stepping: the median weight, divided by half the mean degree of the
/// vertices that edges lead to. Both are estimated from a sample of the edges, so that neither a
/// few huge weights nor a few hubs decide the width.
double bucket_width(const ByRows& edges, DType weight_type) {
  const Csr& a = edges.csr;
  const int64_t count = std::min<int64_t>(a.nnz, 256);
  if (count == 0) return 1;
  const Expr edge = position() * Expr::scalar(a.nnz / count);
  const Expr to = at(a.column_array(), edge);
  const auto sample = [&](const Expr& expr) {
    return wrap(evaluated(a.runtime(), count, expr)).to_vector<double>();
  };
  std::vector<double> weights = sample(value_at(edges.values, a.nnz, weight_type, edge));
  std::erase_if(weights, [](double weight) { return !std::isnormal(weight); });
  if (weights.empty()) return 1;
  std::ranges::sort(weights);
  const std::vector<double> degrees =
      sample(call("min", {at(a.offset_array(), to + 1) - at(a.offset_array(), to), 256}));
  const double degree = std::reduce(degrees.begin(), degrees.end()) / static_cast<double>(count);
  return weights[weights.size() / 2] / std::max(degree / 2, 1.0);
}

DType distance_type(const SparseMatrix& a, std::optional<DType> wanted) {
  return real_result(wanted.value_or(a.dtype() == DType::float32 ? DType::float32 : DType::float64),
                     unwrap(a).runtime());
}

/// Returns one vector, which holds the searches one after another.
Dense distances_from(const View& graph, const Sources& sources, DType dtype) {
  const SparseMatrix a = graph.matrix();
  const int64_t n = graph.vertices();
  const int64_t count = sources.searches() * n;
  if (sources.vertices.empty()) return filled(graph.runtime(), {count}, dtype, INFINITY);
  if (!a.dtype()) {
    const Expr level = each(unwrap(bfs(graph, sources).levels));
    return evaluated(graph.runtime(), count, where(level >= 0, level.as(dtype), INFINITY));
  }

  Dense distances = filled(graph.runtime(), {count}, dtype, INFINITY);
  if (!graph.all_weights(graph.weight() >= false)) {
    graph.require_weights(graph.weight().as(dtype) > -INFINITY,
                          fmt::format("numbers above minus infinity in {}", name_of(dtype)));
    const SparseMatrix converted = a.dtype() == dtype ? a : a.astype(dtype);
    for (int64_t search = 0; search < sources.searches(); ++search) {
      copy_into(distances.slice(search * n, (search + 1) * n),
                unwrap(bellman_ford(converted, sources.of_searches(search, 1).vertices)));
    }
    return distances;
  }

  const ByRows edges = by_rows(unwrap(a), *a.dtype());
  run(ShortestPaths{.edges = edges.csr,
                    .weights = edges.values,
                    .weight_type = *a.dtype(),
                    .sources = sources,
                    .width = bucket_width(edges, *a.dtype()),
                    .distances = distances});
  return distances;
}

/// An edge is tight if it lies on a shortest path. Tight edges may form cycles of zero weight, so
/// the parents come from a breadth-first search along them.
Array parents_of(const View& graph, const std::vector<int32_t>& sources, const Dense& distances) {
  Runtime& runtime = graph.runtime();
  if (sources.empty()) return wrap(filled(runtime, {graph.vertices()}, DType::int32, -1));
  const SparseMatrix a = graph.matrix();
  if (!a.dtype()) return *bfs(graph, {sources}, {.parents = true}).parents;

  // A negative path may lead from one source to another.
  const Dense starts = unwrap(Array(sources, a.device()));
  const std::vector<int32_t> roots =
      wrap(compacted(subset_where(runtime, starts.size(), !at(distances, each(starts))),
                     each(starts)))
          .to_vector<int32_t>();
  if (roots.empty()) fail(ErrorKind::value, "the sources lie on a negative cycle");
  const auto [edges, weights] = by_rows(unwrap(a), *a.dtype());
  const Expr offer = at(distances, each(rows_of(edges))) +
                     value_at(weights, edges.nnz, *a.dtype(), position()).as(distances.dtype);
  const Expr is_tight =
      both(same(offer, at(distances, each(edges.column_array()))), Expr(INFINITY) > offer);
  const View tight(
      wrap(keep_entries(edges, subset_where(runtime, edges.nnz, is_tight)), std::nullopt));
  return *bfs(tight, {roots}, {.parents = true}).parents;
}

}  // namespace

Array sssp(const SparseMatrix& a, int64_t source, const SsspOptions& options) {
  return operation("sssp",
                   [&] { return shortest_paths(a, {source}, {.dtype = options.dtype}).distances; });
}

ShortestPathsResult shortest_paths(const SparseMatrix& a, const std::vector<int64_t>& sources,
                                   const ShortestPathsOptions& options) {
  return operation("sssp", [&]() -> ShortestPathsResult {
    const View graph(a);
    const std::vector<int32_t> starts = graph.distinct_sources(sources);
    const Dense distances = distances_from(graph, {starts}, distance_type(a, options.dtype));
    if (!options.parents) return {wrap(distances), std::nullopt};
    return {wrap(distances), parents_of(graph, starts, distances)};
  });
}

Array distances(const SparseMatrix& a, const std::vector<int64_t>& sources,
                const SsspOptions& options) {
  return operation("distances", [&] {
    const View graph(a);
    const std::vector<int32_t> starts = graph.sources(sources);
    Dense table =
        Dense::shaped({std::ssize(starts), graph.vertices()}, distance_type(a, options.dtype));
    table.buffer = distances_from(graph, {starts, true}, table.dtype).buffer;
    return wrap(table);
  });
}

}  // namespace sparsum::graph
