// A CPU plan cuts the merge path into blocks. It writes each block's pattern as a stream of 16-bit
// words, in one of two formats. The values are stored without padding, in the order in which the
// stream reads them. A block's values therefore start at the index of its first CSR entry.
#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "backend/spmv.hpp"
#include "cpu/primitives/rows.hpp"
#include "cpu/primitives/values.hpp"

namespace sparsum::cpu {

using Word = uint16_t;

/// The rows of one tile, numbered from 0. The last row is the tile's part of its `last_row`.
class BlockRows {
 public:
  BlockRows(const Csr& a, const Tile& tile)
      : offsets_(a.host_offsets()),
        columns_(a.columns.as<const int32_t>()),
        cols_(a.cols),
        tile_(tile) {}

  int count() const { return static_cast<int>(tile_.last_row - tile_.first_row) + 1; }
  int64_t cols() const { return cols_; }

  /// The first entry of a row. For row `count()`, this is the end of the tile.
  int64_t start(int row) const {
    return row == count() ? tile_.end : std::max(tile_.begin, offsets_[tile_.first_row + row]);
  }

  std::span<const int32_t> columns(int row) const {
    return {columns_ + start(row), columns_ + start(row + 1)};
  }

 private:
  IndexView offsets_;
  const int32_t* columns_;
  int64_t cols_;
  Tile tile_;
};

struct BlockFormat {
  const char* name;
  /// The arguments of `tile_cost`, and the most rows in a block.
  int64_t wanted_blocks;
  int64_t max_cost;
  int64_t max_rows;
  std::vector<Word> (*encode)(const BlockRows& rows);
  /// Lists the block's entries in the order that the stream reads their values.
  void (*list_entries)(const BlockRows& rows, std::span<const Word> stream, int64_t* entries);
  /// Adds the block's products to `sums`, which has one sum per row. `values` is null if the matrix
  /// has no values. A block that `is_cached` need not be prefetched.
  using Multiply = void (*)(std::span<const Word> stream, const void* values, const void* x,
                            void* sums, bool is_cached);
  Multiply (*multiply)(const Algebra& algebra, bool has_values);
};

/// Eight rows at a time, one in each SIMD lane: for patterns that keep x in the cache.
extern const BlockFormat row_slices;
/// All of a large block's entries in column order: for patterns that scatter over x.
extern const BlockFormat column_tiles;

template <class T, bool HasValues>
auto block_values(const void* values) {
  if constexpr (HasValues) {
    return static_cast<const T*>(values);
  } else {
    return Ones<T>{};
  }
}

template <class T>
void append(std::vector<Word>& stream, const T& item) {
  stream.resize(stream.size() + sizeof(T) / sizeof(Word));
  std::memcpy(&stream.back() + 1 - sizeof(T) / sizeof(Word), &item, sizeof(T));
}

/// Item `index` of the `T`s that start at `words`, however they are aligned.
template <class T>
T read(const Word* words, int64_t index = 0) {
  T item;
  std::memcpy(&item, words + index * int64_t{sizeof(T) / sizeof(Word)}, sizeof(T));
  return item;
}

}  // namespace sparsum::cpu
