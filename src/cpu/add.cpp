// The sum of two patterns is a merge. Both matrices' entries and their row ends form one path,
// which is cut evenly, inside rows too. A first pass merges the columns without a branch and notes
// where each entry comes from; the second follows those notes.
#include "cpu/add.hpp"

#include <numeric>
#include <vector>

#include "core/parallel.hpp"
#include "cpu/rows.hpp"

namespace sparsum::cpu {
namespace {

constexpr uint8_t from_a = 1;
constexpr uint8_t from_b = 2;

struct Cut {
  int64_t row;
  int64_t a;
  int64_t b;
};

class Merge {
 public:
  Merge(const Csr& a, const Csr& b)
      : a_(a),
        b_(b),
        cuts_(ceil_div(a.nnz + b.nnz + a.rows, default_grain) + 1),
        first_entries_(cuts_.size()),
        origins_(a.runtime().allocate(a.nnz + b.nnz)),
        row_ends_(a.runtime().allocate<int32_t>(a.rows)) {
    for (int64_t t = 0; t <= tiles(); ++t) cuts_[t] = cut(t * default_grain);
    parallel_for(tiles(),
                 [&](int64_t t) { first_entries_[t + 1] = note_origins(cuts_[t], cuts_[t + 1]); });
    std::inclusive_scan(first_entries_.begin(), first_entries_.end(), first_entries_.begin());
  }

  int64_t nnz() const { return first_entries_.back(); }

  /// Writes the offsets, and calls `fill(cut, first entry, origins)` for each tile.
  void finish(const Csr& result,
              FunctionRef<void(Cut, int64_t, std::span<const uint8_t>)> fill) const {
    const IndexView offsets = result.host_offsets();
    const auto* const row_ends = row_ends_.as<const int32_t>();
    offsets.set(0, 0);
    parallel_for(tiles(), [&](int64_t t) {
      const int64_t first = first_entries_[t];
      const int64_t end_row = cuts_[t + 1].row;
      for (int64_t row = cuts_[t].row; row < end_row; ++row) {
        offsets.set(row + 1, first + row_ends[row]);
      }
      fill(cuts_[t], first,
           {origins(cuts_[t]), static_cast<size_t>(first_entries_[t + 1] - first)});
    });
  }

 private:
  int64_t tiles() const { return std::ssize(cuts_) - 1; }
  uint8_t* origins(const Cut& cut) const { return origins_.as<uint8_t>() + cut.a + cut.b; }

  /// A cut never parts two entries at one position.
  Cut cut(int64_t distance) const {
    const IndexView a = a_.host_offsets();
    const IndexView b = b_.host_offsets();
    const int64_t row =
        partition_point(a_.rows, [&](int64_t r) { return a[r + 1] + b[r + 1] + r < distance; });
    if (row == a_.rows) return {row, a_.nnz, b_.nnz};
    const std::span left(a_.columns.as<const int32_t>() + a[row], a[row + 1] - a[row]);
    const std::span right(b_.columns.as<const int32_t>() + b[row], b[row + 1] - b[row]);
    const int64_t taken = distance - a[row] - b[row] - row;
    const int64_t least = std::max<int64_t>(taken - std::ssize(right), 0);
    const int64_t i =
        least + partition_point(std::min(taken, std::ssize(left)) - least, [&](int64_t k) {
          return left[least + k] <= right[taken - least - k - 1];
        });
    const int64_t j = taken - i;
    const bool twins = i > 0 && j < std::ssize(right) && left[i - 1] == right[j];
    return {row, a[row] + i, b[row] + j + (twins ? 1 : 0)};
  }

  int32_t note_origins(const Cut from, const Cut to) const {
    const IndexView a_offsets = a_.host_offsets();
    const IndexView b_offsets = b_.host_offsets();
    const auto* const left = a_.columns.as<const int32_t>();
    const auto* const right = b_.columns.as<const int32_t>();
    auto* const row_ends = row_ends_.as<int32_t>();
    uint8_t* const notes = origins(from);
    int64_t i = from.a;
    int64_t j = from.b;
    int32_t count = 0;
    for (int64_t row = from.row; row <= to.row; ++row) {
      const int64_t a_end = row < to.row ? a_offsets[row + 1] : to.a;
      const int64_t b_end = row < to.row ? b_offsets[row + 1] : to.b;
      while (i < a_end && j < b_end) {
        const int32_t p = left[i];
        const int32_t q = right[j];
        notes[count++] = static_cast<uint8_t>(int{p <= q} * from_a + int{q <= p} * from_b);
        i += int{p <= q};
        j += int{q <= p};
      }
      const int64_t rest = a_end - i + b_end - j;
      std::fill_n(notes + count, rest, i < a_end ? from_a : from_b);
      count += static_cast<int32_t>(rest);
      i = a_end;
      j = b_end;
      if (row < to.row) row_ends[row] = count;
    }
    return count;
  }

  const Csr a_;
  const Csr b_;
  std::vector<Cut> cuts_;
  std::vector<int64_t> first_entries_;
  Buffer origins_;
  Buffer row_ends_;  ///< Within the tile.
};

template <class Semiring, class T = Semiring::Value>
auto scaled_values(const Addend& addend) {
  return [values = addend.values.as<const T>(), factor = addend.factor.as<T>(),
          scales = addend.scales](int64_t entry) {
    return scales ? Semiring::multiply(factor, values[entry]) : values[entry];
  };
}

}  // namespace

std::pair<Csr, Dense> add(const Addend& a, const Addend& b, const Algebra& algebra) {
  const Merge merge(a.csr, b.csr);
  const Csr csr = Csr::allocate(a.csr.runtime(), a.csr.rows, a.csr.cols, merge.nnz());
  const Dense result = Dense::allocate(csr.runtime(), {csr.nnz}, algebra.dtype);
  dispatch(algebra, [&]<class Semiring>() {
    using T = Semiring::Value;
    merge.finish(csr, [&](Cut cut, int64_t entry, std::span<const uint8_t> origins) {
      const auto* const left = a.csr.columns.as<const int32_t>();
      const auto* const right = b.csr.columns.as<const int32_t>();
      const auto left_value = scaled_values<Semiring>(a);
      const auto right_value = scaled_values<Semiring>(b);
      const int64_t a_last = a.csr.nnz - 1;
      const int64_t b_last = b.csr.nnz - 1;
      int32_t* column = csr.columns.as<int32_t>() + entry;
      T* sum = result.buffer.as<T>() + entry;
      // Each choice is looked up by the origin, since a branch on it cannot be predicted.
      for (const uint8_t origin : origins) {
        const int64_t i = std::min(cut.a, a_last);
        const int64_t j = std::min(cut.b, b_last);
        const std::array columns = {right[j], left[i]};
        const std::array values = {left_value(i), right_value(j),
                                   Semiring::add(left_value(i), right_value(j))};
        *column++ = columns[origin & from_a];
        *sum++ = values[origin - 1];
        cut.a += origin & from_a;
        cut.b += origin / from_b;
      }
    });
  });
  return {csr, result};
}

void add_values(const Dense& to, const Addend& a, const Addend& b) {
  dispatch(Algebra{to.dtype}, [&]<class Semiring>() {
    parallel_ranges(to.size(), default_grain, [&](int64_t begin, int64_t end) {
      const auto left = scaled_values<Semiring>(a);
      const auto right = scaled_values<Semiring>(b);
      auto* const sums = to.buffer.as<typename Semiring::Value>();
      for (int64_t i = begin; i < end; ++i) sums[i] = Semiring::add(left(i), right(i));
    });
  });
}

}  // namespace sparsum::cpu
