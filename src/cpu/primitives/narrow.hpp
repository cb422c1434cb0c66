#pragma once

#include "core/dense.hpp"

namespace sparsum::cpu {

/// Copies between arrays of any strides. One has a type of 16 bits, and the other has that type or
/// float32.
void convert(const Dense& to, const Dense& from);

}  // namespace sparsum::cpu
