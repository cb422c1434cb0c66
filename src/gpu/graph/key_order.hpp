#pragma once

#include <vector>

#include "algebra/expr.hpp"

namespace sparsum::gpu {

/// The vertices in the order of a small key, so that a launch can take those of a few keys.
struct KeyOrder {
  /// The key of each vertex is below `keys`.
  KeyOrder(Runtime& runtime, int64_t count, const Expr& key, int64_t keys);

  /// The int32 vertices from the first with this key on.
  Buffer from(int64_t key) const { return vertices + 4 * int64_t{starts[key]}; }
  int32_t count_of(int64_t key) const { return starts[key + 1] - starts[key]; }

  Buffer vertices;
  std::vector<int32_t> starts;  ///< For each key, and then the end.
};

}  // namespace sparsum::gpu
