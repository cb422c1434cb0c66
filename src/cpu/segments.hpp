#pragma once

#include "core/parallel.hpp"
#include "cpu/rows.hpp"

namespace sparsum::cpu {

inline void expand_offsets(const Dense& indices, const Dense& offsets) {
  parallel_ranges(indices.size(), default_grain, [&](int64_t begin, int64_t end) {
    for_each_entry(
        {offsets.buffer, offsets.dtype}, offsets.size() - 1, begin, end,
        [to = indices.buffer.as<int32_t>()](int32_t row, int64_t entry) { to[entry] = row; });
  });
}

}  // namespace sparsum::cpu
