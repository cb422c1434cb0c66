#pragma once

#include "backend/triangular.hpp"

namespace sparsum::gpu {

/// The triangle must have at least one row.
std::shared_ptr<const Sweep> sweep_of(Triangle triangle);
Sweeps sweeps_of(Triangle lower, Triangle upper);

}  // namespace sparsum::gpu
