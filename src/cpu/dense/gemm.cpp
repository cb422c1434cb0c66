// Dense products. A task takes a run of rows of the tall operands, one tile at a time. Real columns
// are read in place. Any other tile is first packed into real columns, two for each complex one, so
// the same kernels serve every layout and type.
#include "cpu/dense/gemm.hpp"

#include "algebra/arithmetic.hpp"
#include "core/parallel.hpp"
#include "cpu/dense/kernels.hpp"
#include "cpu/primitives/simd.hpp"

namespace sparsum::cpu {
namespace {

/// A tile has at most this many columns of an operand.
constexpr int64_t tile_columns = 256;
/// The part of a tile that is used again and again takes about this many bytes.
constexpr int64_t tile_bytes = 128 << 10;
/// A task has about this many multiplications or more.
constexpr int64_t least_products = 1 << 16;
/// Long sums are cut into at most so many pieces, with at most so many partial sums in all.
constexpr int64_t most_pieces = 256;
constexpr int64_t most_partial_sums = 1 << 21;

/// The real type that the kernels see, and the number of those in one element.
template <class T>
using Part = decltype(std::real(std::conditional_t<std::integral<T>, float, T>()));
template <class T>
using Real = std::conditional_t<std::integral<T>, T, Part<T>>;
template <class T>
constexpr int64_t parts = is_complex<T> ? 2 : 1;

template <class Function>
void dispatch_dense(DType dtype, const Function& function) {
  if (dtype == DType::int64) return function.template operator()<uint64_t>();
  dispatch_floating(dtype, function);
}

/// Scratch for real columns. They lie a cache line further apart than they must, so that they do
/// not compete for the same sets of the cache.
template <class R>
class Room {
 public:
  Columns<R> for_columns(int64_t length, int64_t count) {
    constexpr int64_t line = 64 / sizeof(R);
    if (const int64_t size = (length + line) * count + line; size > size_) {
      memory_ = std::make_unique_for_overwrite<R[]>(size);  // NOLINT(modernize-avoid-c-arrays)
      size_ = size;
    }
    const int64_t skipped = (-reinterpret_cast<intptr_t>(memory_.get()) & 63) / sizeof(R);
    return {memory_.get() + skipped, length + line, count};
  }

 private:
  std::unique_ptr<R[]> memory_;  // NOLINT(modernize-avoid-c-arrays)
  int64_t size_ = 0;
};

/// A part of an array, without a claim on its memory.
template <class T>
struct Window {
  static Window of(const Dense& x) {
    return {x.buffer.as<T>(), x.shape[0], x.shape[1], x.strides[0], x.strides[1]};
  }

  T& operator()(int64_t i, int64_t j) const { return data[i * down + j * across]; }
  /// At most `height` rows and `width` columns, from element (i, j) on.
  Window tile(int64_t i, int64_t j, int64_t height, int64_t width) const {
    return {&(*this)(i, j), std::min(height, rows - i), std::min(width, cols - j), down, across};
  }
  int64_t padded_rows() const { return round_up(rows, row_multiple); }

  Columns<const Real<T>> as_columns(Room<Real<T>>& room) const {
    if constexpr (!is_complex<T>) {
      if (down == 1 && rows == padded_rows()) return {data, across, cols};
    }
    const auto packed = room.for_columns(padded_rows(), cols * parts<T>);
    const int64_t step = down * parts<T>;
    const auto pack = [&](int64_t first, auto count) {
      for (int64_t j = 0; j < packed.count; ++j) {
        const Real<T>* const from =
            reinterpret_cast<const Real<T>*>(&(*this)(first, j / parts<T>)) + j % parts<T>;
        // In a row-major array, this runs straight through the rows that follow.
        if (across == 1)
          fetch_ahead(reinterpret_cast<const Real<T>*>(&(*this)(first, 0)) + count * step +
                      j * count);
        Real<T>* const to = packed[j] + first;
        for (int64_t i = 0; i < count; ++i) to[i] = from[i * step];
      }
    };
    constexpr std::integral_constant<int64_t, 64 / sizeof(Real<T>)> strip;
    for (int64_t first = 0; first + strip <= rows; first += strip) pack(first, strip);
    if (rows % strip > 0) pack(rows - rows % strip, rows % strip);
    for (int64_t j = 0; j < packed.count; ++j)
      std::fill(packed[j] + rows, packed[j] + padded_rows(), 0);
    return {packed.data, packed.pitch, packed.count};
  }

  T* data;
  int64_t rows;
  int64_t cols;
  int64_t down;
  int64_t across;
};

/// Writes alpha · sum(i, j) + beta · c(i, j) to each element of `c`.
template <class T, class Sum>
void store(const Scaling& scaling, Window<T> c, const Sum& sum) {
  const T alpha = scaling.alpha.as<T>();
  const T beta = scaling.beta.as<T>();
  const bool scales = scaling.scales;
  const OldValue old = scaling.old;
  for (int64_t j = 0; j < c.cols; ++j) {
    if (!scales && old == OldValue::ignored) {
      for (int64_t i = 0; i < c.rows; ++i) c(i, j) = sum(i, j);
      continue;
    }
    for (int64_t i = 0; i < c.rows; ++i) {
      const T scaled = scales ? times(alpha, sum(i, j)) : sum(i, j);
      if (old == OldValue::ignored) {
        c(i, j) = scaled;
      } else {
        c(i, j) = scaled + (old == OldValue::scaled ? times(beta, c(i, j)) : c(i, j));
      }
    }
  }
}

/// Short columns get short tiles, so that there are tasks for many threads.
int64_t tile_rows(int64_t rows, int64_t bytes_of_a_row) {
  const int64_t fitting = std::min(tile_bytes / bytes_of_a_row, std::max<int64_t>(rows / 32, 512));
  return std::clamp<int64_t>(fitting / row_multiple, 2, 32) * row_multiple;
}

/// Calls `work(row, count)` for each tile of rows. Any ragged end is a tile of its own, since it
/// must be packed.
template <class Work>
void for_each_tile(int64_t begin, int64_t end, int64_t height, const Work& work) {
  for (int64_t count = 0; begin < end; begin += count) {
    count = std::min(height, end - begin);
    if (count > row_multiple) count -= count % row_multiple;
    work(begin, count);
  }
}

template <class T>
void sum_inner_products(const Gemm& gemm) {
  using R = Real<T>;
  using Wide = std::conditional_t<std::integral<R>, R, double>;
  const auto x = Window<T>::of(gemm.a.transposed());
  const auto y = Window<T>::of(gemm.b);
  const bool packs_x = is_complex<T> || x.down != 1;
  const int64_t height = tile_rows(
      x.rows, (std::min(y.cols, tile_columns) + (packs_x ? std::min(x.cols, tile_columns) : 0)) *
                  sizeof(T));
  const int64_t width = y.cols * parts<T>;
  const int64_t size = x.cols * parts<T> * width;
  const int64_t most = std::clamp<int64_t>(most_partial_sums / size, 1, most_pieces);
  const int64_t length = round_up(std::max(ceil_div(x.rows, most), least_products / size), height);
  const int64_t pieces = ceil_div(x.rows, length);
  const int64_t x_tiles = ceil_div(x.cols, tile_columns);
  const int64_t tiles = x_tiles * ceil_div(y.cols, tile_columns);

  std::vector<Wide> partial(pieces * size);
  parallel_for(pieces * tiles, [&](int64_t task) {
    const int64_t piece = task / tiles;
    const int64_t i = task % tiles % x_tiles * tile_columns;
    const int64_t j = task % tiles / x_tiles * tile_columns;
    Wide* const totals = &partial[piece * size + (i * width + j) * parts<T>];
    Room<R> x_room;
    Room<R> y_room;
    std::vector<R> sums;
    for_each_tile(piece * length, std::min(x.rows, (piece + 1) * length), height,
                  [&](int64_t row, int64_t count) {
                    const Window<T> tile = x.tile(row, i, count, tile_columns);
                    const auto left = tile.as_columns(x_room);
                    const auto right = y.tile(row, j, count, tile_columns).as_columns(y_room);
                    sums.resize(left.count * right.count);
                    DenseKernels<R>::inner(left, right, tile.padded_rows(), sums.data());
                    for (int64_t p = 0; p < left.count; ++p) {
                      for (int64_t q = 0; q < right.count; ++q)
                        totals[p * width + q] += sums[p * right.count + q];
                    }
                  });
  });
  parallel_ranges(size, ceil_div(default_grain, pieces), [&](int64_t begin, int64_t end) {
    for (int64_t piece = 1; piece < pieces; ++piece) {
      for (int64_t n = begin; n < end; ++n) partial[n] += partial[piece * size + n];
    }
  });
  store(gemm, Window<T>::of(gemm.c), [&](int64_t i, int64_t j) {
    const Wide* const sum = &partial[(i * width + j) * parts<T>];
    if constexpr (is_complex<T>) {
      const double sign = gemm.conjugates_a ? -1 : 1;
      return T(std::complex(sum[0] - sign * sum[width + 1], sum[1] + sign * sum[width]));
    } else {
      return static_cast<T>(*sum);
    }
  });
}

/// B by rows. A complex factor becomes the real 2 × 2 matrix that multiplies in the same way.
template <class T>
std::vector<Real<T>> real_factors(Window<T> b) {
  const int64_t width = b.cols * parts<T>;
  std::vector<Real<T>> factors(b.rows * parts<T> * width);
  for (int64_t i = 0; i < b.rows; ++i) {
    for (int64_t j = 0; j < b.cols; ++j) {
      Real<T>* const to = &factors[(i * width + j) * parts<T>];
      if constexpr (is_complex<T>) {
        to[0] = to[width + 1] = b(i, j).real();
        to[1] = b(i, j).imag();
        to[width] = -to[1];
      } else {
        *to = b(i, j);
      }
    }
  }
  return factors;
}

/// A task finishes all columns of a tile before it stores any, so C may be columns of A.
template <class T>
void sum_combinations(const Gemm& gemm) {
  using R = Real<T>;
  const auto x = Window<T>::of(gemm.a);
  const auto c = Window<T>::of(gemm.c);
  const std::vector<R> factors = real_factors(Window<T>::of(gemm.b));
  const int64_t width = c.cols * parts<T>;
  const bool packs_x = is_complex<T> || x.down != 1;
  const int64_t height =
      tile_rows(x.rows, 2 * (c.cols + (packs_x ? std::min(x.cols, tile_columns) : 0)) * sizeof(T));
  const int64_t length =
      round_up(std::max(ceil_div(x.rows, 4 * most_pieces), least_products / gemm.b.size()), height);
  parallel_ranges(x.rows, length, [&](int64_t begin, int64_t end) {
    Room<R> x_room;
    Room<R> sum_room;
    for_each_tile(begin, end, height, [&](int64_t row, int64_t count) {
      const Window<T> result = c.tile(row, 0, count, c.cols);
      const Columns<R> sums = sum_room.for_columns(result.padded_rows(), width);
      std::fill(sums[0], sums[width], 0);
      for (int64_t j = 0; j < x.cols; j += tile_columns) {
        DenseKernels<R>::combine(x.tile(row, j, count, tile_columns).as_columns(x_room),
                                 {&factors[j * parts<T> * width], width, 0}, result.padded_rows(),
                                 sums);
      }
      store(gemm, result, [sums](int64_t i, int64_t j) {
        if constexpr (is_complex<T>) {
          return T(sums[2 * j][i], sums[2 * j + 1][i]);
        } else {
          return sums[j][i];
        }
      });
    });
  });
}

}  // namespace

void inner_products(const Gemm& gemm) {
  dispatch_dense(gemm.c.dtype, [&]<class T>() { sum_inner_products<T>(gemm); });
}

void combine_columns(const Gemm& gemm) {
  dispatch_dense(gemm.c.dtype, [&]<class T>() { sum_combinations<T>(gemm); });
}

}  // namespace sparsum::cpu
