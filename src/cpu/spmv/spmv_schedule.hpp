// How SpMV divides a matrix into tiles, and the tiles among the threads.
#pragma once

#include "core/csr.hpp"
#include "core/function_ref.hpp"

namespace sparsum::cpu {

/// The cost of each of about `wanted_tiles` tiles. It depends on the pattern alone, and so does the
/// rounding of the sums. A matrix that is not worth waking threads for is one tile.
int64_t spmv_tile_cost(const Csr& a, int64_t wanted_tiles, int64_t largest);

/// Calls `multiply(tile)` for each of the tiles of `a`, which are equal in cost.
void for_each_tile(const Csr& a, int64_t tiles, FunctionRef<void(int64_t)> multiply);

}  // namespace sparsum::cpu
