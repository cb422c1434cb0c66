// Breadth-first search. Each level is the previous level times the matrix, masked by the vertices
// that are not yet reached, as in examples/graph_algebra.cpp. Here the whole loop is one fused
// step.
#include "graph/bfs.hpp"

#include "core/error.hpp"
#include "ops/graph/graph_steps.hpp"
#include "ops/primitives/copy.hpp"

namespace sparsum::graph {

BfsResult bfs(const View& graph, const Sources& sources, const BfsOptions& options) {
  const auto unreached = [&] {
    return wrap(filled(graph.runtime(), {sources.searches() * graph.vertices()}, DType::int32, -1));
  };
  BfsResult result{unreached(), options.parents ? std::optional(unreached()) : std::nullopt};

  // Building a transpose costs more than pulling saves in one search, so the first search on a
  // pattern only pushes.
  const Csr& outgoing = graph.outgoing();
  const bool may_pull = graph.is_reused() || sources.searches() > 1;
  const auto incoming = [&]() -> const Csr* {
    if (!may_pull) return nullptr;
    return graph.is_symmetric() ? &outgoing : &graph.incoming();
  };
  run(Search{.edges = outgoing,
             .incoming = incoming,
             .sources = sources,
             .levels = unwrap(result.levels).buffer,
             .parents = result.parents ? unwrap(*result.parents).buffer : Buffer{}});
  return result;
}

BfsResult bfs(const SparseMatrix& a, int64_t source, const BfsOptions& options) {
  return operation("bfs", [&] {
    const View graph(a);
    const int32_t start = graph.source(source);
    return bfs(graph, {{&start, 1}}, options);
  });
}

}  // namespace sparsum::graph
