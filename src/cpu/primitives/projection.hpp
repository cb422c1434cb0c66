#pragma once

#include "algebra/fused_pass.hpp"
#include "backend/projection.hpp"

namespace sparsum::cpu {

PreparedPass prepare(const Projection& projection);

}  // namespace sparsum::cpu
