#pragma once

#include "algebra/expr.hpp"

namespace sparsum::cpu {

/// See ops/primitives/combine.hpp. The items are added if `adds` is set, and otherwise the least
/// stays.
void combine_into(const Dense& to, const Dense& places, const Expr& items, bool adds);

}  // namespace sparsum::cpu
