#pragma once

#include "backend/triangular.hpp"

namespace sparsum::gpu {

/// The triangle must have at least one row.
std::shared_ptr<const Sweep> sweep_of(Triangle triangle);

}  // namespace sparsum::gpu
