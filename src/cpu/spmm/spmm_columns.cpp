// Each entry adds its multiple of a row of X straight to the sums of its column, in ascending order
// of rows. The multiplication and the addition are rounded apart.
//
// A matrix with few columns is cut into parts that have sums of their own, and the pattern alone
// decides those cuts. For any other matrix, each thread reads all the entries, and takes those in
// the columns that it owns. Either way, the bits do not depend on the thread count.
#include "cpu/spmm/spmm_columns.hpp"

#include <bit>
#include <numeric>

#include "algebra/compiled.hpp"
#include "core/interrupt.hpp"
#include "cpu/primitives/locality.hpp"
#include "cpu/primitives/scaling.hpp"
#include "cpu/primitives/segments.hpp"
#include "cpu/spmm/spmm_stripes.hpp"

namespace sparsum::cpu {
namespace {

/// One of `count` owners, where `count` is a power of two. Owners take turns at blocks of columns,
/// so a band is shared as evenly as a random pattern.
struct ColumnOwner {
  bool owns(uint32_t column) const { return (column / 64 & (count - 1)) == index; }

  uint32_t index;
  uint32_t count;
};

/// Adds the products of a batch of entries, whose rows are given, to the sums. The sums are
/// prefetched `p.lookahead` entries early, unless that is zero.
template <class T>
FOR_EACH_PROCESSOR void scatter_batch(const Panel<T> p, std::span<const int32_t> rows,
                                      ColumnOwner owner, T* sums) {
  std::array<int32_t, RowSpreader<int32_t>::batch> picks;
  int64_t count = owner.count == 1 ? std::ssize(rows) : 0;
  if (owner.count == 1) std::iota(picks.begin(), picks.begin() + count, 0);
  for (int32_t n = 0; owner.count > 1 && n < std::ssize(rows); ++n) {
    picks[count] = n;
    count += int64_t{owner.owns(p.columns[n])};
  }
  for (int64_t pick = 0; pick < count; ++pick) {
    if (p.lookahead > 0) {
      const T* const later =
          sums + p.columns[picks[std::min(pick + p.lookahead, count - 1)]] * p.width;
      for (int64_t c = 0; c < p.width; c += 64 / sizeof(T)) __builtin_prefetch(later + c, 1);
      __builtin_prefetch(later + p.width - 1, 1);
    }
    const int32_t n = picks[pick];
    add_narrow_row(sums + p.columns[n] * p.width, p.values[n * p.value_step],
                   p.x + rows[n] * p.pitch, p.width);
  }
}

template <class T>
void scatter_entries(const Csr& a, const Values& values, const Dense& x, int64_t begin, int64_t end,
                     ColumnOwner owner, T* sums) {
  constexpr int64_t batch = RowSpreader<int32_t>::batch;
  static constexpr T one = 1;
  RowSpreader<int32_t> spreader(a.host_offsets(), a.rows, begin);
  const bool fetches = jumps(a, {0, 0, begin, end}, x.shape[1] * int64_t{sizeof(T)});
  for (int64_t first = begin; first < end; first += batch) {
    if ((first - begin) % default_grain == 0) Interrupts::poll();
    const int64_t count = std::min(batch, end - first);
    const Panel<T> panel{.columns = a.columns.as<const int32_t>() + first,
                         .values = values.data ? values.data.as<const T>() + first : &one,
                         .value_step = values.data ? 1 : 0,
                         .x = x.buffer.as<const T>(),
                         .pitch = x.strides[0],
                         .width = x.shape[1],
                         .lookahead = fetches ? 24 : 0};
    const int32_t* const rows =
        spreader.next(count, [](int64_t row) { return static_cast<int32_t>(row); });
    scatter_batch(panel, std::span(rows, count), owner, sums);
  }
}

template <class T>
void multiply_by_columns(const Csr& a, int64_t parts, const Values& values,
                         const SpmmArrays& arrays) {
  const int64_t width = arrays.y.shape[1];
  const int64_t size = a.cols * width;
  const Scaler<PlusTimes<T>> scaler(arrays);
  const int64_t down = arrays.y.strides[0];
  const int64_t across = arrays.y.strides[1];
  const bool is_final = parts == 1 && scaler.changes_nothing() && down == width && across == 1;
  const Buffer memory = is_final ? arrays.y.buffer : a.runtime().allocate<T>(parts * size);
  T* const sums = memory.as<T>();
  parallel_ranges(parts * size, default_grain,
                  [&](int64_t begin, int64_t end) { std::fill(sums + begin, sums + end, T{0}); });

  const int64_t threads = std::clamp<int64_t>(a.nnz / default_grain, 1, thread_count());
  const uint32_t owners = parts > 1 ? 1 : std::bit_floor(static_cast<uint32_t>(threads));
  parallel_for(a.nnz == 0 ? 0 : parts * owners, [&](int64_t task) {
    const int64_t part = task / owners;
    scatter_entries(a, values, arrays.x, a.nnz * part / parts, a.nnz * (part + 1) / parts,
                    {static_cast<uint32_t>(task % owners), owners}, sums + part * size);
  });
  if (is_final) return;

  T* const y = arrays.y.buffer.as<T>();
  const int64_t grain = ceil_div(default_grain, parts * width);
  parallel_ranges(a.cols, grain, [&](int64_t begin, int64_t end) {
    for (int64_t part = 1; part < parts; ++part) {
      for (int64_t n = begin * width; n < end * width; ++n) sums[n] += sums[part * size + n];
    }
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t c = 0; c < width; ++c)
        scaler.store(y[row * down + c * across], sums[row * width + c]);
    }
  });
}

template <class T>
FOR_EACH_PROCESSOR void sum_in_order(const Panel<T>& panel, std::span<const int64_t> bounds,
                                     T* sums) {
  sum_stripes<32, narrow_row_bytes, true>(panel, bounds, 0, sums);
}

}  // namespace

int64_t column_parts(const Csr& a, int64_t width, int64_t most_terms) {
  // A part's sums fit the cache, and all parts have at most a quarter as many sums as entries.
  constexpr int64_t cached_sums = 1 << 16;
  constexpr int64_t least_entries = 1 << 14;
  constexpr int64_t least_parts = 8;
  const int64_t parts = std::min(a.nnz / std::max(4 * a.cols * width, least_entries),
                                 std::max<int64_t>(2 * a.rows / most_terms, 64));
  if (a.cols * width > cached_sums || parts < least_parts) return 1;
  const IndexView offsets = a.host_offsets();
  const auto row_of = [&](int64_t entry) {
    return partition_point(a.rows, [&](int64_t row) { return offsets[row + 1] <= entry; });
  };
  for (int64_t part = 0; part < parts && a.nnz / parts >= most_terms; ++part) {
    if (row_of(a.nnz * (part + 1) / parts - 1) - row_of(a.nnz * part / parts) >= most_terms)
      return 1;
  }
  return parts;
}

void spmm_columns(const Csr& a, int64_t parts, const Values& values, const SpmmArrays& arrays) {
  arrays.y.dtype == DType::float32 ? multiply_by_columns<float>(a, parts, values, arrays)
                                   : multiply_by_columns<double>(a, parts, values, arrays);
}

template <std::floating_point T>
void sum_rows_in_order(const Panel<T>& panel, std::span<const int64_t> bounds, T* sums) {
  sum_in_order(panel, bounds, sums);
}

template void sum_rows_in_order(const Panel<float>&, std::span<const int64_t>, float*);
template void sum_rows_in_order(const Panel<double>&, std::span<const int64_t>, double*);

}  // namespace sparsum::cpu
