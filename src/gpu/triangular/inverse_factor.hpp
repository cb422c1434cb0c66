#pragma once

#include "backend/triangular.hpp"

namespace sparsum::gpu {

void compute(const InverseFactor& factor);

}  // namespace sparsum::gpu
