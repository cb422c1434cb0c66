#pragma once

#include <map>
#include <optional>

#include "sparsum/spmv_plan.hpp"

namespace sparsum::graph {

/// What the graph algorithms keep with a pattern.
struct GraphMemo {
  std::optional<bool> is_symmetric;
  /// PageRank's plans without weights, by whether the view is transposed, and by type. A plan is
  /// absent while a call uses it.
  std::map<std::pair<bool, DType>, SpmvPlan> plans;
};

}  // namespace sparsum::graph
