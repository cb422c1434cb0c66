#pragma once

#include <bit>
#include <cstdint>

namespace sparsum {

constexpr int64_t ceil_div(int64_t n, int64_t divisor) { return (n + divisor - 1) / divisor; }

constexpr int64_t round_up(int64_t n, int64_t multiple) { return ceil_div(n, multiple) * multiple; }

/// The bits that a number of 0 or more needs.
constexpr int bit_width(int64_t n) {
  return static_cast<int>(std::bit_width(static_cast<uint64_t>(n)));
}

}  // namespace sparsum
