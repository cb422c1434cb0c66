#pragma once

#include "core/dense.hpp"

namespace sparsum::gpu {

struct Sorted {
  Buffer keys;
  Buffer order;  ///< Where each key was before.
};

/// A stable radix sort of 32-bit keys, all below `bound`, which it leaves as they are.
/// `order_type` is int32 or int64.
Sorted sort_keys(const Dense& keys, int64_t bound, DType order_type);

}  // namespace sparsum::gpu
