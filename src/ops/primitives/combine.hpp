#pragma once

#include "algebra/expr.hpp"
#include "sparsum/matrix.hpp"

namespace sparsum {

/// Combines the value of `items` at each position i into `to[places[i]]`. The places are int32, and
/// may repeat. `to` is contiguous, has 4 or 8 bytes in an element, and is not read by `items`. The
/// operator is `min` on numbers other than NaN, or `plus` on integers, so the order has no effect.
void combine_into(const Dense& to, const Dense& places, const Expr& items, Combine op);

}  // namespace sparsum
