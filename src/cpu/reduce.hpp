#pragma once

#include "algebra/elementwise.hpp"

namespace sparsum::cpu {

/// Reduces `x`, and `y` if the reduction has a second operand, to the one element of `to`. All are
/// contiguous and of one type, and `x` is not empty.
void reduce(const Dense& to, Reduction reduction, const Dense& x, const Buffer& y);

}  // namespace sparsum::cpu
