#pragma once

#include "backend/structure.hpp"
#include "graph/view.hpp"

namespace sparsum::graph {

/// An undirected graph as modularity sees it. The weights are positive integers, so their sums are
/// exact in any order. They are scaled by a power of two, which does not change modularity.
struct WeighedGraph {
  /// A self loop adds twice its weight to the degree, as in NetworkX.
  static WeighedGraph of(const View& graph, bool weighted);

  Runtime& runtime() const { return edges.csr.runtime(); }
  int64_t vertices() const { return edges.csr.rows; }
  /// For each int32 label below `count`, the sum of the degrees with that label.
  Dense totals_by(const Dense& labels, int64_t count) const;
  /// The graph with one vertex for each of `count` groups. Only the degrees of the result are right
  /// about self loops, and its rows may be unsorted.
  WeighedGraph contracted(const Dense& groups, int64_t count) const;
  /// The pattern of the edges whose ends have the same label.
  Csr within(const Dense& labels) const;

  Compressed edges;  ///< Symmetric, with int64 values or none.
  Dense degrees;     ///< int64
  int64_t total;     ///< Of the degrees.
};

/// Fails unless the resolution is finite and not negative.
void check_resolution(double resolution);

}  // namespace sparsum::graph
