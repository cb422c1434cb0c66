// A transpose is a stable counting sort of the entries by column. So it also takes rows that are
// unsorted or have repeats, as `sparsum.scipy` gives it.
//
// The entries are divided into stretches. If each stretch covers a narrow range of columns, as in
// most meshes, it counts only in that range and scatters straight into the result. Otherwise such a
// scatter would miss the cache at every entry, so the entries first go to buckets of neighbouring
// columns. The buckets lie in the result's own memory, and each is then sorted within the cache.
#include "cpu/structure/transpose.hpp"

#include <array>
#include <numeric>

#include "cpu/primitives/buckets.hpp"
#include "cpu/primitives/locality.hpp"
#include "cpu/primitives/segments.hpp"
#include "cpu/primitives/words.hpp"

namespace sparsum::cpu {
namespace {

struct Stretch {
  int64_t begin = 0;
  int64_t end = 0;
  int32_t low = INT32_MAX;  ///< Its columns lie in [low, high).
  int32_t high = 0;
  int64_t first_counter = 0;

  int64_t width() const { return std::max(high - low, 0); }
};

/// The counters and the result for this many entries fit the shared cache, wherever their columns
/// lie.
constexpr int64_t cached_entries = 4 * entries_in_core;

int64_t counter_count(const std::vector<Stretch>& stretches) {
  return stretches.empty() ? 0 : stretches.back().first_counter + stretches.back().width();
}

/// Divides the entries into stretches and finds each stretch's range of columns. The transpose does
/// not depend on the stretches, so they may depend on the thread count.
std::vector<Stretch> survey(const Csr& a, int64_t for_each_thread) {
  // One thread needs only one set of counters. It still stops now and then to be interrupted. A
  // small transpose takes less time than handing its four passes to other threads.
  const int64_t grain =
      thread_count() == 1 || a.nnz <= default_grain
          ? int64_t{1} << 25
          : std::max(balanced_grain(a.nnz), ceil_div(a.nnz, for_each_thread * thread_count()));
  std::vector<Stretch> stretches(ceil_div(a.nnz, grain));
  parallel_ranges(a.nnz, grain, [&](int64_t begin, int64_t end) {
    const auto [low, highest] = extremes(a.columns.as<const int32_t>() + begin, end - begin);
    stretches[begin / grain] = {begin, end, low, highest + 1};
  });
  Stretch whole{0, a.nnz};
  int64_t counters = 0;
  for (Stretch& stretch : stretches) {
    stretch.first_counter = std::exchange(counters, counters + stretch.width());
    whole.low = std::min(whole.low, stretch.low);
    whole.high = std::max(whole.high, stretch.high);
  }
  // If each stretch adds a few entries to the same columns, the threads would pass the result's
  // cache lines back and forth. One thread is faster while the result fits its own cache.
  const bool interleave = 2 * counters > 3 * whole.width() && a.nnz < 4 * counters;
  if (interleave && a.nnz <= entries_in_core) return {whole};
  return stretches;
}

/// For each column of each stretch, the position of the stretch's next entry in that column. Only
/// the low 32 bits of a position are kept.
class Cursors {
 public:
  /// Also writes the result's offsets.
  Cursors(const Csr& a, const std::vector<Stretch>& stretches, const Csr& result)
      : stretches_(stretches), buffer_(a.runtime().allocate<uint32_t>(counter_count(stretches))) {
    parallel_for(std::ssize(stretches), [&](int64_t s) {
      const Stretch stretch = stretches[s];
      const auto* const columns = a.columns.as<const int32_t>();
      uint32_t* const counts = of(stretch);
      std::fill_n(counts + stretch.low, stretch.width(), 0);
      for (int64_t entry = stretch.begin; entry < stretch.end; ++entry) ++counts[columns[entry]];
    });
    // Each range of columns starts after the entries of the ranges before it, so the last range
    // needs no total. A transpose that has stayed on one thread wakes others only for many columns.
    const int64_t grain = stretches.size() == 1 ? 4 * default_grain : block;
    std::vector<int64_t> starts(ceil_div(a.cols, grain) + 1);
    parallel_ranges(std::max<int64_t>(std::ssize(starts) - 2, 0) * grain, grain,
                    [&](int64_t begin, int64_t end) { starts[end / grain] = total(begin, end); });
    std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
    parallel_ranges(a.cols, grain, [&](int64_t begin, int64_t end) {
      for (int64_t start = starts[begin / grain]; begin < end; begin += block)
        start = place(begin, std::min(begin + block, end), start, result.host_offsets());
    });
    result.host_offsets().set(a.cols, a.nnz);
  }

  /// The stretch's cursors, to be indexed by column.
  uint32_t* of(const Stretch& stretch) const {
    return buffer_.as<uint32_t>() + stretch.first_counter - stretch.low;
  }

 private:
  static constexpr int64_t block = 1 << 13;

  /// Calls `visit(column, its counter)` for the columns [begin, end) of each stretch in turn.
  template <class Visit>
  [[gnu::always_inline]] void for_each_counter(int64_t begin, int64_t end, Visit visit) const {
    for (const Stretch& stretch : stretches_) {
      uint32_t* const counters = of(stretch);
      const int64_t stop = std::min<int64_t>(end, stretch.high);
      for (int64_t column = std::max<int64_t>(begin, stretch.low); column < stop; ++column)
        visit(column, counters[column]);
    }
  }

  FOR_EACH_PROCESSOR int64_t total(int64_t begin, int64_t end) const {
    int64_t sum = 0;
    for_each_counter(begin, end, [&](int64_t, uint32_t count) { sum += count; });
    return sum;
  }

  /// Turns the counts of a block of columns into positions from `start` on, and returns their end.
  FOR_EACH_PROCESSOR int64_t place(int64_t begin, int64_t end, int64_t start,
                                   IndexView offsets) const {
    std::array<uint32_t, block> next;
    std::fill_n(next.begin(), end - begin, 0);
    for_each_counter(begin, end,
                     [&](int64_t column, uint32_t count) { next[column - begin] += count; });
    for (int64_t column = begin; column < end; ++column) {
      offsets.set(column, start);
      start += std::exchange(next[column - begin], static_cast<uint32_t>(start));
    }
    for_each_counter(begin, end, [&](int64_t column, uint32_t& counter) {
      next[column - begin] += std::exchange(counter, next[column - begin]);
    });
    return start;
  }

  const std::vector<Stretch>& stretches_;
  Buffer buffer_;
};

struct Nothing {};

/// The result's row and item at each position. Without a cargo, there are no items.
template <class Item>
struct Places {
  static constexpr bool has_items = !std::same_as<Item, Nothing>;

  int32_t* rows;
  Item* items;
};

/// Sorts one bucket in place by its columns, and writes those columns' offsets.
template <class Item>
void sort_bucket(const Buckets& buckets, int64_t bucket, const int32_t* columns, const Csr& result,
                 const Places<Item> to) {
  const int64_t low = buckets.first_key(bucket);
  const int64_t first = buckets.first_item(bucket);
  const IndexView offsets = result.host_offsets();
  if (buckets.has_one_key(bucket)) return offsets.set(low, first);

  const std::span keys(columns + first, buckets.length(bucket));
  std::vector<int64_t> next(std::min(buckets.first_key(bucket + 1), result.rows) - low);
  for (const int32_t key : keys) ++next[key - low];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), first);
  for (int64_t k = 0; k < std::ssize(next); ++k) offsets.set(low + k, next[k]);
  const std::vector<int32_t> rows(to.rows + first, to.rows + first + keys.size());
  std::vector<Item> items;
  if constexpr (Places<Item>::has_items)
    items.assign(to.items + first, to.items + first + keys.size());
  for (size_t n = 0; n < keys.size(); ++n) {
    const int64_t position = next[keys[n] - low]++;
    to.rows[position] = rows[n];
    if constexpr (Places<Item>::has_items) to.items[position] = items[n];
  }
}

/// Whether the entries would write to more cache lines at a time than the cache holds.
bool scatters_widely(const Csr& a) { return jumps(a, 256); }

template <class Item, class ItemOf>
void move_by_buckets(const Csr& a, const Csr& result, const Places<Item> to, const ItemOf item_of) {
  using Entry = std::pair<int32_t, Item>;
  const auto* const columns = a.columns.as<const int32_t>();
  const auto produce = [&](int64_t begin, int64_t end, const auto& emit) {
    RowSpreader<int32_t> spreader(a.host_offsets(), a.rows, begin);
    for (; begin < end; begin += spreader.batch) {
      const int64_t count = std::min(spreader.batch, end - begin);
      const int32_t* const rows =
          spreader.next(count, [](int64_t row) { return static_cast<int32_t>(row); });
      for (int64_t n = 0; n < count; ++n)
        emit(columns[begin + n], Entry{rows[n], item_of(begin + n)});
    }
  };
  const Buffer keys = a.runtime().allocate<int32_t>(a.nnz);
  const Buckets buckets(
      a.nnz, a.cols, (a.nnz + a.cols) >> 14, produce,
      [to, key_at = keys.as<int32_t>()](int64_t position, int64_t key, const Entry& entry) {
        store_in_bucket(key_at + position, static_cast<int32_t>(key));
        store_in_bucket(to.rows + position, entry.first);
        if constexpr (Places<Item>::has_items) store_in_bucket(to.items + position, entry.second);
      });
  parallel_for(buckets.size(), [&](int64_t bucket) {
    sort_bucket(buckets, bucket, keys.as<const int32_t>(), result, to);
  });
  result.host_offsets().set(a.cols, a.nnz);
}

template <class Item, class ItemOf>
void scatter(const Csr& a, const Stretch stretch, uint32_t* const cursors, const Csr& result,
             const Places<Item> to, const ItemOf item_of) {
  const auto* const columns = a.columns.as<const int32_t>();
  const auto move_all = [&](const auto position_of) {
    for_each_entry(a.host_offsets(), a.rows, stretch.begin, stretch.end,
                   [=](int32_t row, int64_t entry) {
                     const int32_t column = columns[entry];
                     const int64_t position = position_of(column, cursors[column]++);
                     to.rows[position] = row;
                     if constexpr (Places<Item>::has_items) to.items[position] = item_of(entry);
                   });
  };
  if (result.offset_type == DType::int32) return move_all([](int32_t, uint32_t at) { return at; });
  move_all([offsets = result.offsets.as<const int64_t>()](int32_t column, uint32_t low_bits) {
    return offsets[column] + static_cast<uint32_t>(low_bits - offsets[column]);
  });
}

/// Moves each entry with the `Item` that `item_of` gives for it.
template <class Item, class ItemOf>
void move_entries(const Csr& a, const Csr& result, Item* const items, const ItemOf item_of) {
  const Places<Item> to{result.columns.as<int32_t>(), items};
  const int64_t most_counters = a.nnz <= cached_entries ? a.nnz : a.nnz / 8;
  // With long columns, fewer stretches can afford counters for all of them.
  const bool has_long_columns = (thread_count() - 1) * a.cols <= most_counters;
  const bool wants_few = has_long_columns && (4 * thread_count() - 1) * a.cols > most_counters;
  const std::vector<Stretch> stretches = survey(a, wants_few ? 1 : 4);
  const bool narrow =
      counter_count(stretches) <= std::min(a.cols + most_counters, a.nnz + default_grain);
  if (!narrow || (stretches.size() == 1 && a.nnz > cached_entries && scatters_widely(a)))
    return move_by_buckets(a, result, to, item_of);
  const Cursors cursors(a, stretches, result);
  parallel_for(std::ssize(stretches), [&](int64_t s) {
    scatter(a, stretches[s], cursors.of(stretches[s]), result, to, item_of);
  });
}

template <class Item>
void move_cargo(const Csr& a, const Csr& result, const Cargo& cargo, const Buffer& moved) {
  if constexpr (std::signed_integral<Item>) {
    if (!cargo.values) {
      return move_entries(a, result, moved.as<Item>(),
                          [](int64_t entry) { return static_cast<Item>(entry); });
    }
  }
  move_entries(a, result, moved.as<Item>(),
               [from = cargo.values.as<const Item>()](int64_t entry) { return from[entry]; });
}

}  // namespace

std::pair<Csr, Buffer> transpose(const Csr& a, const Cargo& cargo) {
  const Csr result = Csr::allocate(a.runtime(), a.cols, a.rows, a.nnz);
  if (!cargo.dtype) {
    move_entries<Nothing>(a, result, nullptr, [](int64_t) { return Nothing{}; });
    return {result, {}};
  }
  const Buffer moved = a.runtime().allocate(a.nnz * size_of(*cargo.dtype));
  with_word(*cargo.dtype, [&]<class Word>(Word) { move_cargo<Word>(a, result, cargo, moved); });
  return {result, moved};
}

}  // namespace sparsum::cpu
