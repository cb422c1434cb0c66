// Scales row sums and stores them in y. Every CPU layout of SpMV uses this code.
#pragma once

#include <algorithm>
#include <span>

#include "algebra/arithmetic.hpp"
#include "backend/spmv.hpp"
#include "cpu/primitives/scaling.hpp"
#include "cpu/primitives/simd.hpp"

namespace sparsum::cpu {

/// A tile's partial sums of the rows that it shares with its neighbours.
template <class T>
struct Carry {
  static constexpr int64_t no_row = -1;

  int64_t first_row;  ///< A row that began in an earlier tile and ends in this one, or `no_row`.
  T first;            ///< This tile's part of that row.
  T last;             ///< This tile's part of the row that continues in the next tile.
};

/// Room for a `Carry` of any type.
constexpr int64_t carry_bytes = sizeof(Carry<std::complex<double>>);

/// Whether a matrix of this size flushes the caches with each product. If so, the stores to y may
/// as well bypass the caches.
constexpr bool outgrows_cache(int64_t bytes) { return bytes > 1 << 27; }

template <class Semiring>
class SpmvResult {
 public:
  using T = Semiring::Value;

  explicit SpmvResult(const SpmvVectors& vectors)
      : y_(vectors.y.as<T>()), scaler_(vectors), vectors_(vectors) {}

  void store(int64_t row, T sum) const {
    vectors_.old == OldValue::replaced ? replace(row, {&sum, 1}) : scaler_.store(y_[row], sum);
  }

  /// Stores consecutive rows at once. `sums` may be overwritten.
  void store(int64_t first_row, std::span<T> sums, bool around_cache) const {
    if (vectors_.old == OldValue::replaced) return replace(first_row, sums);
    if (scaler_.reads_old()) {
      for (const T sum : sums) scaler_.store(y_[first_row++], sum);
      return;
    }
    if (!scaler_.changes_nothing()) {
      for (T& sum : sums) sum = scaler_.scaled(sum);
    }
    if (around_cache) {
      stream_out(y_ + first_row, sums.data(), std::ssize(std::as_bytes(sums)));
    } else {
      std::ranges::copy(sums, y_ + first_row);
    }
  }

  /// Finishes the rows that were summed in pieces, adding the pieces from left to right.
  void join(std::span<const Carry<T>> carries) const {
    T sum = Semiring::identity();
    for (const Carry<T>& carry : carries) {
      if (carry.first_row != Carry<T>::no_row) {
        store(carry.first_row, Semiring::add(sum, carry.first));
        sum = Semiring::identity();
      }
      sum = Semiring::add(sum, carry.last);
    }
  }

 private:
  void replace(int64_t first_row, std::span<const T> sums) const {
    const T alpha = vectors_.alpha.as<T>();
    const T beta = vectors_.beta.as<T>();
    const T gamma = vectors_.gamma.as<T>();
    const T* const u = vectors_.u.as<const T>() + first_row;
    const T* const v = vectors_.v.as<const T>() + first_row;
    T* const y = y_ + first_row;
#pragma omp simd
    for (size_t i = 0; i < sums.size(); ++i) {
      y[i] = plus(times(alpha, sums[i]), plus(times(beta, u[i]), times(gamma, v[i])));
    }
  }

  T* y_;
  Scaler<Semiring> scaler_;
  const SpmvVectors& vectors_;
};

}  // namespace sparsum::cpu
