#pragma once

#include "core/dense.hpp"
#include "gpu/runtime/program.hpp"

namespace sparsum::gpu {

/// Defines what narrow.cl needs for one of the four real types.
Program& storing(Program& program, DType dtype);

/// Copies between arrays of any strides. One has a type of 16 bits, and the other has that type or
/// float32.
void convert(const Dense& to, const Dense& from);

}  // namespace sparsum::gpu
