// Triplets to CSR: sort by row, sort each row by column, and merge the repeats.
#include "cpu/assemble.hpp"

#include "algebra/semiring.hpp"
#include "cpu/rows.hpp"
#include "cpu/sort.hpp"

namespace sparsum::cpu {
namespace {

/// A triplet within its row, with and without its place in the input.
struct Bare {
  int32_t column;
  auto operator<=>(const Bare&) const = default;
};

struct Placed {
  int32_t column;
  int64_t place;
  auto operator<=>(const Placed&) const = default;
};

/// The one tree by which repeats are summed: neighbours in pairs, then the pairs in pairs.
template <class T>
T pairwise_sum(const T* values, std::span<const Placed> repeats) {
  if (repeats.size() == 1) return values[repeats[0].place];
  const size_t left = std::bit_ceil(repeats.size()) / 2;
  return PlusTimes<T>::add(pairwise_sum(values, repeats.first(left)),
                           pairwise_sum(values, repeats.subspan(left)));
}

template <class Item>
class SortedTriplets {
 public:
  SortedTriplets(int64_t rows, const Dense& row_indices, const Dense& column_indices)
      : rows_(rows),
        items_(row_indices.runtime().allocate<Item>(row_indices.size())),
        starts_(row_indices.runtime().allocate<int64_t>(rows + 1)) {
    const auto* const row_of = row_indices.buffer.as<const int32_t>();
    const auto* const column_of = column_indices.buffer.as<const int32_t>();
    Item* const items = items_.as<Item>();
    counting_sort<Item>(
        row_indices.runtime(), row_indices.size(), rows,
        [&](int64_t begin, int64_t end, const auto& emit) {
          for (int64_t i = begin; i < end; ++i) {
            if constexpr (std::same_as<Item, Placed>) {
              emit(row_of[i], {column_of[i], i});
            } else {
              emit(row_of[i], {column_of[i]});
            }
          }
        },
        [&](int64_t position, const Item& item) { items[position] = item; },
        IndexView(starts_, DType::int64));
  }

  /// Calls `visit(row, its triplets)` for all rows, in parallel.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    const auto* const starts = starts_.as<const int64_t>();
    Item* const items = items_.as<Item>();
    parallel_ranges(starts[rows_] + rows_, default_grain, [&](int64_t begin, int64_t end) {
      int64_t row = partition_point(rows_, [&](int64_t r) { return starts[r] + r < begin; });
      for (; row < rows_ && starts[row] + row < end; ++row) {
        visit(row, std::span(items + starts[row], items + starts[row + 1]));
      }
    });
  }

 private:
  int64_t rows_;
  Buffer items_;
  Buffer starts_;
};

/// Calls `visit` with each stretch of one column in a sorted row.
template <class Item, class Visit>
void for_each_entry(std::span<Item> row, const Visit& visit) {
  for (size_t begin = 0, end = 0; begin < row.size(); begin = end) {
    while (end < row.size() && row[end].column == row[begin].column) ++end;
    visit(row.subspan(begin, end - begin));
  }
}

template <class Item>
Csr merged_pattern(Runtime& runtime, int64_t rows, int64_t cols,
                   const SortedTriplets<Item>& triplets) {
  std::vector<int64_t> starts(rows + 1);
  triplets.for_each_row([&](int64_t row, std::span<Item> items) {
    if (!std::ranges::is_sorted(items)) std::ranges::sort(items);
    for_each_entry(items, [&](auto /*repeats*/) { ++starts[row + 1]; });
  });
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());

  const Csr csr = Csr::allocate(runtime, rows, cols, starts[rows]);
  const IndexView offsets = csr.host_offsets();
  offsets.set(0, 0);
  triplets.for_each_row([&](int64_t row, std::span<Item> items) {
    offsets.set(row + 1, starts[row + 1]);
    int32_t* column = csr.columns.as<int32_t>() + starts[row];
    for_each_entry(items, [&](auto repeats) { *column++ = repeats[0].column; });
  });
  return csr;
}

}  // namespace

std::pair<Csr, std::optional<Dense>> assemble(int64_t rows, int64_t cols, const Dense& row_indices,
                                              const Dense& column_indices,
                                              const std::optional<Dense>& values) {
  Runtime& runtime = row_indices.runtime();
  if (!values) {
    const SortedTriplets<Bare> triplets(rows, row_indices, column_indices);
    return {merged_pattern(runtime, rows, cols, triplets), std::nullopt};
  }
  const SortedTriplets<Placed> triplets(rows, row_indices, column_indices);
  const Csr csr = merged_pattern(runtime, rows, cols, triplets);
  const Dense sums = Dense::allocate(runtime, {csr.nnz}, values->dtype);
  dispatch(sums.dtype, [&]<class T>() {
    const IndexView offsets = csr.host_offsets();
    const T* const given = values->buffer.as<const T>();
    triplets.for_each_row([&](int64_t row, std::span<Placed> items) {
      T* sum = sums.buffer.as<T>() + offsets[row];
      for_each_entry(items, [&](auto repeats) { *sum++ = pairwise_sum(given, repeats); });
    });
  });
  return {csr, sums};
}

}  // namespace sparsum::cpu
