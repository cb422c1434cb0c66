#pragma once

#include "cpu/primitives/rows.hpp"
#include "sparsum/device.hpp"

namespace sparsum::cpu {

/// A core keeps about this many entries in its own caches.
constexpr int64_t entries_in_core = 1 << 17;

/// Whether each thread's share of these entries stays in or near its core's caches between passes.
/// Prefetches would then only take load units from the work.
inline bool stays_cached(int64_t entries) { return entries <= entries_in_core * thread_count(); }

/// Whether a tile's columns jump too far for any cache, judging by a few pairs. The processor would
/// overlap these cache misses by itself if it did not mispredict a branch in each row.
inline bool jumps(const Csr& a, const Tile& tile, int64_t value_bytes) {
  constexpr int pairs = 8;
  constexpr int64_t far_bytes = 1 << 20;
  const auto* const columns = a.columns.as<const int32_t>() + tile.begin;
  const int64_t spacing = (tile.end - tile.begin) / (pairs + 1);
  if (spacing == 0) return false;
  int far = 0;
  for (int i = 0; i < pairs; ++i) {
    far += std::abs(int64_t{columns[i * spacing]} - columns[(i + 1) * spacing]) * value_bytes >
                   far_bytes
               ? 1
               : 0;
  }
  return 2 * far > pairs;
}

/// The same for a whole matrix, judging by some thousands of entries in its middle.
inline bool jumps(const Csr& a, int64_t value_bytes) {
  const int64_t middle = a.nnz / 2;
  return jumps(a, {0, 0, middle, std::min(middle + 4096, a.nnz)}, value_bytes);
}

/// Whether a tile's rows have several entries on average, and mostly differ in length from their
/// neighbours, judging by a few.
inline bool is_ragged(const Csr& a, const Tile& tile) {
  constexpr int64_t samples = 32;
  const int64_t rows = tile.last_row - tile.first_row;
  if (rows <= samples || tile.end - tile.begin < 3 * rows) return false;
  const IndexView offsets = a.host_offsets();
  int changes = 0;
  for (int64_t n = 0, row = tile.first_row + 1; n < samples; ++n, ++row)
    changes += int{offsets[row + 1] - offsets[row] != offsets[row] - offsets[row - 1]};
  return 2 * changes > samples;
}

/// Whether most of a tile's entries have a column that the row above has too, judging by a few.
inline bool repeats(const Csr& a, const Tile& tile) {
  constexpr int samples = 8;
  const IndexView offsets = a.host_offsets();
  const auto* const columns = a.columns.as<const int32_t>();
  int found = 0;
  for (int64_t row = tile.first_row + 1;
       row < std::min(tile.last_row, tile.first_row + 1 + samples); ++row) {
    const int64_t begin = offsets[row];
    const int64_t length = offsets[row + 1] - begin;
    if (length == 0) continue;
    const int32_t column = columns[begin + length * (row % samples) / samples];
    found += std::binary_search(columns + offsets[row - 1], columns + begin, column) ? 1 : 0;
  }
  return 2 * found > samples;
}

}  // namespace sparsum::cpu
