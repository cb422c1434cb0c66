#pragma once

#include "algebra/fused_pass.hpp"
#include "backend/projection.hpp"

namespace sparsum {

/// Prepares a pass for the device of its stop flag. Values and summands are cast to the types that
/// they are stored in.
PreparedPass prepare(FusedPass fused);

/// On a GPU, a projection is a fused pass with this stop flag. The flag must stay zero.
PreparedPass prepare(const Projection& projection, const Dense& stop_flag);

}  // namespace sparsum
