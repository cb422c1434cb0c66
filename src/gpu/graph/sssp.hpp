#pragma once

#include "core/csr.hpp"

namespace sparsum::gpu {

/// Finishes breadth-first searches that have found the levels up to `last_level`. `levels` is
/// uint32, and holds one copy of the vertices for each search.
void settle_levels(const Csr& edges, const Dense& levels, int32_t last_level);

}  // namespace sparsum::gpu
