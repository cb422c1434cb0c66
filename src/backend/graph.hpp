// The back ends' inputs for the graph algorithms. Each job fuses a loop of products, because a
// single product would be too small to be worth a launch or an allocation.
#pragma once

#include <algorithm>
#include <span>

#include "backend/structure.hpp"
#include "core/function_ref.hpp"

namespace sparsum {

/// The vertices from which a search starts. There is at least one.
struct Sources {
  /// The number of separate searches. The results have a row for each.
  int64_t searches() const { return apart ? std::ssize(vertices) : 1; }
  /// The sources of `count` searches, from search `first` on.
  Sources of_searches(int64_t first, int64_t count) const {
    return apart ? Sources{vertices.subspan(first, count), true} : *this;
  }

  std::span<const int32_t> vertices;
  /// Whether each source has a search of its own. Otherwise the sources are distinct, and one
  /// search starts from all of them.
  bool apart = false;
};

/// A breadth-first search that chooses its direction (Beamer, Asanović and Patterson, 2012). A
/// level is pushed along the edges that leave the frontier, or pulled: each vertex that is not yet
/// reached looks through the edges that enter it, and stops at the first from the frontier.
struct Search {
  /// A frontier with more edges than this is better pulled.
  int64_t most_to_push(int64_t explored_edges) const {
    return std::max((sources.searches() * edges.nnz - explored_edges) / 15,
                    sources.searches() * edges.rows / 8);
  }

  Search of_searches(int64_t first, int64_t count) const {
    return {edges, incoming, sources.of_searches(first, count), levels + 4 * first * edges.rows,
            parents};
  }

  const Csr& edges;
  /// Returns the transposed pattern, or null if the search must run without it.
  FunctionRef<const Csr*()> incoming;
  Sources sources;
  /// `levels` and `parents` are int32, and start as -1. `parents` may be absent, and must be if the
  /// sources are apart.
  Buffer levels;
  Buffer parents{};
};

/// Shortest paths by Δ-stepping (Meyer and Sanders, 2003). Vertices are settled in buckets of
/// distance, and relaxed in any order within a bucket. Rounding is monotonic, so every schedule
/// gives the same bits: the least sum along any path.
struct ShortestPaths {
  ShortestPaths of_searches(int64_t first, int64_t count) const {
    ShortestPaths part = *this;
    part.sources = sources.of_searches(first, count);
    part.distances = distances.slice(first * edges.rows, (first + count) * edges.rows);
    return part;
  }

  const Csr& edges;
  Values weights;  ///< No weight is negative or NaN.
  DType weight_type;
  Sources sources;
  /// The bucket width: about the least weight that leaves a typical vertex. This wastes little
  /// work.
  double width;
  Dense distances;  ///< A vector of float32 or float64. They start as infinity.
};

/// Weakly connected components, by union-find. Each vertex is first joined to a few neighbours.
/// That step finds most of each component (Sutton, Ben-Nun and Barak, 2018), so most other edges
/// only compare two labels.
struct WeakComponents {
  static constexpr int sampled_neighbours = 2;

  const Csr& edges;
  /// If each edge is known to be stored both ways, the rows of one large component can be skipped.
  bool is_symmetric;
  Buffer labels;  ///< Receives the smallest vertex of each vertex's component, as int32.
};

/// Finds the strongly connected components among the vertices whose label is -1.
struct StrongComponents {
  const Csr& outgoing;
  const Csr& incoming;
  Buffer labels;  ///< int32. The vertices of a component all receive the same one of them.
};

/// Counts triangles, in one of two kinds of graph.
struct TriangleCount {
  /// A symmetric graph may have no longer rows than this.
  static constexpr int64_t longest_symmetric_row = 24;

  const Csr& edges;
  /// If false, the graph is acyclic, and a triangle has the edges u → v, u → w and v → w.
  bool is_symmetric;
  bool at_every_corner;  ///< If false, a triangle is counted at only one of its corners.
  Buffer counts;         ///< int64, for each vertex. They start at zero.
};

/// Finds core numbers by peeling. For each k in turn, the vertices with at most k neighbours left
/// are removed, until all that remain have more (Kabir and Madduri, 2017).
struct Peeling {
  const Csr& edges;  ///< Symmetric.
  /// int32. Each starts as a number of neighbours other than the vertex, and ends as a core number.
  Dense degrees;
};

/// Sums the dependencies of some sources on each vertex (Brandes, 2001). Each vertex pulls its
/// number of shortest paths from the level before it, and then its dependency from the level after
/// it, so the order of each sum is fixed.
///
/// The numbers of paths in a large grid overflow float64. They are then held as a mantissa times a
/// power of 2^`exponent_bits`.
struct Dependencies {
  static constexpr int exponent_bits = 512;

  const Csr& outgoing;
  const Csr& incoming;  ///< Its offsets have the same type.
  std::span<const int32_t> sources;
  Buffer sums;  ///< float64, for each vertex. They start at zero.
};

/// One sweep in which vertices take the labels of their neighbours. The vertices choose in turns.
/// Those of one turn all see the state from before the turn, and all sums are of integers. The
/// result is therefore the same on every device, and for any number of threads.
///
/// The score of a label is the weight of the vertex's edges to other vertices with that label, less
/// `penalty` × the vertex's degree × the total degree of those vertices. The smallest label wins a
/// tie.
struct Relabelling {
  enum class Goal {
    /// The best label of a neighbour wins. There is no penalty.
    majority,
    /// A vertex moves only to raise its score. It may take its own number if that label is free.
    modularity,
    /// Like `modularity`, but a vertex moves only if it is alone, and only within its `bounds`. It
    /// joins no vertex that may move in the same turn, so each group stays connected.
    refinement,
  };

  const Csr& edges;  ///< Symmetric.
  Buffer weights;    ///< Positive int64. Absent if all are one.
  Goal goal;
  int32_t turn_count;
  Buffer turns;   ///< int32: the turn of each vertex, from 1 on, or 0 if it sits out.
  Buffer labels;  ///< int32, less than the number of vertices.
  /// int32, and zero at the start. It ends as nonzero for each vertex that moved, or has reason to.
  Buffer is_unsettled;
  // The other members are not for `majority`.
  Buffer degrees{};  ///< int64: the weight of each vertex's edges.
  Buffer totals{};   ///< int64: the sum of the degrees with each label. The sweep updates them.
  double penalty = 0;
  /// Each rise of a score is multiplied by this and truncated. The sweep returns their sum.
  double gain_scale = 0;
  Buffer bounds{};  ///< int32, for `refinement`.
};

/// Makes one vertex of each group, for the CPU. The result is Pᵀ·A·P without its diagonal, where P
/// maps vertices to groups. Its rows are not sorted, so it suits only this step and `Relabelling`.
struct Contraction {
  const Csr& edges;
  Buffer weights;      ///< int64. Absent if all are one.
  Buffer groups;       ///< int32, for each vertex.
  const Csr& members;  ///< The vertices of each group.
};

}  // namespace sparsum
