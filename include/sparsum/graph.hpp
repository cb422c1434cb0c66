// Graph algorithms. A graph is a square matrix whose entry (i, j), zero or not, is the edge i → j;
// an undirected one has each edge both ways. Results stay on the matrix's device.
#pragma once

#include <cstdint>
#include <optional>

#include "sparsum/matrix.hpp"

namespace sparsum::graph {

struct BfsOptions {
  bool parents = false;
};

/// Both are int32, and -1 for a vertex that is not reached.
struct BfsResult {
  Array levels;
  /// The smallest vertex of the level before that has an edge to this one. The source is its own.
  std::optional<Array> parents;
};

/// Breadth-first search along the edges. The source is at level 0.
SPARSUM_API BfsResult bfs(const SparseMatrix& a, int64_t source, const BfsOptions& options = {});

struct SsspOptions {
  /// float32 or float64: by default the weights' type if it is one of these, else float64.
  std::optional<DType> dtype{};
};

/// The length of the shortest path from the source to each vertex, or infinity. Without values,
/// each edge weighs one. A cycle of negative weight that the source reaches is an error.
SPARSUM_API Array sssp(const SparseMatrix& a, int64_t source, const SsspOptions& options = {});

struct PagerankOptions {
  /// The chance that the walk follows an edge, and does not jump.
  double damping = 0.85;
  /// The iteration ends when the ranks change by less than this in all; 1e-8 by default.
  std::optional<double> tolerance{};
  /// A fixed count, in place of a tolerance.
  std::optional<int64_t> iterations{};
  /// A weight for each vertex, in proportion to which jumps end there. All are equal by default.
  std::optional<Array> personalization{};
  /// Whether edges are followed in proportion to their values.
  bool weighted = false;
  /// float32 or float64.
  DType dtype = DType::float64;
};

/// Ranks that add up to one. From a vertex without edges, the walk jumps.
SPARSUM_API Array pagerank(const SparseMatrix& a, const PagerankOptions& options = {});

struct TrianglesOptions {
  bool per_vertex = false;
};

struct TrianglesResult {
  int64_t total;
  /// The triangles that each vertex is a corner of, in int64.
  std::optional<Array> per_vertex;
};

/// Directions, self loops and values are ignored.
SPARSUM_API TrianglesResult triangles(const SparseMatrix& a, const TrianglesOptions& options = {});

/// For each vertex, in int32, the smallest vertex of its weakly connected component.
SPARSUM_API Array components(const SparseMatrix& a);

}  // namespace sparsum::graph
