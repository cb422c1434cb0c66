// Connected components. Weak components come from union-find, which takes the matrix as it is
// stored. Most directed graphs have one giant strong component. That is the set of the vertices
// that a busy vertex both reaches and is reached from (Fleischer, Hendrickson and Pınar, 2000), so
// two searches find it.
#include "core/error.hpp"
#include "graph/bfs.hpp"
#include "ops/graph/graph_steps.hpp"

namespace sparsum::graph {
namespace {

Dense strong_labels(const View& graph) {
  Runtime& runtime = graph.runtime();
  const int64_t n = graph.vertices();
  const Csr& outgoing = graph.outgoing();
  const Csr& incoming = graph.incoming();
  const Expr traffic =
      call("min", {degree_in(outgoing).as(DType::int64) * degree_in(incoming), INT32_MAX});
  const auto pivot =
      static_cast<int32_t>(total_of(runtime, n, traffic * Expr::scalar(n) + position(), "max") % n);
  const auto reaches = [&](const View& view) {
    return each(unwrap(bfs(view, {{&pivot, 1}}).levels)) >= 0;
  };
  const Expr is_in_giant = both(reaches(graph), reaches(View(graph.matrix().T())));
  const Dense labels =
      evaluated(runtime, n, where(is_in_giant, Expr::scalar(pivot), -1).as(DType::int32));
  run(StrongComponents{outgoing, incoming, labels.buffer});
  return smallest_members(labels);
}

}  // namespace

Array components(const SparseMatrix& a, const ComponentsOptions& options) {
  return operation("components", [&]() -> Array {
    const View graph(a);
    if (graph.vertices() == 0) return Array::empty({0}, DType::int32, a.device());
    // The test for symmetry costs more than it saves in one call, and only the CPU gains by it.
    const bool is_symmetric =
        (options.strong || (graph.runtime().is_cpu() && graph.is_reused())) && graph.is_symmetric();
    if (options.strong && !is_symmetric) return wrap(strong_labels(graph));
    return wrap(component_labels(graph.stored(), is_symmetric));
  });
}

}  // namespace sparsum::graph
