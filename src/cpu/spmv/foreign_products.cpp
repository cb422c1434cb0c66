// Products on another library's arrays, in place of converting them first.
#include "cpu/spmv/foreign_products.hpp"

#include "core/error.hpp"
#include "core/handles.hpp"
#include "core/parallel.hpp"
#include "cpu/primitives/segments.hpp"
#include "cpu/primitives/simd.hpp"
#include "cpu/spmm/spmm_stripes.hpp"

namespace sparsum::cpu {
namespace {

using detail::ForeignMatrix;

template <class T, class Index>
struct Rows {
  explicit Rows(const ForeignMatrix& a)
      : offsets(unwrap(a.pattern.offsets).buffer, a.pattern.offsets.dtype()),
        columns(unwrap(a.pattern.columns).buffer.as<const Index>()),
        values(unwrap(a.values).buffer.as<const T>()) {}

  IndexView offsets;
  const Index* columns;
  const T* values;
};

template <class T, class Use>
void with_rows(const ForeignMatrix& a, const Use& use) {
  a.pattern.columns.dtype() == DType::int64 ? use(Rows<T, int64_t>(a)) : use(Rows<T, int32_t>(a));
}

/// Calls `task(first_row, end_row)`. An entry costs 1, and a row costs `row_cost` more.
void share_rows(const ForeignMatrix& a, int64_t row_cost,
                FunctionRef<void(int64_t, int64_t)> task) {
  const Dense& offsets = unwrap(a.pattern.offsets);
  Csr csr{.rows = offsets.size() - 1, .offset_type = offsets.dtype, .offsets = offsets.buffer};
  csr.nnz = csr.host_offsets()[csr.rows];
  const MergePath path(csr, std::max(tile_cost(csr, 256, 1 << 16), row_cost), row_cost);
  parallel_for(path.tiles(), [&](int64_t index) {
    const Tile tile = path.tile(index);
    task(tile.first_row, tile.last_row);
  });
}

template <class T>
void times_vector(const ForeignMatrix& matrix, const T* x, T* y) {
  with_rows<T>(matrix, [&](const auto& rows) {
    share_rows(matrix, 2, [&](int64_t first, int64_t end) {
      const auto a = rows;
      for (int64_t row = first, entry = a.offsets[first]; row < end; ++row) {
        constexpr int64_t step = 8;
        const int64_t last = a.offsets[row + 1];
        T sum = 0;
        for (; entry + step <= last; entry += step) {
          fetch_ahead(a.values + entry);
          fetch_ahead(a.columns + entry);
          for (int64_t n = 0; n < step; ++n) sum += a.values[entry + n] * x[a.columns[entry + n]];
        }
        fetch_ahead(a.values + entry);
        for (; entry < last; ++entry) sum += a.values[entry] * x[a.columns[entry]];
        y[row] = sum;
      }
    });
  });
}

/// A stretch of entries, which has sums of its own for the columns [low, high).
template <class T>
struct Part {
  int64_t begin = 0;
  int64_t end = 0;
  int64_t low = 0;
  int64_t high = 0;
  T* sums = nullptr;
};

/// Finds the range of the part's columns. If a few of them already span half of all, it takes all.
template <class T, class Index>
Part<T> survey(const Rows<T, Index> a, int64_t cols, int64_t begin, int64_t end) {
  const auto [least, most] = extremes(a.columns + begin, std::min<int64_t>(end - begin, 1024));
  if (int64_t{most} - least > cols / 2) return {begin, end, 0, cols};
  const auto [low, highest] = extremes(a.columns + begin, end - begin);
  return {begin, end, std::clamp<int64_t>(low, 0, cols - 1),
          std::clamp<int64_t>(highest, 0, cols - 1) + 1};
}

/// Returns false if a column is out of range.
template <bool IsVector, class T, class Index>
FOR_EACH_PROCESSOR bool scatter(const Rows<T, Index> a, int64_t rows, const Part<T> part,
                                const T* x, int64_t given_width) {
  constexpr int64_t lookahead = 32;
  const int64_t width = IsVector ? 1 : given_width;
  const auto span = static_cast<uint64_t>(part.high - part.low);
  std::fill_n(part.sums, span * width, 0);
  RowSpreader<int32_t> spreader(a.offsets, rows, part.begin);
  for (int64_t first = part.begin; first < part.end; first += spreader.batch) {
    const int64_t count = std::min(spreader.batch, part.end - first);
    const int32_t* const owners =
        spreader.next(count, [](int64_t row) { return static_cast<int32_t>(row); });
    const Index* const columns = a.columns + first;
    const Index* const later =
        first + count + lookahead <= part.end ? columns + lookahead : columns;
    for (int64_t n = 0; n < count; ++n) {
      const T* const wanted = part.sums + (later[n] - part.low) * width;
      __builtin_prefetch(wanted, 1);
      if (!IsVector) __builtin_prefetch(wanted + width - 1, 1);
      const auto place = static_cast<uint64_t>(columns[n] - part.low);
      if (place >= span) return false;
      add_narrow_row(part.sums + place * width, a.values[first + n], x + owners[n] * width, width);
    }
  }
  return true;
}

/// The pattern alone decides the parts, so the bits do not depend on the number of threads.
template <class T, class Index>
bool transposed_times(const Rows<T, Index> a, const Dense& x, const Dense& y) {
  constexpr int64_t most_parts = 16;
  const int64_t rows = x.shape[0];
  const int64_t width = x.shape[1];
  const int64_t nnz = a.offsets[rows];
  if (nnz == 0 || width == 0 || width * size_of(x.dtype) > narrow_row_bytes) return false;
  const int64_t grain = std::max<int64_t>(ceil_div(nnz, most_parts), 1 << 14);
  std::vector<Part<T>> parts(ceil_div(nnz, grain));
  parallel_ranges(nnz, grain, [&](int64_t begin, int64_t end) {
    parts[begin / grain] = survey(a, y.shape[0], begin, end);
  });
  int64_t size = 0;
  for (const Part<T>& part : parts) size += (part.high - part.low) * width;
  if (size > 2 * (nnz + y.size())) return false;
  const Buffer memory = y.runtime().allocate<T>(size);
  for (T* sums = memory.as<T>(); Part<T> & part : parts)
    part.sums = std::exchange(sums, sums + (part.high - part.low) * width);
  parallel_for(std::ssize(parts), [&](int64_t n) {
    const T* const from = x.buffer.as<const T>();
    if (!(width == 1 ? scatter<true>(a, rows, parts[n], from, 1)
                     : scatter<false>(a, rows, parts[n], from, width)))
      fail(ErrorKind::index, "a column is out of range");
  });
  parallel_ranges(y.size(), 1 << 12, [&, to = y.buffer.as<T>()](int64_t begin, int64_t end) {
    std::fill(to + begin, to + end, 0);
    for (const Part<T>& part : parts) {
      const int64_t first = part.low * width;
      const int64_t stop = std::min(end, part.high * width);
#pragma omp simd
      for (int64_t n = std::max(begin, first); n < stop; ++n) to[n] += part.sums[n - first];
    }
  });
  return true;
}

template <class T, class Left, class Right>
void sum_row(const Left a, const Right b, int64_t row, std::span<T> sums) {
  std::ranges::fill(sums, 0);
  for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
    const int64_t k = a.columns[entry];
    const T factor = a.values[entry];
    for (int64_t other = b.offsets[k], last = b.offsets[k + 1]; other < last; ++other)
      sums[b.columns[other]] += factor * b.values[other];
  }
}

template <class T>
void times_matrix(const ForeignMatrix& left, const ForeignMatrix& right, T* c) {
  const int64_t width = right.pattern.cols;
  with_rows<T>(left, [&](const auto& a) {
    with_rows<T>(right, [&](const auto& b) {
      share_rows(left, width + 1, [&](int64_t first, int64_t end) {
        for (int64_t row = first; row < end; ++row)
          sum_row(a, b, row, std::span(c + row * width, width));
      });
    });
  });
}

}  // namespace

void multiply(const ForeignMatrix& a, const Array& x, const Array& y) {
  const Buffer& from = unwrap(x).buffer;
  const Buffer& to = unwrap(y).buffer;
  y.dtype() == DType::float32 ? times_vector(a, from.as<const float>(), to.as<float>())
                              : times_vector(a, from.as<const double>(), to.as<double>());
}

bool multiply_transposed(const ForeignMatrix& a, const Array& x, const Array& y) {
  bool is_done = false;
  const auto run = [&](const auto& rows) {
    is_done = transposed_times(rows, unwrap(x), unwrap(y));
  };
  y.dtype() == DType::float32 ? with_rows<float>(a, run) : with_rows<double>(a, run);
  return is_done;
}

void multiply(const ForeignMatrix& a, const ForeignMatrix& b, const Array& c) {
  const Buffer& to = unwrap(c).buffer;
  c.dtype() == DType::float32 ? times_matrix(a, b, to.as<float>())
                              : times_matrix(a, b, to.as<double>());
}

}  // namespace sparsum::cpu
