// Label propagation (Raghavan, Albert and Kumara, 2007), with all vertices choosing at once.
#include "core/error.hpp"
#include "graph/view.hpp"
#include "ops/graph/graph_steps.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/structure/compressed.hpp"
#include "sparsum/elementwise.hpp"
#include "sparsum/graph.hpp"

namespace sparsum::graph {
namespace {

/// For each pair of neighbours, the number of edges between them. If all numbers are equal, the
/// result has no values.
Compressed votes_in(const View& graph) {
  if (graph.is_symmetric()) return {graph.stored()};
  return stored(unwrap(add(wrap(graph.outgoing(), std::nullopt),
                           wrap(graph.incoming(), std::nullopt), {.dtype = DType::int64})));
}

}  // namespace

Array label_propagation(const SparseMatrix& a, const LabelPropagationOptions& options) {
  return operation("label_propagation", [&] {
    const View graph(a);
    if (options.iterations < 0) {
      fail(ErrorKind::value, "iterations must be 0 or more, not {}", options.iterations);
    }
    Runtime& runtime = graph.runtime();
    const int64_t n = graph.vertices();
    const Dense labels = evaluated(runtime, n, position().as(DType::int32));
    if (a.nnz() == 0) return wrap(labels);
    const Compressed votes = votes_in(graph);
    Dense is_unsettled = filled(runtime, {n}, DType::int32, 1);
    for (int64_t done = 0, moves = 1; done < options.iterations && moves > 0; ++done) {
      const Dense turns = std::exchange(is_unsettled, filled(runtime, {n}, DType::int32, 0));
      moves = run(Relabelling{.edges = votes.csr,
                              .weights = votes.values ? votes.values->buffer : Buffer{},
                              .goal = Relabelling::Goal::majority,
                              .turn_count = 1,
                              .turns = turns.buffer,
                              .labels = labels.buffer,
                              .is_unsettled = is_unsettled.buffer,
                              .gain_scale = 1});
    }
    return wrap(labels);
  });
}

}  // namespace sparsum::graph
