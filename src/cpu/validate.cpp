#include "cpu/validate.hpp"

#include <mutex>

#include "core/parallel.hpp"
#include "cpu/rows.hpp"

namespace sparsum::cpu {

int32_t find_falling_offset(const Dense& offsets) {
  const IndexView starts(offsets.buffer, offsets.dtype);
  std::mutex mutex;
  int32_t first = CsrFaults::none;
  parallel_ranges(offsets.size() - 1, default_grain, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      if (starts[row + 1] >= starts[row]) continue;
      const std::lock_guard lock(mutex);
      first = std::min(first, static_cast<int32_t>(row));
      return;
    }
  });
  return first;
}

CsrFaults find_faults(const Dense& offsets, const Dense& indices, int64_t cols) {
  const IndexView starts(offsets.buffer, offsets.dtype);
  const IndexView columns(indices.buffer, indices.dtype);
  std::mutex mutex;
  CsrFaults first;
  parallel_ranges(indices.size(), default_grain, [&](int64_t begin, int64_t end) {
    CsrFaults found;
    for_each_entry(starts, offsets.size() - 1, begin, end, [&](int32_t row, int64_t entry) {
      const int64_t column = columns[entry];
      if (column < 0 || column >= cols) found.out_of_range = std::min(found.out_of_range, row);
      if (entry > starts[row] && column <= columns[entry - 1]) {
        found.not_ascending = std::min(found.not_ascending, row);
      }
    });
    const std::lock_guard lock(mutex);
    first.out_of_range = std::min(first.out_of_range, found.out_of_range);
    first.not_ascending = std::min(first.not_ascending, found.not_ascending);
  });
  return first;
}

}  // namespace sparsum::cpu
