#pragma once

#include <atomic>
#include <cstdint>

namespace sparsum::gpu {

/// For tests, which reach the methods for large inputs with small ones by setting this.
inline std::atomic<bool> nothing_is_small = false;

/// Whether an input takes a method that saves launches and latency, and not one that saves work.
inline bool is_small(int64_t size, int64_t limit) { return size <= limit && !nothing_is_small; }

}  // namespace sparsum::gpu
