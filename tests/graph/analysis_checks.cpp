#include "graph/analysis_checks.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

namespace sparsum::test {
namespace {

using Lists = HostGraph::Lists;

Lists reversed(const Lists& lists) {
  Lists result(lists.size());
  for (int32_t from = 0; from < std::ssize(lists); ++from) {
    for (const int32_t to : lists[from]) result[to].push_back(from);
  }
  return result;
}

/// Marks the vertices that `root` reaches, and lists them as a depth-first search leaves them.
void descend(const Lists& lists, int32_t root, std::vector<bool>& is_seen,
             std::vector<int32_t>& left) {
  for (std::vector stack{root}; !stack.empty();) {
    const int32_t vertex = stack.back();
    stack.pop_back();
    if (vertex < 0) {
      left.push_back(~vertex);
    } else if (!is_seen[vertex]) {
      is_seen[vertex] = true;
      stack.push_back(~vertex);
      stack.insert(stack.end(), lists[vertex].begin(), lists[vertex].end());
    }
  }
}

/// Pushes along the edges, in a type whose range holds the numbers of paths.
void add_dependencies(const Lists& lists, int64_t source, std::vector<long double>& sums) {
  std::vector<int32_t> levels(lists.size(), -1);
  std::vector<long double> paths(lists.size());
  std::vector order{source};
  levels[source] = 0;
  paths[source] = 1;
  for (size_t n = 0; n < order.size(); ++n) {
    const int64_t from = order[n];
    for (const int32_t to : lists[from]) {
      if (levels[to] < 0) levels[order.emplace_back(to)] = levels[from] + 1;
      if (levels[to] == levels[from] + 1) paths[to] += paths[from];
    }
  }
  std::vector<long double> shares(lists.size());
  for (const int64_t from : std::views::reverse(order)) {
    for (const int32_t to : lists[from]) {
      if (levels[to] == levels[from] + 1)
        shares[from] += paths[from] / paths[to] * (1 + shares[to]);
    }
    if (from != source) sums[from] += shares[from];
  }
}

void expect_near(const Array& found, const std::vector<long double>& wanted) {
  ASSERT_EQ(found.dtype(), DType::float64);
  const auto values = found.to_vector<double>();
  ASSERT_EQ(values.size(), wanted.size());
  for (size_t v = 0; v < values.size(); ++v) {
    const auto value = static_cast<double>(wanted[v]);
    ASSERT_NEAR(values[v], value, 1e-11 * value + 1e-16) << "at " << v;
  }
}

}  // namespace

// Kosaraju's method.
void check_strong_components(const HostGraph& graph, const Array& labels) {
  const Lists forwards = graph.successors();
  const Lists backwards = reversed(forwards);
  std::vector<bool> is_seen(graph.vertices);
  std::vector<int32_t> order;
  for (int32_t v = 0; v < graph.vertices; ++v) descend(forwards, v, is_seen, order);
  is_seen.flip();
  std::vector<int32_t> wanted(graph.vertices);
  for (const int32_t root : std::views::reverse(order)) {
    std::vector<int32_t> members;
    descend(backwards, root, is_seen, members);
    std::ranges::sort(members);
    for (const int32_t member : members) wanted[member] = members.front();
  }
  ASSERT_EQ(labels.dtype(), DType::int32);
  EXPECT_EQ(labels.to_vector<int32_t>(), wanted);
}

// Removes one vertex of least degree at a time.
void check_core_numbers(const HostGraph& graph, const Array& cores) {
  const Lists lists = graph.neighbours();
  std::vector<int32_t> degrees(graph.vertices);
  std::set<std::pair<int32_t, int32_t>> left;
  for (int32_t v = 0; v < graph.vertices; ++v)
    left.emplace(degrees[v] = static_cast<int32_t>(lists[v].size()), v);
  std::vector<int32_t> wanted(graph.vertices);
  for (int32_t k = 0; !left.empty();) {
    const auto [degree, vertex] = left.extract(left.begin()).value();
    wanted[vertex] = k = std::max(k, degree);
    for (const int32_t to : lists[vertex]) {
      if (left.erase({degrees[to], to}) > 0) left.emplace(--degrees[to], to);
    }
  }
  ASSERT_EQ(cores.dtype(), DType::int32);
  EXPECT_EQ(cores.to_vector<int32_t>(), wanted);
}

void check_clustering(const HostGraph& graph, const Array& coefficients) {
  const Lists neighbours = graph.neighbours();
  const Lists successors = graph.successors();
  std::vector<int32_t> marked_by(graph.vertices, -1);
  std::vector<long double> wanted(graph.vertices);
  for (int32_t v = 0; v < graph.vertices; ++v) {
    for (const int32_t u : neighbours[v]) marked_by[u] = v;
    for (const int32_t u : neighbours[v]) {
      wanted[v] +=
          std::ranges::count_if(successors[u], [&](int32_t w) { return marked_by[w] == v; });
    }
    if (wanted[v] > 0) wanted[v] /= neighbours[v].size() * (neighbours[v].size() - 1);
  }
  expect_near(coefficients, wanted);
}

void check_betweenness(const HostGraph& graph, const std::vector<int64_t>& sources,
                       const Array& sums) {
  const Lists lists = graph.successors();
  std::vector<long double> wanted(graph.vertices);
  for (const int64_t source : std::set(sources.begin(), sources.end()))
    add_dependencies(lists, source, wanted);
  expect_near(sums, wanted);
}

// Kruskal's method.
void check_spanning_forest(const HostGraph& graph, const SparseMatrix& forest) {
  using Edge = std::tuple<double, int32_t, int32_t>;
  const auto sorted_edges = [](const HostGraph& of) {
    std::vector<Edge> edges;
    edges.reserve(of.edges.size());
    for (const auto& [from, to, weight] : of.edges)
      edges.emplace_back(weight, std::min(from, to), std::max(from, to));
    std::ranges::sort(edges);
    return edges;
  };
  std::vector<int32_t> parents(graph.vertices);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](int32_t v) {
    while (parents[v] != v) v = parents[v] = parents[parents[v]];
    return v;
  };
  std::vector<Edge> wanted;
  for (const auto& [weight, low, high] : sorted_edges(graph)) {
    const int32_t other = root(high);
    if (std::exchange(parents[root(low)], other) != other) wanted.emplace_back(weight, low, high);
  }
  const HostGraph found = HostGraph::of(to_csr(forest.to({})));
  EXPECT_EQ(found.vertices, graph.vertices);
  EXPECT_TRUE(
      std::ranges::all_of(found.edges, [](const auto& edge) { return edge.from < edge.to; }));
  EXPECT_EQ(sorted_edges(found), wanted);
}

void check_label_propagation(const HostGraph& graph, int iterations, const Array& labels) {
  std::vector<int32_t> wanted(graph.vertices);
  std::iota(wanted.begin(), wanted.end(), 0);
  for (int done = 0; done < iterations; ++done) {
    std::vector<std::map<int32_t, int>> votes(graph.vertices);
    for (const auto& [from, to, weight] : graph.edges) {
      if (from == to) continue;
      ++votes[from][wanted[to]];
      ++votes[to][wanted[from]];
    }
    for (int32_t v = 0; v < graph.vertices; ++v) {
      if (!votes[v].empty())
        wanted[v] = std::ranges::max_element(votes[v], {}, [](const auto& vote) {
                      return vote.second;
                    })->first;
    }
  }
  ASSERT_EQ(labels.dtype(), DType::int32);
  EXPECT_EQ(labels.to_vector<int32_t>(), wanted);
}

double modularity_of(const HostGraph& graph, const std::vector<int32_t>& labels,
                     double resolution) {
  std::map<std::pair<int32_t, int32_t>, double> weights;
  for (const auto& [from, to, weight] : graph.edges) {
    double& known = weights[std::minmax(from, to)];
    known = std::max(known, weight);
  }
  double total = 0;
  double inside = 0;
  std::vector<double> degrees(graph.vertices);
  for (const auto& [ends, weight] : weights) {
    total += weight;
    if (labels[ends.first] == labels[ends.second]) inside += weight;
    for (const int32_t end : {ends.first, ends.second}) degrees[labels[end]] += weight;
  }
  if (total == 0) return 0;
  const double squares = std::inner_product(degrees.begin(), degrees.end(), degrees.begin(), 0.0);
  return inside / total - resolution * squares / (4 * total * total);
}

void check_communities(const HostGraph& graph, const Array& labels) {
  const auto found = labels.to_vector<int32_t>();
  ASSERT_EQ(found.size(), graph.vertices);
  HostGraph within = graph;
  std::erase_if(within.edges, [&](const auto& edge) {
    return edge.weight == 0 || found[edge.from] != found[edge.to];
  });
  check_components(within, labels);
}

}  // namespace sparsum::test
