// The `column_tiles` format. Where columns are scattered, a walk by rows misses the cache at
// nearly every entry. Walking a large block by columns instead reads x once, front to back, and
// moves the scattered access to the block's row sums, which fit the second-level cache.
//
// The stream is a list of panels of 65536 columns: a `Panel`, then its `Entry`s. Each row still
// meets its entries in ascending order.

#include <numeric>

#include "algebra/compiled.hpp"
#include "cpu/primitives/simd.hpp"
#include "cpu/spmv/spmv_blocks.hpp"

namespace sparsum::cpu {
namespace {

constexpr int panel_bits = 16;
/// The stream is prefetched once for this many entries.
constexpr int64_t batch = 8;

struct Panel {
  int32_t first_column;
  int32_t entries;
};

struct Entry {
  uint16_t row;
  uint16_t column;
};

constexpr int64_t panel_words = sizeof(Panel) / sizeof(Word);
constexpr int64_t entry_words = sizeof(Entry) / sizeof(Word);

/// Calls `visit(first column, entries, their count)` for each panel.
template <class Visit>
void for_each_panel(std::span<const Word> stream, const Visit& visit) {
  while (!stream.empty()) {
    const auto panel = read<Panel>(stream.data());
    visit(panel.first_column, stream.data() + panel_words, int64_t{panel.entries});
    stream = stream.subspan(panel_words + entry_words * panel.entries);
  }
}

std::vector<Word> encode(const BlockRows& rows) {
  // One pass of a counting sort is enough. A bin covers one cache line of x, or more if there would
  // be too many bins.
  const int64_t block_entries = rows.start(rows.count()) - rows.start(0);
  const int shift =
      std::clamp(bit_width(rows.cols()) - std::min(bit_width(block_entries), 18), 3, panel_bits);
  const int64_t bins_per_panel = int64_t{1} << (panel_bits - shift);
  std::vector<int32_t> cursors(round_up((rows.cols() >> shift) + 1, bins_per_panel));
  for (int row = 0; row < rows.count(); ++row) {
    for (const int32_t column : rows.columns(row)) ++cursors[column >> shift];
  }

  std::vector<Word> stream;
  stream.reserve(entry_words * block_entries + panel_words * cursors.size() / bins_per_panel);
  for (int64_t bin = 0; bin < std::ssize(cursors); bin += bins_per_panel) {
    const std::span bins(&cursors[bin], bins_per_panel);
    const int32_t entries = std::reduce(bins.begin(), bins.end());
    if (entries == 0) continue;
    append(stream, Panel{static_cast<int32_t>(bin << shift), entries});
    std::exclusive_scan(bins.begin(), bins.end(), bins.begin(),
                        static_cast<int32_t>(stream.size() / entry_words));
    stream.resize(stream.size() + entry_words * entries);
  }
  for (int row = 0; row < rows.count(); ++row) {
    for (const int32_t column : rows.columns(row)) {
      const Entry entry{static_cast<uint16_t>(row), static_cast<uint16_t>(column)};
      std::memcpy(&stream[entry_words * cursors[column >> shift]++], &entry, sizeof entry);
    }
  }
  return stream;
}

void list_entries(const BlockRows& rows, std::span<const Word> stream, int64_t* entries) {
  std::vector<int64_t> next(rows.count());
  for (int row = 0; row < rows.count(); ++row) next[row] = rows.start(row);
  for_each_panel(stream, [&](int32_t /*first_column*/, const Word* words, int64_t count) {
    for (int64_t i = 0; i < count; ++i) *entries++ = next[read<Entry>(words, i).row]++;
  });
}

template <class Semiring, bool HasValues>
void multiply(std::span<const Word> stream, const void* block, const void* vector, void* result,
              bool /*is_cached*/) {
  using T = Semiring::Value;
  auto values = block_values<T, HasValues>(block);
  T* const sums = static_cast<T*>(result);

  for_each_panel(stream, [&](int32_t first_column, const Word* words, int64_t count) {
    const T* const x = static_cast<const T*>(vector) + first_column;
    const auto add_summand = [&](int64_t i) {
      const auto [row, column] = read<Entry>(words, i);
      sums[row] = Semiring::add(sums[row], Semiring::multiply(values[i], x[column]));
    };
    int64_t i = 0;
    for (; i + batch <= count; i += batch) {
      fetch_ahead(words + i * entry_words);
      fetch_ahead(values + i);
      for (int64_t k = i; k < i + batch; ++k) add_summand(k);
    }
    for (; i < count; ++i) add_summand(i);
    values = values + count;
  });
}

BlockFormat::Multiply kernel(const Algebra& algebra, bool has_values) {
  return dispatch(algebra, [&]<class Semiring>() -> BlockFormat::Multiply {
    return has_values ? multiply<Semiring, true> : multiply<Semiring, false>;
  });
}

}  // namespace

const BlockFormat column_tiles{.name = "column tiles",
                               .wanted_blocks = 16,
                               .max_cost = 1 << 22,
                               .max_rows = 65000,
                               .encode = encode,
                               .list_entries = list_entries,
                               .multiply = kernel};

}  // namespace sparsum::cpu
