#pragma once

#include "backend/graph.hpp"
#include "graph/view.hpp"
#include "sparsum/graph.hpp"

namespace sparsum::graph {

/// The levels are one vector, which holds the searches one after another.
BfsResult bfs(const View& graph, const Sources& sources, const BfsOptions& options = {});

}  // namespace sparsum::graph
