// Rows with few distinct columns are computed in small hash tables: see spgemm_table.cl.
#pragma once

#include "gpu/spgemm/spgemm_bins.hpp"

namespace sparsum::gpu {

/// Tries to count the columns of every row, and writes -1 where it gives up. If `rest` is given, it
/// also receives those rows, after an item that counts them from zero.
void count_in_tables(const Csr& a, const Csr& b, const Strategy& strategy, const Buffer& lengths,
                     const Buffer& rest);

/// Like `write_short_rows`, for the rows of the `table` bin.
void write_table_rows(const Csr& a, const Csr& b, const Bins& bins, const Csr& c, bool lists,
                      const OperandValues* values, const Buffer& result);

}  // namespace sparsum::gpu
