#include "graph/graph_checks.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <set>

namespace sparsum::test {
namespace {

using Lists = HostGraph::Lists;

Lists lists_of(const HostGraph& graph, bool both_ways) {
  Lists lists(graph.vertices);
  for (const auto& [from, to, weight] : graph.edges) {
    if (from == to) continue;
    lists[from].push_back(to);
    if (both_ways) lists[to].push_back(from);
  }
  for (auto& list : lists) {
    std::ranges::sort(list);
    list.erase(std::ranges::unique(list).begin(), list.end());
  }
  return lists;
}

/// With one queue of the vertices whose distance fell.
template <class T>
std::vector<T> shortest_paths(const HostGraph& graph, const std::vector<int64_t>& sources) {
  std::vector<std::vector<HostGraph::Edge>> leaving(graph.vertices);
  for (const auto& edge : graph.edges) leaving[edge.from].push_back(edge);
  std::vector<T> distances(graph.vertices, INFINITY);
  std::vector<bool> waits(graph.vertices);
  for (const int64_t source : sources) distances[source] = 0;
  for (std::deque queue(sources.begin(), sources.end()); !queue.empty(); queue.pop_front()) {
    waits[queue.front()] = false;
    for (const auto& [from, to, weight] : leaving[queue.front()]) {
      const T offer = distances[from] + static_cast<T>(weight);
      if (offer >= distances[to]) continue;
      distances[to] = offer;
      if (!waits[to]) queue.push_back(to);
      waits[to] = true;
    }
  }
  return distances;
}

/// A search along the edges that keep to the distances finds the paths with the fewest edges.
template <class T>
void check_paths_in(const HostGraph& graph, const std::vector<int64_t>& sources,
                    const graph::ShortestPathsResult& result) {
  const std::vector<T> distances = shortest_paths<T>(graph, sources);
  EXPECT_EQ(result.distances.to_vector<T>(), distances);
  if (!result.parents) return;
  HostGraph tight{graph.vertices};
  for (const auto& edge : graph.edges) {
    if (distances[edge.from] + static_cast<T>(edge.weight) == distances[edge.to])
      tight.edges.push_back(edge);
  }
  const Lists lists = tight.successors();
  std::vector<int32_t> parents(graph.vertices, -1);
  std::set<int32_t> level;
  for (const int64_t source : sources) {
    if (distances[source] == 0) level.insert(parents[source] = static_cast<int32_t>(source));
  }
  while (!level.empty()) {
    for (const int32_t from : std::exchange(level, {})) {
      for (const int32_t to : lists[from]) {
        if (parents[to] >= 0 || distances[to] == INFINITY) continue;
        parents[to] = from;
        level.insert(to);
      }
    }
  }
  EXPECT_EQ(result.parents->to_vector<int32_t>(), parents);
}

std::vector<double> walk_once(const HostGraph& graph, const graph::PagerankOptions& options,
                              const std::vector<double>& ranks) {
  const auto weight_of = [&](const auto& edge) { return options.weighted ? edge.weight : 1; };
  std::vector<double> outflows(graph.vertices);
  for (const auto& edge : graph.edges) outflows[edge.from] += weight_of(edge);
  std::vector<double> next(graph.vertices);
  for (const auto& edge : graph.edges) {
    if (weight_of(edge) == 0) continue;
    next[edge.to] += options.damping * ranks[edge.from] * weight_of(edge) / outflows[edge.from];
  }
  const auto jumps = options.personalization ? options.personalization->to_vector<double>()
                                             : std::vector<double>(graph.vertices, 1);
  const double rest =
      (1 - std::reduce(next.begin(), next.end())) / std::reduce(jumps.begin(), jumps.end());
  for (int32_t v = 0; v < graph.vertices; ++v) next[v] += rest * jumps[v];
  return next;
}

}  // namespace

HostGraph HostGraph::of(const SparseMatrix& a) {
  HostGraph graph{static_cast<int32_t>(a.rows())};
  for (const auto& [from, to, weight] : entries_of(a)) {
    graph.edges.push_back({static_cast<int32_t>(from), static_cast<int32_t>(to), weight});
  }
  return graph;
}

Lists HostGraph::successors() const { return lists_of(*this, false); }

Lists HostGraph::neighbours() const { return lists_of(*this, true); }

SparseMatrix HostGraph::matrix(Device device, std::optional<DType> dtype) const {
  std::vector<int32_t> sources;
  std::vector<int32_t> targets;
  std::vector<double> weights;
  for (const auto& [from, to, weight] : edges) {
    sources.push_back(from);
    targets.push_back(to);
    weights.push_back(weight);
  }
  const SparseMatrix a =
      SparseMatrix::from_coo({vertices, vertices}, Array(sources), Array(targets), Array(weights),
                             {.combine = Combine::min});
  return (dtype ? a.astype(*dtype) : a.with_values({})).to(device);
}

SparseMatrix HostGraph::by_columns(Device device, std::optional<DType> dtype) const {
  return to_csc(matrix({}, dtype)).to(device);
}

// Each level is one more than the least among the edges that come in. Only one labelling is so.
void check_bfs(const HostGraph& graph, int32_t source, const graph::BfsResult& result) {
  ASSERT_EQ(result.levels.dtype(), DType::int32);
  const auto levels = result.levels.to_vector<int32_t>();
  ASSERT_EQ(levels.size(), graph.vertices);
  std::vector<int32_t> wanted(graph.vertices, -1);
  std::vector<int32_t> parents(graph.vertices, -1);
  wanted[source] = 0;
  parents[source] = source;
  for (const auto& [from, to, weight] : graph.edges) {
    if (levels[from] < 0) continue;
    if (wanted[to] < 0 || std::pair(levels[from] + 1, from) < std::pair(wanted[to], parents[to])) {
      wanted[to] = levels[from] + 1;
      parents[to] = from;
    }
  }
  EXPECT_EQ(levels, wanted);
  if (result.parents) {
    EXPECT_EQ(result.parents->to_vector<int32_t>(), parents);
  }
}

void check_sssp(const HostGraph& graph, int32_t source, const Array& distances) {
  check_shortest_paths(graph, {source}, {distances, std::nullopt});
}

void check_shortest_paths(const HostGraph& graph, const std::vector<int64_t>& sources,
                          const graph::ShortestPathsResult& result) {
  const bool is_single = result.distances.dtype() == DType::float32;
  (is_single ? check_paths_in<float> : check_paths_in<double>)(graph, sources, result);
}

void check_pagerank(const HostGraph& graph, const graph::PagerankOptions& options,
                    const Array& ranks) {
  ASSERT_EQ(ranks.dtype(), options.dtype);
  const auto found = ranks.to_vector<double>();
  ASSERT_EQ(found.size(), graph.vertices);
  std::vector<double> wanted = found;
  if (options.iterations) std::ranges::fill(wanted, 1.0 / graph.vertices);
  for (int64_t n = 0; n < options.iterations.value_or(1); ++n) {
    wanted = walk_once(graph, options, wanted);
  }
  double error = 0;
  for (int32_t v = 0; v < graph.vertices; ++v) error += std::abs(found[v] - wanted[v]);
  const double rounding = options.dtype == DType::float32 ? 1e-5 : 1e-11;
  EXPECT_LT(error, rounding + (options.iterations ? 0 : options.tolerance.value_or(1e-8)));
}

void check_triangles(const HostGraph& graph, const graph::TrianglesResult& result) {
  const Lists lists = graph.neighbours();
  std::vector<int64_t> counts(graph.vertices);
  std::vector<int32_t> marked_by(graph.vertices, -1);
  int64_t total = 0;
  for (int32_t u = 0; u < graph.vertices; ++u) {
    for (const int32_t v : lists[u]) marked_by[v] = u;
    for (const int32_t v : lists[u]) {
      for (auto w = lists[v].begin(); v < u && *w < v; ++w) {
        if (marked_by[*w] != u) continue;
        ++total;
        for (const int32_t corner : {u, v, *w}) ++counts[corner];
      }
    }
  }
  EXPECT_EQ(result.total, total);
  if (result.per_vertex) {
    EXPECT_EQ(result.per_vertex->to_vector<int64_t>(), counts);
  }
}

void check_components(const HostGraph& graph, const Array& labels) {
  const Lists lists = graph.neighbours();
  std::vector<int32_t> wanted(graph.vertices, -1);
  for (int32_t least = 0; least < graph.vertices; ++least) {
    for (std::vector stack{least}; !stack.empty();) {
      const int32_t vertex = stack.back();
      stack.pop_back();
      if (wanted[vertex] >= 0) continue;
      wanted[vertex] = least;
      stack.insert(stack.end(), lists[vertex].begin(), lists[vertex].end());
    }
  }
  ASSERT_EQ(labels.dtype(), DType::int32);
  EXPECT_EQ(labels.to_vector<int32_t>(), wanted);
}

}  // namespace sparsum::test
