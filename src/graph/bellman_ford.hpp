#pragma once

#include "sparsum/matrix.hpp"

namespace sparsum::graph {

/// Shortest paths where weights may be negative. Their type, which is real, is the result's.
Array bellman_ford(const SparseMatrix& a, int32_t source);

}  // namespace sparsum::graph
