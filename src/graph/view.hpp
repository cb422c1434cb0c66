#pragma once

#include "core/handles.hpp"
#include "ops/primitives/evaluate.hpp"

namespace sparsum::graph {

/// A matrix seen as a graph. It refuses one that is not square.
class View {
 public:
  explicit View(const SparseMatrix& a);
  /// A view of some rows of a graph, from vertex `first` on. `vertex_of` maps a column to its
  /// vertex.
  View(const SparseMatrix& rows, int64_t first, std::function<int64_t(int64_t)> vertex_of)
      : matrix_(unwrap(rows)), first_(first), vertex_of_(std::move(vertex_of)) {}

  SparseMatrix matrix() const { return wrap(matrix_); }
  int64_t first() const { return first_; }
  Runtime& runtime() const { return matrix_.runtime(); }
  int64_t vertices() const { return stored().rows; }

  /// Returns the vertex as int32, or throws if the graph has no such vertex.
  int32_t source(int64_t vertex) const;
  std::vector<int32_t> sources(const std::vector<int64_t>& vertices) const;
  /// Like `sources`, but ascending and without repeats.
  std::vector<int32_t> distinct_sources(const std::vector<int64_t>& vertices) const;

  /// The edges, grouped by the vertex that they leave or enter. One of the two is the stored
  /// pattern. The other is its transpose, which the pattern builds once and keeps, unless
  /// `is_symmetric` has returned true.
  const Csr& outgoing() const;
  const Csr& incoming() const;
  const Csr& stored() const { return matrix_.pattern->csr(); }

  /// Whether each edge is stored both ways. The pattern keeps the answer.
  bool is_symmetric() const;
  /// Whether the pattern is in repeated use. This call counts as one use.
  bool is_reused() const { return matrix_.pattern->transpose_pays(); }
  /// The pattern with each edge both ways.
  Csr undirected() const;

  /// An expression for each edge's weight, in stored order. Refuses complex weights.
  Expr weight() const;
  /// Whether `hold`, an expression built from `weight()`, is true for every edge.
  bool all_weights(const Expr& hold) const;
  /// Throws for the first edge at which `hold` is false. `wanted` says in the message what weights
  /// must be.
  void require_weights(const Expr& hold, std::string_view wanted) const;

 private:
  const Csr& edges(bool transposed) const;

  Matrix matrix_;
  int64_t first_ = 0;
  std::function<int64_t(int64_t)> vertex_of_ = std::identity();
};

void require_vertex(int64_t source, int64_t vertices);

/// For a vertex at each position, an expression for its number of edges.
inline Expr degree_in(const Csr& edges) {
  const Dense offsets = edges.offset_array();
  return each(offsets.slice(1, edges.rows + 1)) - each(offsets.slice(0, edges.rows));
}

/// Like `degree_in`, but without a self loop, and as int32.
inline Expr neighbours_in(const Csr& edges) {
  return (degree_in(edges) - (locate(edges, position(), position()) >= 0)).as(DType::int32);
}

/// Whether a number is finite and not negative.
inline Expr is_weight(const Expr& x) { return both(x >= 0, Expr(INFINITY) > x); }

inline Expr same(const Expr& a, const Expr& b) { return call("eq", {a, b}); }

/// Scrambles an int64, so that the high bits of the result look random.
Expr scrambled(const Expr& number);

/// Replaces each int32 label, which is less than their number, with the first position that has it.
Dense smallest_members(const Dense& labels);

/// Refuses any type but float32 and float64, or one that the device lacks.
DType real_result(DType dtype, const Runtime& runtime);

}  // namespace sparsum::graph
