#pragma once

#include "backend/triangular.hpp"

namespace sparsum::cpu {

void compute(const InverseFactor& factor);

}  // namespace sparsum::cpu
