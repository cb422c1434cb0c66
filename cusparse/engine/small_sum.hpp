// The sum of two small matrices whose rows ascend, straight into the caller's arrays: see
// small_sum.cl.
#pragma once

#include "engine/foreign.hpp"

namespace sparsum::dropin {

/// Writes the offsets of a + b, and returns its entries. Returns nothing if the operands are not
/// small, have a very long row, or are not canonical.
std::optional<int64_t> count_small_sum(const Foreign& a, const Foreign& b, const Foreign& to);

/// Writes the entries of alpha · a + beta · b, without waiting for the device. Returns false unless
/// a recent `count_small_sum` succeeded on the same arrays.
bool write_small_sum(const Foreign& a, const Foreign& b, const Scalar& alpha, const Scalar& beta,
                     const Foreign& to);

}  // namespace sparsum::dropin
