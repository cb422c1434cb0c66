#pragma once

#include <span>

#include "sparsum/matrix.hpp"

namespace sparsum::graph {

/// Shortest paths with weights that may be negative. The weights have a real type, which is also
/// the result's type.
Array bellman_ford(const SparseMatrix& a, std::span<const int32_t> sources);

}  // namespace sparsum::graph
