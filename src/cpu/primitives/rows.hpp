// Ways to share out a matrix's entries evenly, however they are spread over its rows.
#pragma once

#include <algorithm>

#include "core/csr.hpp"
#include "core/math.hpp"
#include "core/rows.hpp"

namespace sparsum::cpu {

/// Returns the first of the entries [begin, end) whose column is not below `column`. The last few
/// are compared all at once, so a short row causes no mispredicted branch.
[[gnu::always_inline]] inline int64_t lower_bound_in(const int32_t* columns, int64_t nnz,
                                                     int64_t begin, int64_t end, int64_t column) {
  constexpr int lanes = 16;
  const auto key = static_cast<int32_t>(std::clamp<int64_t>(column, 0, max_dimension));
  int64_t count = end - begin;
  for (; count > lanes; count -= count / 2)
    begin += columns[begin + count / 2] < key ? count / 2 : 0;
  if (begin + lanes > nnz) return std::lower_bound(columns + begin, columns + end, key) - columns;
  int below = 0;
#pragma omp simd reduction(+ : below)
  for (int n = 0; n < lanes; ++n)
    below += int{n < static_cast<int>(count)} & int{columns[begin + n] < key};
  return begin + below;
}

/// Returns the smallest and the largest of one or more indices.
template <class Index>
FOR_EACH_PROCESSOR std::pair<Index, Index> extremes(const Index* indices, int64_t count) {
  Index low = indices[0];
  Index high = indices[0];
  for (int64_t n = 0; n < count; ++n) {
    const Index index = indices[n];  // Without the copy, GCC 12 does not vectorise the loop.
    low = std::min(low, index);
    high = std::max(high, index);
  }
  return {low, high};
}

/// Returns the number of entries in the longest row.
int64_t longest_row(const Csr& a);

/// The entries [begin, end). A tile holds the ends of rows [first_row, last_row), and perhaps the
/// start of `last_row`.
struct Tile {
  int64_t first_row;
  int64_t last_row;
  int64_t begin;
  int64_t end;
};

/// Chooses the cost of one tile. The cost is `largest`, or less if that is needed to get
/// `wanted_tiles` tiles. It is never below the few microseconds of work that are worth handing to a
/// thread.
inline int64_t tile_cost(const Csr& a, int64_t wanted_tiles, int64_t largest) {
  constexpr int64_t smallest = 16384;
  return std::clamp((a.nnz + a.rows) / wanted_tiles, smallest, largest);
}

/// The merge path (Merrill and Garland, 2016) treats a matrix as one list of entries and row ends,
/// and cuts the list into equal tiles. A row end costs as much as `row_cost` entries. A cut moves
/// back to the start of its row unless the row is longer than a tile, so only such rows are summed
/// in pieces. The cuts depend only on the pattern, and so does the rounding.
class MergePath {
 public:
  MergePath(const Csr& csr, int64_t tile_cost, int64_t row_cost)
      : offsets_(csr.host_offsets()),
        rows_(csr.rows),
        nnz_(csr.nnz),
        tile_cost_(tile_cost),
        row_cost_(row_cost) {}

  int64_t tiles() const { return ceil_div(nnz_ + rows_ * row_cost_, tile_cost_); }

  Tile tile(int64_t index) const {
    const auto [first_row, begin] = cut(index);
    const auto [last_row, end] = cut(index + 1);
    return {first_row, last_row, begin, end};
  }

 private:
  std::pair<int64_t, int64_t> cut(int64_t index) const {
    if (index == 0) return {0, 0};
    if (index == tiles()) return {rows_, nnz_};
    const int64_t cost = index * tile_cost_;
    const int64_t row = partition_point(
        rows_, [&](int64_t r) { return offsets_[r + 1] + (r + 1) * row_cost_ <= cost; });
    if (offsets_[row + 1] - offsets_[row] <= tile_cost_) return {row, offsets_[row]};
    return {row, std::min(cost - row * row_cost_, offsets_[row + 1])};
  }

  IndexView offsets_;
  int64_t rows_;
  int64_t nnz_;
  int64_t tile_cost_;
  int64_t row_cost_;
};

}  // namespace sparsum::cpu
