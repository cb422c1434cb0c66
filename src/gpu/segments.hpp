// Between the two ways to say which segment an item is in: offsets, and an int32 for each item.
#pragma once

#include "core/dense.hpp"

namespace sparsum::gpu {

/// For the items from `first` on.
void expand_offsets(const Dense& indices, const Dense& offsets, int64_t first = 0);

/// The indices ascend.
void compress_indices(const Dense& offsets, const Dense& indices);

}  // namespace sparsum::gpu
