// Products on another library's arrays, in place of converting them first. A task takes whole rows.
#include "cpu/spmv/foreign_products.hpp"

#include "core/handles.hpp"
#include "core/parallel.hpp"
#include "cpu/primitives/rows.hpp"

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
        T sum = 0;
        for (const int64_t last = a.offsets[row + 1]; entry < last; ++entry)
          sum += a.values[entry] * x[a.columns[entry]];
        y[row] = sum;
      }
    });
  });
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

void multiply(const ForeignMatrix& a, const ForeignMatrix& b, const Array& c) {
  const Buffer& to = unwrap(c).buffer;
  c.dtype() == DType::float32 ? times_matrix(a, b, to.as<float>())
                              : times_matrix(a, b, to.as<double>());
}

}  // namespace sparsum::cpu
