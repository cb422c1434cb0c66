#pragma once

#include "core/dense.hpp"

namespace sparsum::gpu {

/// Turns non-negative counts into offsets, in place. Each item of the int32 or int64 vector becomes
/// `start` plus the sum of the items before it. The last item is not read, and receives the total.
void exclusive_scan(const Dense& items, int64_t start = 0);

/// The same, but the counts come from another vector, which needs no last item.
void scan_into(const Dense& items, const Dense& counts, int64_t start = 0);

}  // namespace sparsum::gpu
