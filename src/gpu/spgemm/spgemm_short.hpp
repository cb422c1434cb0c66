// Short rows are computed in one step, by a merge, by a sort or in a small hash table.
#pragma once

#include "gpu/spgemm/spgemm_bins.hpp"

namespace sparsum::gpu {

void count_short_rows(const Csr& a, const Csr& b, const Bins& bins, const Buffer& lengths);

/// Writes the columns of `c` if `lists` is set, and writes `result` if `values` is given.
void write_short_rows(const Csr& a, const Csr& b, const Bins& bins, const Csr& c, bool lists,
                      const OperandValues* values, const Buffer& result);

}  // namespace sparsum::gpu
