// Each kernel keeps a small tile of sums in registers, with the processor's widest vectors. Like
// the loops of SpMM, this file is compiled to fuse each multiplication with its addition.
#include "cpu/dense/kernels.hpp"

#include <algorithm>

// NOLINTBEGIN(modernize-avoid-c-arrays): a template would drop the attributes of a vector.
namespace sparsum::cpu {
namespace {

/// A kernel reads this many columns side by side. The hardware cannot prefetch many more.
constexpr int64_t most_streams = 8;
/// A column is prefetched this many bytes ahead.
constexpr int64_t prefetch_distance = 1024;

/// The loops for vectors of `Bytes` bytes. A tile has 4 × `Width` sums.
template <class T, int Bytes, int Width>
struct Tiles {
  using Vector [[gnu::vector_size(Bytes), gnu::aligned(sizeof(T)), gnu::may_alias]] = T;
  static constexpr int lanes = Bytes / sizeof(T);
  static constexpr int ahead = prefetch_distance / Bytes * lanes;
  static constexpr int height = 4;

  /// The columns of x that lie beyond its count repeat the last one.
  template <int Count>
  [[gnu::always_inline]] static void inner_tile(Columns<const T> x, Columns<const T> y, int64_t i,
                                                int64_t j, int64_t length, T* sums) {
    const T* left[height];
    for (int p = 0; p < height; ++p) left[p] = x[std::min(i + p, x.count - 1)];
    Vector tile[height][Count] = {};
    for (int64_t row = 0; row < length; row += lanes) {
#pragma GCC unroll 4
      for (int p = 0; p < height; ++p) {
        __builtin_prefetch(left[p] + row + ahead);
        const Vector from_x = *reinterpret_cast<const Vector*>(left[p] + row);
#pragma GCC unroll 4
        for (int q = 0; q < Count; ++q)
          tile[p][q] += from_x * *reinterpret_cast<const Vector*>(y[j + q] + row);
      }
    }
#pragma GCC unroll 4
    for (int p = 0; p < height; ++p) {
#pragma GCC unroll 4
      for (int q = 0; q < Count; ++q) {
        const Vector parts = tile[p][q];
        T sum = 0;
        for (int lane = 0; lane < lanes; ++lane) sum += parts[lane];
        if (i + p < x.count) sums[(i + p) * y.count + j + q] = sum;
      }
    }
  }

  /// Covers the columns of y from `j` on with tiles of `Count` columns, and then with narrower
  /// ones.
  template <int Count = Width>
  [[gnu::always_inline]] static void inner_row(Columns<const T> x, Columns<const T> y, int64_t i,
                                               int64_t j, int64_t length, T* sums) {
    for (; j + Count <= y.count; j += Count) inner_tile<Count>(x, y, i, j, length, sums);
    if constexpr (Count > 1) inner_row<Count / 2>(x, y, i, j, length, sums);
  }

  [[gnu::always_inline]] static void inner(Columns<const T> x, Columns<const T> y, int64_t length,
                                           T* sums) {
    for (int64_t i = 0; i < x.count; i += height) inner_row(x, y, i, 0, length, sums);
  }

  template <int Count = Width>
  [[gnu::always_inline]] static void combine_rows(Columns<const T> x, Columns<const T> factors,
                                                  int64_t row, int64_t j, Columns<T> y) {
    for (; j + Count <= y.count; j += Count) {
      Vector tile[Count][height];
#pragma GCC unroll 16
      for (int n = 0; n < Count * height; ++n)
        tile[n / height][n % height] =
            reinterpret_cast<Vector*>(y[j + n / height] + row)[n % height];
      for (int64_t i = 0; i < x.count; ++i) {
#pragma GCC unroll 4
        for (int p = 0; p < height; ++p) {
          __builtin_prefetch(x[i] + row + p * lanes + ahead);
          const Vector from_x = reinterpret_cast<const Vector*>(x[i] + row)[p];
#pragma GCC unroll 4
          for (int q = 0; q < Count; ++q) tile[q][p] += from_x * factors[i][j + q];
        }
      }
#pragma GCC unroll 16
      for (int n = 0; n < Count * height; ++n)
        reinterpret_cast<Vector*>(y[j + n / height] + row)[n % height] =
            tile[n / height][n % height];
    }
    if constexpr (Count > 1) combine_rows<Count / 2>(x, factors, row, j, y);
  }

  [[gnu::always_inline]] static void combine(Columns<const T> x, Columns<const T> factors,
                                             int64_t length, Columns<T> y) {
    const int64_t streams = y.count > 2 * Width ? 2 * most_streams : most_streams;
    for (int64_t i = 0; i < x.count; i += streams) {
      const int64_t count = std::min(streams, x.count - i);
      for (int64_t row = 0; row < length; row += int64_t{height} * lanes)
        combine_rows({x[i], x.pitch, count}, {factors[i], factors.pitch, count}, row, 0, y);
    }
  }
};

#ifdef __x86_64__
template <class T, class Work>
[[gnu::target("avx512f,avx512vl,avx512dq,fma")]] void with_64_bytes(const Work& work) {
  work(Tiles<T, 64, 4>());
}

template <class T, class Work>
[[gnu::target("avx2,fma")]] void with_32_bytes(const Work& work) {
  work(Tiles<T, 32, 2>());
}
#endif

template <class T, class Work>
void with_widest_tiles(const Work& work) {
#ifdef __x86_64__
  if constexpr (std::floating_point<T>) {
    if (__builtin_cpu_supports("avx512vl")) return with_64_bytes<T>(work);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
      return with_32_bytes<T>(work);
  }
#endif
  work(Tiles<T, 16, 2>());
}

}  // namespace

template <class T>
void DenseKernels<T>::inner(Columns<const T> x, Columns<const T> y, int64_t length, T* sums) {
  with_widest_tiles<T>([=](auto tiles)
                           __attribute__((always_inline)) { tiles.inner(x, y, length, sums); });
}

template <class T>
void DenseKernels<T>::combine(Columns<const T> x, Columns<const T> factors, int64_t length,
                              Columns<T> y) {
  with_widest_tiles<T>(
      [=](auto tiles) __attribute__((always_inline)) { tiles.combine(x, factors, length, y); });
}

template struct DenseKernels<float>;
template struct DenseKernels<double>;
template struct DenseKernels<uint64_t>;

}  // namespace sparsum::cpu
// NOLINTEND(modernize-avoid-c-arrays)
