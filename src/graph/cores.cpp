#include "core/error.hpp"
#include "graph/view.hpp"
#include "ops/graph/graph_steps.hpp"
#include "ops/primitives/copy.hpp"
#include "sparsum/graph.hpp"

namespace sparsum::graph {

Array core_numbers(const SparseMatrix& a) {
  return operation("core_numbers", [&] {
    const View graph(a);
    if (a.nnz() == 0) return wrap(filled(graph.runtime(), {graph.vertices()}, DType::int32, 0));
    const Csr edges = graph.undirected();
    const Dense cores = evaluated(graph.runtime(), graph.vertices(), neighbours_in(edges));
    run(Peeling{edges, cores});
    return wrap(cores);
  });
}

}  // namespace sparsum::graph
