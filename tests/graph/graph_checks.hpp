// Independent checkers for the graph algorithms. They hold a result against its definition, or
// against a plain serial method that the library does not use.
#pragma once

#include "io/read_support.hpp"

namespace sparsum::test {

struct HostGraph {
  struct Edge {
    int32_t from;
    int32_t to;
    double weight = 1;
  };

  using Lists = std::vector<std::vector<int32_t>>;

  /// That of a matrix on the CPU, which is stored by rows.
  static HostGraph of(const SparseMatrix& a);

  /// Without a type it has no values. Repeats keep their smallest weight.
  SparseMatrix matrix(Device device, std::optional<DType> dtype = DType::float64) const;
  /// The same, stored by columns.
  SparseMatrix by_columns(Device device, std::optional<DType> dtype = DType::float64) const;

  /// Both are ascending, without repeats and self loops. Neighbours ignore the edges' directions.
  Lists successors() const;
  Lists neighbours() const;

  int32_t vertices = 0;
  std::vector<Edge> edges{};
};

void check_bfs(const HostGraph& graph, int32_t source, const graph::BfsResult& result);

/// Sums are rounded to the result's type at each edge, so the comparison is exact.
void check_sssp(const HostGraph& graph, int32_t source, const Array& distances);

void check_shortest_paths(const HostGraph& graph, const std::vector<int64_t>& sources,
                          const graph::ShortestPathsResult& result);

/// The graph has no repeats. With a tolerance, the ranks must be all but a fixed point.
void check_pagerank(const HostGraph& graph, const graph::PagerankOptions& options,
                    const Array& ranks);

void check_triangles(const HostGraph& graph, const graph::TrianglesResult& result);

void check_components(const HostGraph& graph, const Array& labels);

}  // namespace sparsum::test
