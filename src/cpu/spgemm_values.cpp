// Gustavson's method (1978): a row's products are added up in ascending k, each at a place that
// stands for its column. That place is its slot, its column within a window, or its column's place
// in a hash table. A row that fits none of them is halved by columns until it does.
#include "cpu/spgemm_values.hpp"

#include <array>

#include "cpu/scaling.hpp"
#include "cpu/values.hpp"

namespace sparsum::cpu {
namespace {

/// Any values, at the price of a test or two for each.
template <class T>
class AnyValues {
 public:
  explicit AnyValues(const Values& values) : reader_(values), stored_(values.data) {}
  T operator[](int64_t entry) const { return stored_ ? reader_[entry] : Ones<T>()[entry]; }

 private:
  ValueReader<T> reader_;
  bool stored_;
};

/// `BValues` is a pointer or `AnyValues`.
template <class Semiring, class BValues, class T = Semiring::Value>
class RowSums {
 public:
  RowSums(const FactorRows& factors, const FactorValues& values, BValues b, Scratch& scratch,
          const Csr& pattern, const Buffer& result)
      : factors_(factors),
        a_(values.a),
        b_(b),
        scaler_(values.scaling),
        scratch_(scratch),
        offsets_(pattern.host_offsets()),
        columns_(pattern.columns.as<const int32_t>()),
        result_(result.as<T>()) {}

  void run(const ProductTask& task, const uint8_t* script) {
    const uint8_t* slots = nullptr;
    Range out{0, task.entries.begin};
    for (int64_t row = task.rows.begin; row < task.rows.end; ++row) {
      out = {out.end, row + 1 < task.rows.end ? offsets_[row + 1] : task.entries.end};
      const Range entries = factors_.a_row(row);
      const Cue cue = script ? Cue{*script++} : Cue::no_slots;
      if (cue != Cue::no_slots) {
        if (cue == Cue::new_slots) slots = script;
        const uint8_t* const end = by_slots(entries, slots, cue == Cue::new_slots, out);
        if (cue == Cue::new_slots) script = end;
      } else if (entries.size() == 1) {
        by_copy(entries.begin, task.columns, out);
      } else if (out.size() > 0) {
        by_columns(entries, task.columns, out);
      }
    }
  }

 private:
  static constexpr bool plain = std::is_pointer_v<BValues>;

  static T step(T sum, T a, T b) { return Semiring::add(sum, Semiring::multiply(a, b)); }

  /// Writes `sum(0)`, `sum(1)` ... to the entries `out`.
  template <class Sum>
  void store(Range out, const Sum sum) const {
    T* const result = result_ + out.begin;
    if (const Scaler<Semiring> scaler = scaler_; !scaler.changes_nothing()) {
      for (int64_t i = 0; i < out.size(); ++i) scaler.store(result[i], sum(i));
    } else {
      for (int64_t i = 0; i < out.size(); ++i) result[i] = sum(i);
    }
  }

  T* clean_sums(int64_t count) const {
    T* const sums = static_cast<T*>(scratch_.sums);
    for (; scratch_.sums_cleaned < count; ++scratch_.sums_cleaned) {
      sums[scratch_.sums_cleaned] = Semiring::identity();
    }
    return sums;
  }

  void by_copy(int64_t p, Range columns, Range out) const {
    store(out, [a = a_[p], b = b_, first = factors_.b_row(p, columns).begin](int64_t i) {
      return step(Semiring::identity(), a, b[first + i]);
    });
  }

  /// Returns the end of the slots.
  const uint8_t* by_slots(Range entries, const uint8_t* slots, bool fetches, Range out) const {
    const FactorRows factors = factors_;
    const BValues b = b_;
    T* const sums = clean_sums(short_row);
    for (int64_t p = entries.begin; p < entries.end; ++p) {
      if constexpr (plain) {
        if (fetches) factors.fetch_for(p, b);
      }
      const Range row = factors.b_row(p);
      const T a = a_[p];
      for (int64_t q = row.begin; q < row.end; ++q, ++slots) {
        sums[*slots] = step(sums[*slots], a, b[q]);
      }
    }
    store(out, [=](int64_t i) { return std::exchange(sums[i], Semiring::identity()); });
    return slots;
  }

  void by_columns(Range entries, Range columns, Range out) const {
    const int64_t first = columns_[out.begin];
    const int64_t end = columns_[out.end - 1] + 1;
    const ScratchShape& shape = scratch_.shape;
    if (shape.suits_window(end - first, std::max(out.size(), short_row))) {
      accumulate<plain>(entries, columns, out, clean_sums(end - first),
                        [=](int64_t column) { return column - first; });
    } else if (out.size() <= shape.table_columns()) {
      const ColumnTable table(scratch_.keys, shape.table, out.size());
      for (int64_t entry = out.begin; entry < out.end; ++entry) table.insert(columns_[entry]);
      accumulate<false>(entries, columns, out, clean_sums(table.size()),
                        [=](int32_t column) { return table.find(column); });
    } else {
      const int64_t middle = out.begin + out.size() / 2;
      by_columns(entries, {first, columns_[middle]}, {out.begin, middle});
      by_columns(entries, {columns_[middle], end}, {middle, out.end});
    }
  }

  template <bool JoinsTwins, class Place>
  void accumulate(Range entries, Range columns, Range out, T* sums, const Place place) const {
    const FactorRows factors = factors_;
    for (int64_t p = entries.begin; p < entries.end;) {
      const Range row = factors.b_row(p, columns);
      const auto has_twin = [&](int64_t n) {
        return JoinsTwins && p + n < entries.end && factors.meets_twin(p + n);
      };
      if (!has_twin(1)) {
        p += add_rows<1>(p, row, sums, place);
      } else if (!has_twin(2)) {
        p += add_rows<JoinsTwins ? 2 : 1>(p, row, sums, place);
      } else {
        p += add_rows<JoinsTwins ? 3 : 1>(p, row, sums, place);
      }
    }
    store(out, [=, column = columns_ + out.begin](int64_t i) {
      return std::exchange(sums[place(column[i])], Semiring::identity());
    });
  }

  /// Adds the products of `Count` entries of A whose rows of B are twins, so that each sum is
  /// loaded and stored once for all of them.
  template <int Count, class Place>
  int add_rows(int64_t p, Range row, T* sums, const Place place) const {
    const int32_t* const columns = factors_.b_columns;
    const BValues b = b_;
    const int64_t length = factors_.b_row(p).size();
    std::array<T, Count> a;
    for (int i = 0; i < Count; ++i) a[i] = a_[p + i];
#pragma GCC unroll 4
    for (int64_t q = row.begin; q < row.end; ++q) {
      T& target = sums[place(columns[q])];
      T sum = target;
      for (int i = 0; i < Count; ++i) sum = step(sum, a[i], b[q + i * length]);
      target = sum;
    }
    return Count;
  }

  const FactorRows factors_;
  const AnyValues<T> a_;
  const BValues b_;
  const Scaler<Semiring> scaler_;
  Scratch& scratch_;
  const IndexView offsets_;
  const int32_t* const columns_;
  T* const result_;
};

}  // namespace

void sum_task(const FactorRows& factors, const FactorValues& values, Scratch& scratch,
              const ProductTask& task, const uint8_t* script, const Csr& pattern,
              const Buffer& result) {
  dispatch(values.algebra, [&]<class Semiring>() {
    using T = Semiring::Value;
    const auto run = [&]<class BValues>(BValues b) {
      RowSums<Semiring, BValues>(factors, values, b, scratch, pattern, result).run(task, script);
    };
    if (values.b.data && !values.b.order && !values.b.conjugate) {
      run(values.b.data.as<const T>());
    } else {
      run(AnyValues<T>(values.b));
    }
  });
}

}  // namespace sparsum::cpu
