// Gustavson's method with a sum for every column. The pattern comes first. The pass that counts the
// rows' entries also keeps their sorted columns, in room that a sample suggests. Only the ranges of
// rows that outgrow their room are found a second time. The room is released before the values are
// allocated, so the two never add up. The values then need nothing but additions.
#include "cpu/spgemm/spgemm_dense.hpp"

#include <bitset>
#include <functional>
#include <mutex>

#include "algebra/compiled.hpp"
#include "core/interrupt.hpp"
#include "core/parallel.hpp"
#include "cpu/primitives/locality.hpp"
#include "cpu/primitives/scaling.hpp"
#include "cpu/spgemm/spgemm_stamps.hpp"
#include "cpu/spgemm/spgemm_sums.hpp"
#include "cpu/structure/row_builder.hpp"

namespace sparsum::cpu {
namespace {

struct ProductEstimate {
  int64_t products;
  int64_t row_room;  ///< Few ranges of rows have more entries than this for each row.
};

/// Estimates a product from a sample of rows, if the sample suits this method.
std::optional<ProductEstimate> estimate_if_suited(const SpgemmOperands& product) {
  const OperandRows operands(product);
  const int64_t rows = product.a.rows;
  constexpr int64_t most_entries = 64;
  constexpr int64_t most_products = 4096;
  // A small product has fewer samples, so that they cost little beside it.
  const int64_t samples = std::min<int64_t>(rows / 16, 32);
  if (samples == 0) return std::nullopt;
  int64_t products = 0;
  int64_t entries = 0;
  int64_t kin = 0;
  int64_t b_rows = 0;
  for (uint64_t n = 0; std::cmp_less(n, samples); ++n) {
    // Steps of the golden ratio do not line up with any period in the input.
    const auto row = static_cast<int64_t>(1 + ((n + 1) * 0x9e3779b97f4a7c15U >> 32U) % (rows - 1));
    const Range own = operands.a_row(row);
    if (own.size() > most_products || operands.products(own) > most_products) return std::nullopt;
    const Kinship of_a = OperandRows::kinship(operands.a_offsets, operands.a_columns, row);
    bool follows = of_a == Kinship::shifted;
    std::bitset<1024> hashes;  // Few of a short row's columns share a hash.
    for (int64_t p = own.begin; p < own.end; ++p) {
      const Range b = operands.b_row(p);
      products += b.size();
      for (int64_t q = b.begin; q < b.end; ++q)
        hashes.set(operands.b_columns[q] * 0x9e3779b9U >> 22U);
      follows = follows && OperandRows::kinship(operands.b_offsets, operands.b_columns,
                                                operands.a_columns[p]) == Kinship::shifted;
    }
    kin += int{follows || of_a == Kinship::duplicate};
    b_rows += own.size();
    entries += static_cast<int64_t>(hashes.count());
    if (entries > samples * most_entries) return std::nullopt;
  }
  // The general method finds the pattern of rows that are kin only once, which gains the more, the
  // longer the rows of B are.
  const int64_t most_kin = products > 12 * b_rows ? samples / 4 : 3 * samples / 4;
  if (kin > most_kin) return std::nullopt;
  // Without repeats, this method gains only on tiny rows, and only if its sums stay in the cache.
  const bool is_tiny = products <= 16 * samples && !jumps(product.b, sizeof(double));
  if (4 * products < 5 * entries && !is_tiny) return std::nullopt;
  return ProductEstimate{products * rows / samples, ceil_div(5 * entries, 4 * samples)};
}

/// Lends a `State` to each running task, and makes one only if all others are in use.
template <class State>
class TaskStates {
 public:
  explicit TaskStates(std::function<State()> make) : make_(std::move(make)) {}

  void lend(FunctionRef<void(State&)> use) {
    State state = take();
    use(state);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(state));
  }

 private:
  State take() {
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      State state = std::move(idle_.back());
      idle_.pop_back();
      return state;
    }
    return make_();
  }

  std::function<State()> make_;
  std::mutex mutex_;
  std::vector<State> idle_;
};

void report_row(const char* stage, int64_t row, const Csr& a) {
  Interrupts::poll({stage, static_cast<double>(row) / static_cast<double>(a.rows)});
}

/// Keeps at most `spare_bytes` of columns between its two passes.
Csr dense_pattern(const SpgemmOperands& operands, DType dtype, ProductEstimate estimate,
                  bool is_single, int64_t spare_bytes) {
  Runtime& runtime = operands.a.runtime();
  const int64_t kept_rows = std::min(operands.a.rows, spare_bytes / 4 / estimate.row_room);
  const Buffer kept = runtime.allocate<int32_t>(kept_rows * estimate.row_room);
  const auto room_of = [&](RowRange range) {
    if (range.end > kept_rows) return std::span<int32_t>();
    return std::span(kept.as<int32_t>() + range.begin * estimate.row_room,
                     (range.end - range.begin) * estimate.row_room);
  };
  TaskStates<StampedRows> finders([&] { return StampedRows(operands, is_single); });
  const auto find = [&](RowRange range, int32_t* lengths, std::span<int32_t> out) {
    report_row(lengths != nullptr ? "counting" : "placing", range.begin, operands.a);
    finders.lend([&](StampedRows& own) { own.find({range.begin, range.end}, lengths, out); });
  };

  const RowBuilder builder(
      runtime, operands.a.rows, estimate.products,
      [&](RowRange range, int32_t* lengths) { find(range, lengths, room_of(range)); });
  Csr pattern;
  allocate_for_product(operands, builder.nnz(), dtype, 4 * kept_rows * estimate.row_room, [&] {
    pattern = Csr::allocate(runtime, operands.a.rows, operands.b.cols, builder.nnz());
  });
  builder.fill({pattern}, [&](const Compressed&, RowRange range) {
    const std::span out(pattern.columns.as<int32_t>() + range.first_entry,
                        range.end_entry - range.first_entry);
    const std::span room = room_of(range);
    if (out.size() > room.size()) return find(range, nullptr, out);
    std::copy_n(room.begin(), out.size(), out.begin());
  });
  return pattern;
}

/// How the values' pass reads its operands.
enum class Reading {
  single,     ///< A's values are plain, and each row of B has one entry, so B needs no offsets.
  in_order,   ///< A's values are plain.
  scattered,  ///< A may be a transposed view. Its values and the rows of B may need prefetching.
};

template <class Semiring, class T = Semiring::Value>
struct DenseSums {
  /// The sums are clean before and after.
  template <Reading How>
  FOR_EACH_PROCESSOR static void add_up(const DenseSums self, Range rows, T* sums) {
    constexpr int64_t lookahead = 32;
    const OperandRows& operands = self.operands;
    operands.a_offsets.assume_narrow();
    operands.b_offsets.assume_narrow();
    int64_t p = operands.a_offsets[rows.begin];
    int64_t entry = self.offsets[rows.begin];
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      fetch_ahead(operands.a_columns + p);
      if (How != Reading::scattered) fetch_ahead(self.a.plain() + p);
      for (const int64_t end = operands.a_offsets[row + 1]; p < end; ++p) {
        if (How == Reading::scattered && self.fetches) {
          self.a.fetch(std::min(p + lookahead, operands.a_nnz - 1));
          operands.fetch_later(p, operands.b_columns, self.b);
        }
        const int64_t k = operands.a_columns[p];
        const Range b = How == Reading::single ? Range{k, k + 1} : operands.b_row(p);
        const T factor = How == Reading::scattered ? self.a[p] : self.a.plain()[p];
        for (int64_t q = b.begin; q < b.end; ++q) {
          T& sum = sums[operands.b_columns[q]];
          sum = add_product<Semiring>(sum, factor, self.b[q]);
        }
      }
      fetch_ahead(self.result + entry);
      for (const int64_t end = self.offsets[row + 1]; entry < end; ++entry) {
        self.result[entry] =
            self.scaler.scaled(std::exchange(sums[self.columns[entry]], Semiring::identity()));
      }
    }
  }

  OperandRows operands;
  AnyValues<T> a;
  const T* b;
  Scaler<Semiring> scaler;
  IndexView offsets;
  const int32_t* columns;
  T* result;
  bool fetches;  ///< Whether `Reading::scattered` prefetches.
};

template <class Semiring, class T = Semiring::Value>
Buffer dense_values(const SpgemmOperands& operands, const OperandValues& values, const Csr& pattern,
                    int64_t products, bool is_single) {
  using Sums = DenseSums<Semiring>;
  Buffer result;
  allocate_for_product(operands, pattern.nnz, values.algebra.dtype,
                       pattern.offset_array().bytes() + pattern.column_array().bytes(),
                       [&] { result = pattern.runtime().allocate<T>(pattern.nnz); });
  const Sums job{OperandRows(operands),
                 AnyValues<T>(values.a),
                 values.b.data.as<const T>(),
                 Scaler<Semiring>(values.scaling),
                 pattern.host_offsets(),
                 pattern.columns.as<const int32_t>(),
                 result.as<T>(),
                 !stays_cached(operands.a.nnz + operands.b.nnz)};
  auto add_up =
      is_single ? Sums::template add_up<Reading::single> : Sums::template add_up<Reading::in_order>;
  if (!job.a.plain()) add_up = Sums::template add_up<Reading::scattered>;
  TaskStates<Buffer> all_sums([&] {
    Buffer sums = pattern.runtime().allocate<T>(pattern.cols);
    std::fill_n(sums.as<T>(), pattern.cols, Semiring::identity());
    return sums;
  });
  const int64_t grain = balanced_grain(pattern.rows, products);
  parallel_ranges(pattern.rows, grain, [&](int64_t begin, int64_t end) {
    report_row("multiplying", begin, pattern);
    all_sums.lend([&](const Buffer& sums) { add_up(job, {begin, end}, sums.as<T>()); });
  });
  return result;
}

}  // namespace

std::optional<std::pair<Csr, Buffer>> spgemm_dense(const SpgemmOperands& operands,
                                                   const OperandValues& values) {
  std::optional<std::pair<Csr, Buffer>> result;
  if (!values.b.data || values.b.order || values.b.conjugate) return result;
  if (operands.a.offset_type != DType::int32) return result;
  with_compiled(values.algebra, [&]<class Semiring, class T = Semiring::Value>() {
    if constexpr (std::floating_point<T> && std::same_as<Semiring, PlusTimes<T>>) {
      const Csr& b = operands.b;
      // The sums are no larger than the stamps. A quarter of the limit is left for the pool's
      // rounding.
      const int64_t spare_bytes = operands.limit.bytes / 4 * 3 - 4 * operands.a.rows -
                                  thread_count() * StampedRows::bytes_for(b.cols);
      if (spare_bytes < 0) return;
      const auto estimate = estimate_if_suited(operands);
      if (!estimate || estimate->products < std::max(thread_count() * b.cols, b.rows)) return;
      // A sample misses the few long rows of a skewed matrix, which take much of the time.
      const int64_t longest = longest_row(b);
      if (longest > StampedRows::longest_b_row) return;
      const bool is_single = longest == 1 && b.nnz == b.rows;
      const Csr pattern =
          dense_pattern(operands, values.algebra.dtype, *estimate, is_single, spare_bytes);
      result.emplace(pattern, dense_values<Semiring>(operands, values, pattern, estimate->products,
                                                     is_single));
    }
  });
  return result;
}

}  // namespace sparsum::cpu
