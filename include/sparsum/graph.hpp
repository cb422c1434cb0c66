// Graph algorithms. A graph is a square matrix in which a stored entry (i, j) is the edge i → j,
// even if its value is zero. An undirected graph has each edge in both directions. Results stay on
// the matrix's device.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sparsum/matrix.hpp"

namespace sparsum::graph {

struct BfsOptions {
  bool parents = false;
};

/// Both arrays are int32, and hold -1 for a vertex that is not reached.
struct BfsResult {
  Array levels;
  /// The parent of each vertex: the smallest vertex of the previous level that has an edge to it.
  /// The source is its own parent.
  std::optional<Array> parents;
};

/// Runs a breadth-first search along the edges, and returns each vertex's level. The source is at
/// level 0.
SPARSUM_API BfsResult bfs(const SparseMatrix& a, int64_t source, const BfsOptions& options = {});

struct SsspOptions {
  /// The type of the distances: float32 or float64. The default is the weights' type if that is one
  /// of these two, and otherwise float64.
  std::optional<DType> dtype{};
};

/// Returns the length of the shortest path from the source to each vertex, or infinity if there is
/// no path. In a matrix without values, each edge weighs one. The call fails if the source reaches
/// a cycle of negative weight.
SPARSUM_API Array sssp(const SparseMatrix& a, int64_t source, const SsspOptions& options = {});

struct ShortestPathsOptions {
  bool parents = false;
  /// As in `SsspOptions`.
  std::optional<DType> dtype{};
};

struct ShortestPathsResult {
  Array distances;
  /// The vertex before each vertex on a shortest path, as int32. The path has as few edges as
  /// possible, and then the smallest parent. A source at distance zero is its own parent, and a
  /// vertex that is not reached has the parent -1.
  std::optional<Array> parents;
};

/// Like `sssp`, but finds the shortest path to each vertex from the nearest of the sources.
SPARSUM_API ShortestPathsResult shortest_paths(const SparseMatrix& a,
                                               const std::vector<int64_t>& sources,
                                               const ShortestPathsOptions& options = {});

/// Returns an array with a row for each source. The row is the result of `sssp` for that source.
SPARSUM_API Array distances(const SparseMatrix& a, const std::vector<int64_t>& sources,
                            const SsspOptions& options = {});

struct PagerankOptions {
  /// The probability that the random walk follows an edge instead of jumping.
  double damping = 0.85;
  /// The iteration ends when the total change of the ranks is less than this. The default is 1e-8.
  std::optional<double> tolerance{};
  /// A fixed number of iterations, to use in place of a tolerance.
  std::optional<int64_t> iterations{};
  /// A weight for each vertex. Jumps end at each vertex in proportion to its weight. By default all
  /// weights are equal.
  std::optional<Array> personalization{};
  /// Whether edges are followed in proportion to their values.
  bool weighted = false;
  /// The type of the ranks: float32 or float64.
  DType dtype = DType::float64;
};

/// Returns the PageRank of each vertex. The ranks add up to one. The walk always jumps from a
/// vertex without outgoing edges.
SPARSUM_API Array pagerank(const SparseMatrix& a, const PagerankOptions& options = {});

struct TrianglesOptions {
  bool per_vertex = false;
};

struct TrianglesResult {
  int64_t total;
  /// The number of triangles that each vertex belongs to, as int64.
  std::optional<Array> per_vertex;
};

/// Counts the triangles in the graph. Edge directions, self loops and values are ignored.
SPARSUM_API TrianglesResult triangles(const SparseMatrix& a, const TrianglesOptions& options = {});

/// Returns the local clustering coefficient of each vertex, as float64: the share of the ordered
/// pairs of its neighbours that an edge joins. A neighbour has an edge to or from the vertex. Self
/// loops and values are ignored. With fewer than two neighbours, the coefficient is zero.
SPARSUM_API Array clustering(const SparseMatrix& a);

struct ComponentsOptions {
  /// Whether paths must follow the directions of the edges.
  bool strong = false;
};

/// Returns an int32 label for each vertex: the smallest vertex of its connected component.
SPARSUM_API Array components(const SparseMatrix& a, const ComponentsOptions& options = {});

/// Returns the core number of each vertex, as int32. That is the largest k for which the vertex
/// lies in a subgraph whose vertices all have k or more neighbours in it. Edge directions, self
/// loops and values are ignored.
SPARSUM_API Array core_numbers(const SparseMatrix& a);

struct BetweennessOptions {
  /// Only the paths that begin at these vertices are counted. The default is all vertices.
  std::optional<std::vector<int64_t>> sources{};
  /// A number of sources to draw at random, in place of `sources`. The sums are then scaled up to
  /// estimate those from all vertices.
  std::optional<int64_t> samples{};
  int64_t seed = 0;
  /// Divides each sum by the number of pairs that it runs over, as NetworkX does.
  bool normalized = false;
};

/// Returns the betweenness of each vertex, as float64. That is the sum, over the ordered pairs of
/// other vertices, of the share of their shortest paths that pass through it. An undirected graph
/// thus counts each pair twice. The length of a path is its number of edges.
SPARSUM_API Array betweenness(const SparseMatrix& a, const BetweennessOptions& options = {});

/// Returns a minimum spanning forest, with each edge once, above the diagonal. Edge directions and
/// self loops are ignored. Among edges of equal weight, the forest prefers the smaller lower end,
/// and then the smaller higher end.
SPARSUM_API SparseMatrix spanning_forest(const SparseMatrix& a);

struct LabelPropagationOptions {
  int64_t iterations = 10;
};

/// Returns int32 labels by the label propagation of LDBC Graphalytics. Each vertex starts as its
/// own label. In each iteration, all vertices take the most frequent label among their neighbours,
/// or the smallest of several. A neighbour with an edge in each direction counts twice. Self loops
/// and values are ignored.
SPARSUM_API Array label_propagation(const SparseMatrix& a,
                                    const LabelPropagationOptions& options = {});

struct ModularityOptions {
  /// A higher resolution favours smaller communities.
  double resolution = 1;
  /// Whether the values are weights. Otherwise each edge weighs one.
  bool weighted = true;
};

/// Returns the modularity of the communities that the labels describe. Each vertex has an integer
/// label that is at least 0 and less than the number of vertices. Edge directions are ignored, and
/// two vertices with an edge in each direction are joined by the larger weight.
SPARSUM_API double modularity(const SparseMatrix& a, const Array& labels,
                              const ModularityOptions& options = {});

struct CommunitiesOptions {
  /// `resolution` and `weighted` are as in `ModularityOptions`.
  double resolution = 1;
  bool weighted = true;
  /// The seed decides the order in which vertices move.
  int64_t seed = 0;
};

/// Finds communities of high `modularity` by the Leiden method. Each community is connected.
/// Returns an int32 label for each vertex: the smallest vertex of its community.
SPARSUM_API Array communities(const SparseMatrix& a, const CommunitiesOptions& options = {});

}  // namespace sparsum::graph
