#include "io/triplets.hpp"

#include <numeric>

#include "core/parallel.hpp"

namespace sparsum::io {
namespace {

template <class T>
T mirrored(T value, Symmetry symmetry) {
  if (symmetry != Symmetry::skew) return symmetry == Symmetry::hermitian ? conjugate(value) : value;
  if constexpr (std::same_as<T, int64_t>) {
    return static_cast<T>(0 - static_cast<uint64_t>(value));  // Integers wrap.
  } else {
    return -value;
  }
}

/// Appends the mirror image of each entry off the diagonal.
template <class T>
void append_mirrors(Triplets& triplets) {
  const auto rows = triplets.rows.span<int32_t>();
  const auto columns = triplets.columns.span<int32_t>();
  const auto values = triplets.values ? triplets.values->span<T>() : std::span<T>();

  std::vector<int64_t> starts(ceil_div(triplets.count, default_grain) + 1);
  parallel_ranges(triplets.count, default_grain, [&](int64_t begin, int64_t end) {
    int64_t count = 0;
    for (int64_t i = begin; i < end; ++i) count += int64_t{rows[i] != columns[i]};
    starts[begin / default_grain] = count;
  });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), triplets.count);
  parallel_ranges(triplets.count, default_grain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin, to = starts[begin / default_grain]; i < end; ++i) {
      if (rows[i] == columns[i]) continue;
      rows[to] = columns[i];
      columns[to] = rows[i];
      if (!values.empty()) values[to] = mirrored(values[i], triplets.symmetry);
      ++to;
    }
  });
  triplets.count = starts.back();
}

}  // namespace

Triplets Triplets::allocate(int64_t count, std::optional<DType> dtype, Symmetry symmetry) {
  const Shape room = {symmetry == Symmetry::general ? count : 2 * count};
  return {.symmetry = symmetry,
          .count = count,
          .rows = Array::empty(room, DType::int32),
          .columns = Array::empty(room, DType::int32),
          .values = dtype ? std::optional(Array::empty(room, *dtype)) : std::nullopt};
}

int64_t most_rows() {
  constexpr int64_t bytes_per_row = 32;  // The offsets, and the counters that make them.
  return Device().memory().total / bytes_per_row;
}

SparseMatrix to_matrix(Triplets triplets) {
  if (triplets.symmetry != Symmetry::general) {
    dispatch(triplets.values ? triplets.values->dtype() : DType::float64,
             [&]<class T>() { append_mirrors<T>(triplets); });
  }
  const int64_t count = triplets.count;
  const auto with = [&](const std::optional<Array>& values) {
    return SparseMatrix::from_coo(triplets.shape, triplets.rows.slice(0, count),
                                  triplets.columns.slice(0, count), values);
  };
  if (triplets.values) return with(triplets.values->slice(0, count));
  if (SparseMatrix pattern = with(std::nullopt); pattern.nnz() == count) return pattern;
  return with(Array::full({count}, 1, DType::int64));
}

}  // namespace sparsum::io
