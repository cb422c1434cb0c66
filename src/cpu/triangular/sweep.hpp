#pragma once

#include "backend/triangular.hpp"

namespace sparsum::cpu {

std::shared_ptr<const Sweep> sweep_of(Triangle triangle);
Sweeps sweeps_of(Triangle lower, Triangle upper);

}  // namespace sparsum::cpu
