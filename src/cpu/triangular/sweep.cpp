// Substitution and ILU(0) on the CPU. For substitution, the triangle is copied in the order in
// which the sweep reads it. Each row lists its farthest column first, because the nearest element
// of x is the last to be ready.
#include "cpu/triangular/sweep.hpp"

#include <atomic>
#include <numeric>

#include "algebra/arithmetic.hpp"
#include "core/parallel.hpp"
#include "cpu/triangular/stages.hpp"

namespace sparsum::cpu {
namespace {

constexpr int64_t runs_per_task = 256;

/// The arrays of a substitution. At most one of `divisors` and `scales` is set. If `scales` is, the
/// values have been multiplied by them already.
template <class T>
struct Rows {
  void solve(const Run& run, const T* b, T* x) const {
    const int32_t* column = columns + run.earlier_entries;
    const T* value = values + run.earlier_entries;
    int64_t row = triangle.row_at(run.first_step);
    const int64_t stride = triangle.is_lower ? 1 : -1;
    T last{};  // Taking the last row's result from memory would delay this row.
    for (int32_t n = 0; n < run.steps; ++n, row += stride) {
      T sum = scales != nullptr ? times(b[row], scales[row]) : b[row];
      const int32_t* const end = column + lengths[row];
      const bool reads_last = n > 0 && end > column && end[-1] == row - stride;
      while (column < end - int{reads_last}) sum -= times(*value++, x[*column++]);
      if (reads_last) sum -= times(*value++, last);
      column = end;
      x[row] = last = divisors != nullptr ? quotient(sum, divisors[row]) : sum;
    }
  }

  void solve(const Run& run, const T* b, T* x, int64_t width) const {
    int64_t p = run.earlier_entries;
    for (int32_t n = 0; n < run.steps; ++n) {
      const int64_t row = triangle.row_at(run.first_step + n);
      T* const sums = x + row * width;
      for (int64_t c = 0; c < width; ++c) {
        sums[c] = scales != nullptr ? times(b[row * width + c], scales[row]) : b[row * width + c];
      }
      for (const int64_t end = p + lengths[row]; p < end; ++p) {
        const T value = values[p];
        const T* const known = x + columns[p] * width;
#pragma omp simd
        for (int64_t c = 0; c < width; ++c) sums[c] -= times(value, known[c]);
      }
      if (divisors == nullptr) continue;
      for (int64_t c = 0; c < width; ++c) sums[c] = quotient(sums[c], divisors[row]);
    }
  }

  const Triangle& triangle;
  const int32_t* lengths;
  const int32_t* columns;
  const T* values;
  const T* divisors;
  const T* scales;
};

/// Turns a row of A into its rows of L and U, in place, except for the choice of the pivot.
template <class T>
void eliminate(const Triangle& lower, int64_t row, T* factors) {
  const IndexView offsets = lower.csr.host_offsets();
  const auto* const columns = lower.csr.columns.as<const int32_t>();
  const auto* const pivots = lower.ends.buffer.as<const int64_t>();
  const int64_t end = offsets[row + 1];
  for (int64_t p = offsets[row]; p < pivots[row]; ++p) {
    const int64_t pivot = pivots[columns[p]];
    const int64_t pivot_end = offsets[columns[p] + 1];
    const T multiplier = factors[p] = quotient(factors[p], factors[pivot]);
    // A merge would walk the whole of a long row each time that a short row meets it.
    const bool searches_own = end - p > 8 * (pivot_end - pivot);
    const bool searches_other = pivot_end - pivot > 8 * (end - p);
    const auto advance = [&](int64_t from, int64_t to, int32_t column, bool searches) {
      return searches ? std::lower_bound(columns + from, columns + to, column) - columns : from + 1;
    };
    for (int64_t q = pivot + 1, own = p + 1; q < pivot_end && own < end;) {
      if (columns[own] < columns[q]) {
        own = advance(own, end, columns[q], searches_own);
      } else if (columns[q] < columns[own]) {
        q = advance(q, pivot_end, columns[own], searches_other);
      } else {
        factors[own++] -= times(multiplier, factors[q++]);
      }
    }
  }
}

class HostSweep final : public Sweep {
 public:
  explicit HostSweep(Triangle given) : Sweep(std::move(given)) {
    auto* const lengths = lengths_.as<int32_t>();
    parallel_ranges(triangle.csr.rows, default_grain, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        lengths[row] = static_cast<int32_t>(ends()[row] - begins()[row]);
      }
    });
    copy_in_sweep_order(columns_.as<int32_t>(), triangle.csr.columns.as<const int32_t>(),
                        [](auto...) {});
  }

  Substitution substitution(const Dense& values, const Diagonal& diagonal,
                            Buffer& room) const override {
    return dispatch_floating(values.dtype, [&]<class T>() -> Substitution {
      const Rows<T> rows = copy_values<T>(values, diagonal, room);
      return [this, owner = shared_from_this(), room, rows](const Dense& b, const Dense& x) {
        const int64_t width = b.shape[1];
        stages_.sweep([&](std::span<const Run> runs) {
          for (const Run& run : runs) {
            width == 1 ? rows.solve(run, b.buffer.as<T>(), x.buffer.as<T>())
                       : rows.solve(run, b.buffer.as<T>(), x.buffer.as<T>(), width);
          }
        });
      };
    });
  }

  Dense factor(const Dense& values, const Dense& factors) const override {
    std::atomic<int64_t> replaced = 0;
    dispatch_floating(values.dtype, [&]<class T>() {
      const IndexView offsets = triangle.csr.host_offsets();
      const T* const from = values.buffer.as<const T>();
      T* const to = factors.buffer.as<T>();
      constexpr auto rounding = std::numeric_limits<decltype(std::abs(T()))>::epsilon();
      stages_.sweep([&](std::span<const Run> runs) {
        for (const auto& [first, count, entries] : runs) {
          std::copy(from + offsets[first], from + offsets[first + count], to + offsets[first]);
          for (int64_t row = first; row < first + count; ++row) {
            eliminate(triangle, row, to);
            if (!(std::abs(to[ends()[row]]) <= rounding * std::abs(from[ends()[row]]))) continue;
            const auto size =
                std::accumulate(from + offsets[row], from + offsets[row + 1], 0 * rounding,
                                [](auto sum, T value) { return sum + std::abs(value); });
            to[ends()[row]] = size > 0 ? size : 1;
            ++replaced;
          }
        }
      });
    });
    const Dense count = Dense::allocate(values.runtime(), {1}, DType::int64);
    *count.buffer.as<int64_t>() = replaced;
    return count;
  }

 private:
  const int64_t* begins() const { return triangle.begins.buffer.as<const int64_t>(); }
  const int64_t* ends() const { return triangle.ends.buffer.as<const int64_t>(); }

  template <class T>
  Rows<T> copy_values(const Dense& values, const Diagonal& diagonal, Buffer& room) const {
    const int64_t divisors = diagonal.elements ? triangle.csr.rows : 0;
    if (!room) room = values.runtime().allocate<T>(stages_.entries() + divisors);
    T* const kept = diagonal.elements ? room.as<T>() + stages_.entries() : nullptr;
    if (kept != nullptr) std::copy_n(diagonal.elements->buffer.as<const T>(), divisors, kept);
    T* const scales = diagonal.may_divide_first ? kept : nullptr;
    const auto divide = [=](int64_t row, std::span<T> entries) {
      if (scales == nullptr) return;
      scales[row] = quotient(T(1), scales[row]);
      for (T& entry : entries) entry = times(entry, scales[row]);
    };
    copy_in_sweep_order(room.as<T>(), values.buffer.as<const T>(), divide);
    return {triangle,
            lengths_.as<int32_t>(),
            columns_.as<int32_t>(),
            room.as<T>(),
            scales != nullptr ? nullptr : kept,
            scales};
  }

  /// Copies the triangle's part of an array that has one item for each entry of the pattern.
  /// `finish` gets each row with its copied items.
  template <class T, class Finish>
  void copy_in_sweep_order(T* copy, const T* items, const Finish& finish) const {
    const std::span<const Run> runs = stages_.runs();
    parallel_ranges(std::ssize(runs), runs_per_task, [&](int64_t begin, int64_t end) {
      for (const Run& run : runs.subspan(begin, end - begin)) {
        T* to = copy + run.earlier_entries;
        for (int32_t n = 0; n < run.steps; ++n) {
          const int64_t row = triangle.row_at(run.first_step + n);
          const int64_t first = triangle.is_lower ? begins()[row] : ends()[row] - 1;
          const int64_t stride = triangle.is_lower ? 1 : -1;
          const std::span<T> entries(to, ends()[row] - begins()[row]);
          for (int64_t k = 0; k < std::ssize(entries); ++k) *to++ = items[first + k * stride];
          finish(row, entries);
        }
      }
    });
  }

  Stages stages_{triangle};
  Buffer lengths_ = triangle.csr.runtime().allocate<int32_t>(triangle.csr.rows);
  Buffer columns_ = triangle.csr.runtime().allocate<int32_t>(stages_.entries());
};

}  // namespace

std::shared_ptr<const Sweep> sweep_of(Triangle triangle) {
  return std::make_shared<HostSweep>(std::move(triangle));
}

Sweeps sweeps_of(Triangle lower, Triangle upper) {
  return {sweep_of(std::move(lower)), sweep_of(std::move(upper))};
}

}  // namespace sparsum::cpu
