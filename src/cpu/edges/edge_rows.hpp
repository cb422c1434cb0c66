// What the CPU's kernels on edges share. A task takes whole rows, so every sum has a fixed order.
#pragma once

#include <vector>

#include "backend/edges.hpp"
#include "core/narrow.hpp"
#include "core/parallel.hpp"
#include "cpu/primitives/rows.hpp"

namespace sparsum::cpu {

class EdgeRows {
 public:
  explicit EdgeRows(const Edges& edges)
      : csr{.rows = edges.offsets.size() - 1,
            .offset_type = edges.offsets.dtype(),
            .offsets = buffer_of(edges.offsets),
            .columns = buffer_of(edges.columns)},
        offsets(csr.host_offsets()),
        columns(csr.columns.as<const int32_t>()),
        heads(edges.heads),
        order_(buffer_of(edges.order), csr.offset_type),
        has_order_(edges.order.has_value()) {
    csr.nnz = offsets[csr.rows];
  }

  [[gnu::always_inline]] int64_t edge(int64_t entry) const {
    return has_order_ ? order_[entry] : entry;
  }

  /// Prefetches the start of the row of `x` that an entry a little later will read.
  template <class T>
  [[gnu::always_inline]] void fetch_after(int64_t entry, const T* x, int64_t pitch) const {
    const T* const row = x + columns[std::min(entry + 8, csr.nnz - 1)] * pitch;
    for (int64_t n = 0; n < std::min<int64_t>(pitch, 512 / sizeof(T)); n += 64 / sizeof(T))
      __builtin_prefetch(row + n);
  }

  /// Calls `task(first_row, end_row, scratch)`, with `scratch_size` numbers of scratch. Each entry
  /// costs about `width` operations.
  template <class Real, class Task>
  void share_out(int64_t width, int64_t scratch_size, const Task& task) const {
    const MergePath path(csr, std::max((1 << 16) / (width + 16), (csr.nnz + csr.rows) / 1024) + 2,
                         1);
    parallel_for(path.tiles(), [&](int64_t index) {
      const Tile tile = path.tile(index);
      std::vector<Real> scratch(scratch_size);
      task(tile.first_row, tile.last_row, scratch.data());
    });
  }

  Csr csr;
  IndexView offsets;
  const int32_t* columns;
  int64_t heads;

 private:
  IndexView order_;
  bool has_order_;
};

template <class T, class MaybeArray>
T* items_of(const MaybeArray& array) {
  return buffer_of(array).template as<T>();
}

/// An optional array in the type of the features or in the type of the sums.
template <class Stored>
class EdgeNumbers {
 public:
  using Real = Widened<Stored>;

  explicit EdgeNumbers(const std::optional<Array>& array)
      : data_(items_of<void>(array)), is_narrow_(array && is_narrow(array->dtype())) {}

  /// The numbers of an absent array are ones.
  [[gnu::always_inline]] Real operator[](int64_t n) const {
    if (data_ == nullptr) return 1;
    return is_narrow_ ? static_cast<Real>(static_cast<Stored*>(data_)[n])
                      : static_cast<Real*>(data_)[n];
  }

  [[gnu::always_inline]] void set(int64_t n, Real value) const {
    if (is_narrow_) {
      static_cast<Stored*>(data_)[n] = static_cast<Stored>(value);
    } else {
      static_cast<Real*>(data_)[n] = value;
    }
  }

 private:
  void* data_;
  bool is_narrow_;
};

template <class Stored>
[[gnu::always_inline]] inline Widened<Stored> wide(Stored value) {
  return static_cast<Widened<Stored>>(value);
}

/// A term of `max` or `min`. It is rounded like the result, so that the two can be equal.
template <class Stored>
[[gnu::always_inline]] inline Widened<Stored> rounded_term(Widened<Stored> weight, Stored x) {
  return wide(static_cast<Stored>(weight * wide(x)));
}

/// Sums `term(n)` in the same order on every processor.
template <class Real, class Term>
[[gnu::always_inline]] inline Real sum_of(int64_t count, const Term& term) {
  constexpr int lanes = 64 / sizeof(Real);
  std::array<Real, lanes> sums{};
  int64_t first = 0;
  for (; first + lanes <= count; first += lanes) {
#pragma omp simd
    for (int n = 0; n < lanes; ++n) sums[n] += term(first + n);
  }
#pragma GCC unroll 4
  for (int half = lanes / 2; half > 0; half /= 2) {
#pragma omp simd
    for (int n = 0; n < half; ++n) sums[n] += sums[n + half];
  }
  Real sum = sums[0];
  for (; first < count; ++first) sum += term(first);
  return sum;
}

template <class Stored, class Real = Widened<Stored>>
[[gnu::always_inline]] inline Real dot_of(const Stored* x, const Stored* y, int64_t count) {
  return sum_of<Real>(
      count, [=](int64_t n) __attribute__((always_inline)) { return wide(x[n]) * wide(y[n]); });
}

template <class Stored, class Real>
[[gnu::always_inline]] inline void add_multiple(Real* sums, Real factor, const Stored* x,
                                                int64_t count) {
#pragma omp simd
  for (int64_t n = 0; n < count; ++n) sums[n] += factor * wide(x[n]);
}

/// Stores the sums times a factor, and sets them back to zero.
template <class Stored, class Real>
[[gnu::always_inline]] inline void flush(Stored* to, Real* sums, Real factor, int64_t count) {
#pragma omp simd
  for (int64_t n = 0; n < count; ++n) {
    to[n] = static_cast<Stored>(sums[n] * factor);
    sums[n] = 0;
  }
}

}  // namespace sparsum::cpu
