// The inner loops of dense products. They work on real columns whose length is a multiple of
// `row_multiple`, so they have no remainders to handle.
#pragma once

#include <cstdint>

namespace sparsum::cpu {

constexpr int64_t row_multiple = 64;

/// Contiguous columns of equal length, which begin `pitch` elements apart.
template <class T>
struct Columns {
  T* operator[](int64_t column) const { return data + column * pitch; }

  T* data;
  int64_t pitch;
  int64_t count;
};

/// `T` is float, double or uint64_t.
template <class T>
struct DenseKernels {
  /// Sets sums[i · y.count + j] to the inner product of x[i] and y[j].
  static void inner(Columns<const T> x, Columns<const T> y, int64_t length, T* sums);
  /// Adds x[i] · factors[i][j] to y[j], for each i in ascending order.
  static void combine(Columns<const T> x, Columns<const T> factors, int64_t length, Columns<T> y);
};

}  // namespace sparsum::cpu
