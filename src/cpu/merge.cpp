// The union or the intersection of two patterns is a merge. Both matrices' entries and their row
// ends form one path, which is cut evenly, inside rows too. A first pass merges the columns without
// a branch and notes where each entry comes from; the second follows those notes. The operator is
// interpreted, on batches of the entries that have a twin.
#include "cpu/merge.hpp"

#include <numeric>
#include <vector>

#include "algebra/arithmetic.hpp"
#include "algebra/interpreter.hpp"
#include "core/parallel.hpp"
#include "cpu/rows.hpp"

namespace sparsum::cpu {
namespace {

constexpr int64_t batch = Interpreter::batch;
constexpr int64_t tile_steps = 65534;

/// A union notes these for each entry.
constexpr uint8_t from_a = 1;
constexpr uint8_t from_b = 2;

/// An intersection notes where each entry is on both sides, counted from its tile's start.
using Twins = std::array<uint16_t, 2>;

struct Cut {
  int64_t row;
  int64_t a;
  int64_t b;
};

class Notes {
 public:
  Notes(const Csr& a, const Csr& b, bool is_union)
      : a_(a),
        b_(b),
        cuts_(ceil_div(a.nnz + b.nnz + a.rows, tile_steps) + 1),
        first_entries_(cuts_.size()),
        notes_(a.runtime().allocate(is_union ? a.nnz + b.nnz : 2 * (a.nnz + b.nnz))),
        row_ends_(a.runtime().allocate<int32_t>(a.rows)) {
    for (int64_t t = 0; t <= tiles(); ++t) cuts_[t] = cut(t * tile_steps);
    parallel_for(tiles(), [&](int64_t t) {
      first_entries_[t + 1] =
          is_union ? note<true>(cuts_[t], cuts_[t + 1]) : note<false>(cuts_[t], cuts_[t + 1]);
    });
    std::inclusive_scan(first_entries_.begin(), first_entries_.end(), first_entries_.begin());
  }

  int64_t nnz() const { return first_entries_.back(); }
  uint8_t* origins(const Cut& cut) const { return notes_.as<uint8_t>() + cut.a + cut.b; }
  Twins* twins(const Cut& cut) const { return notes_.as<Twins>() + (cut.a + cut.b) / 2; }

  /// Writes the offsets, and calls `fill(cut, first entry, entries)` for each tile.
  void finish(const Csr& result, FunctionRef<void(Cut, int64_t, size_t)> fill) const {
    const IndexView offsets = result.host_offsets();
    const auto* const row_ends = row_ends_.as<const int32_t>();
    offsets.set(0, 0);
    parallel_for(tiles(), [&](int64_t t) {
      const int64_t first = first_entries_[t];
      const int64_t end_row = cuts_[t + 1].row;
      for (int64_t row = cuts_[t].row; row < end_row; ++row) {
        offsets.set(row + 1, first + row_ends[row]);
      }
      fill(cuts_[t], first, first_entries_[t + 1] - first);
    });
  }

 private:
  int64_t tiles() const { return std::ssize(cuts_) - 1; }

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

  template <bool IsUnion>
  int32_t note(const Cut from, const Cut to) const {
    const IndexView a_offsets = a_.host_offsets();
    const IndexView b_offsets = b_.host_offsets();
    const auto* const left = a_.columns.as<const int32_t>();
    const auto* const right = b_.columns.as<const int32_t>();
    auto* const row_ends = row_ends_.as<int32_t>();
    uint8_t* const notes = origins(from);
    Twins* const pairs = twins(from);
    int64_t i = from.a;
    int64_t j = from.b;
    int32_t count = 0;
    for (int64_t row = from.row; row <= to.row; ++row) {
      const int64_t a_end = row < to.row ? a_offsets[row + 1] : to.a;
      const int64_t b_end = row < to.row ? b_offsets[row + 1] : to.b;
      while (i < a_end && j < b_end) {
        const int32_t p = left[i];
        const int32_t q = right[j];
        if constexpr (IsUnion) {
          notes[count++] = static_cast<uint8_t>(int{p <= q} * from_a + int{q <= p} * from_b);
        } else {
          pairs[count] = {static_cast<uint16_t>(i - from.a), static_cast<uint16_t>(j - from.b)};
          count += int{p == q};
        }
        i += int{p <= q};
        j += int{q <= p};
      }
      const int64_t rest = IsUnion ? a_end - i + b_end - j : 0;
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
  Buffer notes_;
  Buffer row_ends_;  ///< Within the tile.
};

template <class T>
auto scaled_values(const MergeSide& side) {
  return [values = side.values.as<const T>(), factor = side.factor.as<T>(), scales = side.scales](
             int64_t entry) { return scales ? times(factor, values[entry]) : values[entry]; };
}

template <class T>
void write_union(const Merge& merge, Cut cut, std::span<const uint8_t> origins, int32_t* columns,
                 T* values) {
  const auto* const left = merge.a.csr.columns.as<const int32_t>();
  const auto* const right = merge.b.csr.columns.as<const int32_t>();
  const auto left_value = scaled_values<T>(merge.a);
  const auto right_value = scaled_values<T>(merge.b);
  const int64_t a_last = merge.a.csr.nnz - 1;
  const int64_t b_last = merge.b.csr.nnz - 1;
  Interpreter op(merge.op, std::min(batch, std::ssize(origins)));
  std::array<T, batch> xs;
  std::array<T, batch> ys;
  std::array<int32_t, batch> places;
  for (int64_t begin = 0; begin < std::ssize(origins); begin += batch) {
    int64_t twins = 0;
    // Each choice is looked up by the origin, since a branch on it cannot be predicted.
    for (int64_t n = begin; n < std::min(begin + batch, std::ssize(origins)); ++n) {
      const uint8_t origin = origins[n];
      const int64_t i = std::min(cut.a, a_last);
      const int64_t j = std::min(cut.b, b_last);
      const int in_a = origin & from_a;
      const int in_b = origin / from_b;
      xs[twins] = left_value(i);
      ys[twins] = right_value(j);
      places[twins] = static_cast<int32_t>(n);
      columns[n] = *std::array{right + j, left + i}[in_a];
      values[n] = std::array{ys.data(), xs.data()}[in_a][twins];
      cut.a += in_a;
      cut.b += in_b;
      twins += in_a & in_b;
    }
    const T* const results = static_cast<const T*>(op.run_on(xs.data(), ys.data(), twins));
    for (int64_t n = 0; n < twins; ++n) values[places[n]] = results[n];
  }
}

template <class T>
void write_intersection(const Merge& merge, Cut cut, std::span<const Twins> twins, int32_t* columns,
                        T* values) {
  const auto* const left = merge.a.csr.columns.as<const int32_t>() + cut.a;
  const T* const left_values = merge.a.values.as<const T>() + cut.a;
  const T* const right_values = merge.b.values.as<const T>() + cut.b;
  Interpreter op(merge.op, std::min(batch, std::ssize(twins)));
  std::array<T, batch> xs;
  std::array<T, batch> ys;
  for (int64_t begin = 0; begin < std::ssize(twins); begin += batch) {
    const int64_t count = std::min(batch, std::ssize(twins) - begin);
    for (int64_t n = 0; n < count; ++n) {
      const auto [i, j] = twins[begin + n];
      columns[begin + n] = left[i];
      xs[n] = left_values[i];
      ys[n] = right_values[j];
    }
    op.run_on(xs.data(), ys.data(), count, values + begin);
  }
}

}  // namespace

std::pair<Csr, Dense> merge(const Merge& merge) {
  const Csr& a = merge.a.csr;
  const Notes notes(a, merge.b.csr, merge.is_union);
  const Csr csr = Csr::allocate(a.runtime(), a.rows, a.cols, notes.nnz());
  const Dense result = Dense::allocate(csr.runtime(), {csr.nnz}, merge.op.dtype());
  notes.finish(csr, [&](Cut cut, int64_t first, size_t count) {
    dispatch(result.dtype, [&]<class T>() {
      int32_t* const columns = csr.columns.as<int32_t>() + first;
      T* const values = result.buffer.as<T>() + first;
      merge.is_union ? write_union(merge, cut, {notes.origins(cut), count}, columns, values)
                     : write_intersection(merge, cut, {notes.twins(cut), count}, columns, values);
    });
  });
  return {csr, result};
}

}  // namespace sparsum::cpu
