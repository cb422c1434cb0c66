#pragma once

#include "gpu/spgemm/spgemm_bins.hpp"

namespace sparsum::gpu {

/// Adds what spgemm_values.cl needs to know.
Program& reading(Program& program, const OperandValues& values);

/// The arguments for a kernel that finds only the pattern.
inline OperandValues no_values() { return {.scaling = Scaling::of({}, {}, DType::int32)}; }

/// The most entries of a row that a group sums at once.
int32_t piece_entries(const Csr& a, DType dtype);

/// Writes the values of `c`, whose columns are in place, for all but the short rows.
void sum_products(const Csr& a, const Csr& b, const Bins& bins, const Csr& c,
                  const OperandValues& values, const Buffer& result);

}  // namespace sparsum::gpu
