// The inner loops of SpMM. A row's sums stay in registers while its entries are read. Each SIMD
// lane is a column of X, so vectors of any width give the same bits.
#pragma once

#include "cpu/primitives/simd.hpp"
#include "cpu/spmm/spmm_columns.hpp"

namespace sparsum::cpu {

/// Sums a stripe of `Count` vectors of `Bytes` bytes each, from column `first` on. Unless
/// the entries are added `InOrder`, they go to two sums in turn.
template <int Bytes, int Count, bool Fetches, bool InOrder, class T>
[[gnu::always_inline]] inline void sum_stripe(const Panel<T> p, std::span<const int64_t> bounds,
                                              int64_t first, T* sums) {
  constexpr int line = 64;
  using Vector [[gnu::vector_size(Bytes), gnu::aligned(sizeof(T)), gnu::may_alias]] = T;
  const auto* x = reinterpret_cast<const char*>(p.x + first);
  int64_t pitch = p.pitch * int64_t{sizeof(T)};
  asm("" : "+r"(x), "+r"(pitch));  // Or the compiler takes them apart again, in the inner loop.
  const int32_t* column = p.columns + bounds[0];
  const T* value = p.values + bounds[0] * p.value_step;
  const auto add = [&](int n, Vector* sum) __attribute__((always_inline)) {
    if constexpr (Fetches) {
      const char* const later = x + column[n + p.lookahead] * pitch;
#pragma GCC unroll 8
      for (int at = 0; at < Bytes * Count; at += line) __builtin_prefetch(later + at, 0, 2);
    }
    const auto* const row = reinterpret_cast<const Vector*>(x + column[n] * pitch);
#pragma GCC unroll 8
    for (int v = 0; v < Count; ++v) sum[v] += value[n] * row[v];
  };
  for (size_t r = 0; r + 1 < bounds.size(); ++r) {
    // NOLINTBEGIN(modernize-avoid-c-arrays): a template would drop the attributes.
    Vector even[Count] = {};
    Vector odd[Count] = {};
    // NOLINTEND(modernize-avoid-c-arrays)
    const int32_t* const end = p.columns + bounds[r + 1];
    for (; column < end - 3; column += 4, value += 4 * p.value_step) {
      fetch_ahead(column);
      fetch_ahead(value);
      add(0, even);
      add(1, InOrder ? even : odd);
      add(2, even);
      add(3, InOrder ? even : odd);
    }
    for (; column < end; ++column, value += p.value_step) add(0, even);
    auto* const result = reinterpret_cast<Vector*>(sums + r * p.width + first);
#pragma GCC unroll 8
    for (int v = 0; v < Count; ++v) result[v] = InOrder ? even[v] : even[v] + odd[v];
  }
}

/// Covers the columns from `first` on with stripes of `Stripe` bytes, and then with narrower ones.
/// The last stripe may recompute some columns, which is faster than several narrow stripes.
template <int Widest, int Stripe, bool InOrder = false, class T>
[[gnu::always_inline]] inline void sum_stripes(const Panel<T>& p, std::span<const int64_t> bounds,
                                               int64_t first, T* sums) {
  constexpr int bytes = std::min(Widest, Stripe);
  constexpr int64_t columns = Stripe / sizeof(T);
  for (; p.width >= columns && 2 * (p.width - first) > columns; first += columns) {
    const int64_t start = std::min(first, p.width - columns);
    if (p.lookahead > 0) {
      sum_stripe<bytes, Stripe / bytes, true, InOrder>(p, bounds, start, sums);
    } else {
      sum_stripe<bytes, Stripe / bytes, false, InOrder>(p, bounds, start, sums);
    }
  }
  if constexpr (columns > 1) sum_stripes<Widest, Stripe / 2, InOrder>(p, bounds, first, sums);
}

/// Adds `value` times a row of fewer than 2 × `Stripe` elements, in one stripe for each bit of its
/// width. A loop would spend longer on its remainder than on the sums.
template <class T, int64_t Stripe = narrow_row_bytes / sizeof(T)>
[[gnu::always_inline]] inline void add_narrow_row(T* to, T value, const T* from, int64_t width) {
  if ((width & Stripe) != 0) {
#pragma omp simd
    for (int64_t c = 0; c < Stripe; ++c) to[c] += value * from[c];
    to += Stripe;
    from += Stripe;
  }
  if constexpr (Stripe > 1) add_narrow_row<T, Stripe / 2>(to, value, from, width);
}

}  // namespace sparsum::cpu
