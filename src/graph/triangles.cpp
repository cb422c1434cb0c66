// Triangles and clustering coefficients. Each edge is directed towards its end of higher degree
// (Chiba and Nishizeki, 1985). No vertex then has more than √(2m) successors, and each triangle has
// one corner that precedes the other two. With L as the matrix of these edges, the count is the sum
// of L · Lᵀ under the mask L. The sum is fused with the product, so the product is never stored. If
// all rows are short, they are merged as they stand.
#include "core/error.hpp"
#include "graph/view.hpp"
#include "ops/graph/graph_steps.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/indexing.hpp"
#include "sparsum/apply.hpp"
#include "sparsum/graph.hpp"
#include "sparsum/reduce.hpp"
#include "sparsum/spgemm.hpp"

namespace sparsum::graph {
namespace {

/// Keeps each edge only in the direction of the higher degree, or of the higher vertex number if
/// the degrees are equal. Self loops are dropped.
SparseMatrix towards_busier(const SparseMatrix& a) {
  const Array degrees = wrap(lengths_of(unwrap(a).pattern->csr().offset_array(), DType::int32));
  return select(a, {"degree[i] - (i < j) < degree[j]", {{"degree", degrees}}});
}

Dense count_triangles(const Csr& undirected, bool at_every_corner) {
  Runtime& runtime = undirected.runtime();
  Dense counts = filled(runtime, {undirected.rows}, DType::int64, 0);
  if (undirected.nnz == 0) return counts;
  if (total_of(runtime, undirected.rows, degree_in(undirected), "max") <=
      TriangleCount::longest_symmetric_row) {
    run(TriangleCount{undirected, true, at_every_corner, counts.buffer});
  } else {
    const SparseMatrix acyclic = towards_busier(wrap(undirected, std::nullopt));
    run(TriangleCount{unwrap(acyclic).pattern->csr(), false, at_every_corner, counts.buffer});
  }
  return counts;
}

/// For each vertex, the number of directed edges between its neighbours.
Expr edges_among_neighbours(const View& graph, const Csr& undirected) {
  if (graph.is_symmetric()) return 2 * each(count_triangles(undirected, true));
  const auto without_loops = [](const Csr& edges) {
    return select(wrap(edges, std::nullopt), "i != j");
  };
  const SparseMatrix neighbours = without_loops(undirected);
  const SparseMatrix paths = matmul(neighbours, without_loops(graph.stored()),
                                    {.mask = neighbours, .dtype = DType::int32});
  return each(unwrap(reduce(paths, {.per = Per::row})));
}

}  // namespace

TrianglesResult triangles(const SparseMatrix& a, const TrianglesOptions& options) {
  return operation("triangles", [&]() -> TrianglesResult {
    const Dense counts = count_triangles(View(a).undirected(), options.per_vertex);
    if (!options.per_vertex) return {total_of(counts), std::nullopt};
    return {total_of(counts) / 3, wrap(counts)};
  });
}

Array clustering(const SparseMatrix& a) {
  return operation("clustering", [&] {
    const View graph(a);
    if (a.nnz() == 0) return wrap(filled(graph.runtime(), {graph.vertices()}, DType::float64, 0));
    const Csr undirected = graph.undirected();
    const Expr degree = neighbours_in(undirected).as(DType::float64);
    const Expr pairs = call("max", {degree * (degree - 1), 1});
    return wrap(evaluated(graph.runtime(), graph.vertices(),
                          edges_among_neighbours(graph, undirected) / pairs));
  });
}

}  // namespace sparsum::graph
