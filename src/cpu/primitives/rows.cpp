#include "cpu/primitives/rows.hpp"

#include <vector>

#include "core/parallel.hpp"

namespace sparsum::cpu {

int64_t longest_row(const Csr& a) {
  const IndexView offsets = a.host_offsets();
  const int64_t grain = balanced_grain(a.rows);
  std::vector<int64_t> found(a.rows / grain + 1);
  parallel_ranges(a.rows, grain, [&](int64_t begin, int64_t end) {
    int64_t longest = 0;
    for (int64_t row = begin; row < end; ++row)
      longest = std::max(longest, offsets[row + 1] - offsets[row]);
    found[begin / grain] = longest;
  });
  return std::ranges::max(found);
}

}  // namespace sparsum::cpu
