// Converts triplets to CSR by sorting them by position and merging each run of equal positions.
// Values of four or eight bytes are sorted along with their keys. This avoids a gather that would
// miss the cache at every triplet.
#include "cpu/structure/assemble.hpp"

#include <atomic>
#include <bit>

#include "cpu/primitives/sort.hpp"

namespace sparsum::cpu {
namespace {

/// Folds `count` values from `value_of(first)` on: neighbours in pairs, then the pairs in pairs.
template <class T>
T fold(Combine op, int64_t first, int64_t count, FunctionRef<T(int64_t)> value_of) {
  if (count == 1) return value_of(first);
  if (count > default_grain) {
    // An aligned range whose length is a power of two is a subtree, so threads can share the work.
    constexpr int64_t most_parts = 256;
    const int64_t grain = std::max(default_grain, int64_t{1} << bit_width(count / most_parts));
    std::array<T, most_parts> parts;
    parallel_ranges(count, grain, [&](int64_t begin, int64_t end) {
      parts[begin / grain] = fold(op, first + begin, end - begin, value_of);
    });
    return fold<T>(op, 0, ceil_div(count, grain), [&](int64_t i) { return parts[i]; });
  }
  const int64_t left = int64_t{1} << (bit_width(count - 1) - 1);
  return combined(op, fold(op, first, left, value_of),
                  fold(op, first + left, count - left, value_of));
}

class SortedTriplets {
 public:
  template <class Payload>
  SortedTriplets(const Positions& positions, const Payload payload_of)
      : column_bits_(positions.column_bits()),
        items_(positions.row_indices.runtime().allocate<Keyed>(positions.count())),
        buckets_(
            positions.count(), std::max<int64_t>((positions.rows << column_bits_) - 1, 0),
            (positions.count() + positions.rows) >> 13,
            [&](int64_t begin, int64_t end, const auto emit) {
              const IndexView rows(positions.row_indices.buffer, positions.row_indices.dtype);
              const IndexView columns(positions.column_indices.buffer,
                                      positions.column_indices.dtype);
              const uint64_t base = positions.base;
              const uint64_t row_count = positions.rows;
              const uint64_t column_count = positions.cols;
              const int column_bits = column_bits_;
              for (int64_t i = begin; i < end; ++i) {
                const uint64_t row = rows[i] - base;
                const uint64_t column = columns[i] - base;
                if (row >= row_count || column >= column_count) throw Misplaced(i);
                const auto key = static_cast<int64_t>(row << column_bits | column);
                emit(key, Keyed{key, payload_of(i)});
              }
            },
            [items = items_.as<Keyed>()](int64_t position, int64_t /*key*/, const Keyed& item) {
              store_in_bucket(items + position, item);
            }),
        first_entries_(buckets_.size() + 1) {
    Runtime& runtime = positions.row_indices.runtime();
    parallel_for(buckets_.size(), [&](int64_t bucket) {
      const std::span<Keyed> items = items_in(bucket);
      if (buckets_.has_one_key(bucket)) {
        first_entries_[bucket + 1] = items.empty() ? 0 : 1;
        return;
      }
      sort_positions(items, column_bits_, runtime);
      first_entries_[bucket + 1] = std::ssize(items) - count_repeats(items);
    });
    std::inclusive_scan(first_entries_.begin(), first_entries_.end(), first_entries_.begin());
    csr_ = Csr::allocate(runtime, positions.rows, positions.cols, first_entries_.back());
  }

  const Csr& csr() const { return csr_; }

  /// Fills in the pattern, and calls `visit(entry, place of its first triplet, its triplets)`.
  template <class Visit>
  void merge(const Visit visit) const {
    const IndexView offsets = csr_.host_offsets();
    auto* const columns = csr_.columns.as<int32_t>();
    const int column_bits = column_bits_;
    const int64_t row_span = int64_t{1} << column_bits;
    buckets_.for_each([&](int64_t bucket) {
      // A bucket writes the offsets of the rows whose column 0 falls in it.
      int64_t row = ceil_div(buckets_.first_key(bucket), row_span);
      int64_t entry = first_entries_[bucket];
      const std::span<const Keyed> items = items_in(bucket);
      const int64_t first_item = buckets_.first_item(bucket);
      const int64_t count = std::ssize(items);
      const auto add_entry = [=, &row, &entry](int64_t begin, int64_t length) {
        const int64_t key = items[begin].key;
        while (row <= key >> column_bits) offsets.set(row++, entry);
        columns[entry] = static_cast<int32_t>(key & (row_span - 1));
        visit(entry++, first_item + begin, items.subspan(begin, length));
      };
      if (first_entries_[bucket + 1] - entry == count) {
        for (int64_t item = 0; item < count; ++item) add_entry(item, 1);
      } else {
        int64_t end = buckets_.has_one_key(bucket) ? count : 1;
        for (int64_t begin = 0; begin < count; begin = end++) {
          while (end < count && items[end].key == items[begin].key) ++end;
          add_entry(begin, end - begin);
        }
      }
      const int64_t end_row =
          std::min(ceil_div(buckets_.first_key(bucket + 1), row_span), csr_.rows);
      while (row < end_row) offsets.set(row++, entry);
    });
    offsets.set(csr_.rows, csr_.nnz);
  }

 private:
  std::span<Keyed> items_in(int64_t bucket) const {
    return {items_.as<Keyed>() + buckets_.first_item(bucket),
            static_cast<size_t>(buckets_.length(bucket))};
  }

  int column_bits_;
  Buffer items_;
  Buckets buckets_;
  std::vector<int64_t> first_entries_;
  Csr csr_;
};

/// Calls `visit` for each of a run's `count` triplets.
template <class Visit>
void share_if_long(int64_t count, const Visit& visit) {
  const auto some = [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) visit(i);
  };
  count > default_grain ? parallel_ranges(count, default_grain, some) : some(0, count);
}

/// Calls `visit(entry, place of its first triplet, its number of triplets)`, with equal numbers of
/// triplets in each task. Long runs are visited last and one at a time, so that `visit` can use all
/// threads on each.
template <class Visit>
void for_each_run(const Grouping& grouping, const Visit visit) {
  const IndexView starts(grouping.starts, grouping.order.dtype);
  const int64_t count = grouping.order.size();
  const auto run_from = [&](int64_t place) {
    return partition_point(grouping.csr.nnz, [&](int64_t entry) { return starts[entry] < place; });
  };
  const auto length = [=](int64_t entry) { return starts[entry + 1] - starts[entry]; };
  std::atomic<bool> any_long = false;
  parallel_ranges(count, default_grain, [&](int64_t begin, int64_t end) {
    if (!grouping.starts) {
      for (int64_t entry = begin; entry < end; ++entry) visit(entry, entry, 1);
      return;
    }
    for (int64_t entry = run_from(begin), stop = run_from(end); entry < stop; ++entry) {
      if (length(entry) > default_grain) {
        any_long = true;
      } else {
        visit(entry, starts[entry], length(entry));
      }
    }
  });
  for (int64_t place = 0; any_long && place < count; place += default_grain) {
    const int64_t entry = run_from(place + 1) - 1;
    const bool first_seen = place - starts[entry] < default_grain;
    if (first_seen && length(entry) > default_grain) visit(entry, starts[entry], length(entry));
  }
}

template <class T>
T from_bits(const Keyed& item) {
  return Element::of(item.payload).as<T>();
}

}  // namespace

Grouping group(const Positions& positions, bool keeps_order) {
  const SortedTriplets sorted(positions, [](int64_t i) { return i; });
  Grouping grouping{sorted.csr()};
  if (!keeps_order) {
    sorted.merge([](int64_t, int64_t, std::span<const Keyed>) {});
    return grouping;
  }
  Runtime& runtime = grouping.csr.runtime();
  const DType type = offset_type(positions.count());
  const bool repeats = grouping.csr.nnz < positions.count();
  grouping.order = Dense::allocate(runtime, {positions.count()}, type);
  if (repeats) grouping.starts = Dense::allocate(runtime, {grouping.csr.nnz + 1}, type).buffer;
  const IndexView order(grouping.order.buffer, type);
  const IndexView starts(grouping.starts, type);
  sorted.merge([=](int64_t entry, int64_t place, std::span<const Keyed> items) {
    if (repeats) starts.set(entry, place);
    share_if_long(std::ssize(items), [&](int64_t i) { order.set(place + i, items[i].payload); });
  });
  if (repeats) starts.set(grouping.csr.nnz, positions.count());
  return grouping;
}

void combine(const Dense& to, const Dense& values, const Grouping& grouping, Combine op) {
  constexpr int64_t lookahead = 64;
  const IndexView order(grouping.order.buffer, grouping.order.dtype);
  const int64_t last = values.size() - 1;
  dispatch(to.dtype, [&]<class T>() {
    const auto value_of = [order, last, given = values.buffer.as<const T>()](int64_t place) {
      __builtin_prefetch(given + order[std::min(place + lookahead, last)], 0, 2);
      return given[order[place]];
    };
    for_each_run(grouping,
                 [=, sums = to.buffer.as<T>()](int64_t entry, int64_t first, int64_t count) {
                   sums[entry] = count == 1 ? value_of(first) : fold<T>(op, first, count, value_of);
                 });
  });
}

std::pair<Csr, Dense> assemble(const Positions& positions, const Dense& values, Combine op) {
  Runtime& runtime = values.runtime();
  const int64_t width = size_of(values.dtype);
  if (width != 4 && width != 8) {
    const Grouping grouping = group(positions, true);
    const Dense sums = Dense::allocate(runtime, {grouping.csr.nnz}, values.dtype);
    combine(sums, values, grouping, op);
    return {grouping.csr, sums};
  }
  static_assert(std::endian::native == std::endian::little, "a narrow value lies in the low bytes");
  const SortedTriplets sorted(positions,
                              [width, bytes = values.buffer.as<const std::byte>()](int64_t i) {
                                int64_t bits = 0;
                                if (width == 8) {
                                  std::memcpy(&bits, bytes + 8 * i, 8);
                                } else {
                                  std::memcpy(&bits, bytes + 4 * i, 4);
                                }
                                return bits;
                              });
  const Dense result = Dense::allocate(runtime, {sorted.csr().nnz}, values.dtype);
  dispatch(values.dtype, [&]<class T>() {
    if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
      sorted.merge([op, sums = result.buffer.as<T>()](int64_t entry, int64_t,
                                                      std::span<const Keyed> items) {
        const auto value_of = [items](int64_t i) { return from_bits<T>(items[i]); };
        sums[entry] = items.size() == 1 ? value_of(0) : fold<T>(op, 0, std::ssize(items), value_of);
      });
    }
  });
  return {sorted.csr(), result};
}

void list_entries(const Dense& to, const Grouping& grouping) {
  const IndexView order(grouping.order.buffer, grouping.order.dtype);
  for_each_run(grouping, [order, entries = to.buffer.as<int64_t>()](int64_t entry, int64_t first,
                                                                    int64_t count) {
    share_if_long(count, [&](int64_t i) { entries[order[first + i]] = entry; });
  });
}

}  // namespace sparsum::cpu
