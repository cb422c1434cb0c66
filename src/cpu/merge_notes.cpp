#include "cpu/merge_notes.hpp"

#include <cstring>
#include <numeric>

#include "core/parallel.hpp"
#include "cpu/rows.hpp"

namespace sparsum::cpu {
namespace {

/// With the twin that may follow, a tile's entries are counted in 16 bits.
constexpr int64_t tile_steps = 65534;

}  // namespace

MergeNotes::MergeNotes(const Csr& a, const Csr& b, bool is_union)
    : a_(a),
      b_(b),

      cuts_(ceil_div(a.nnz + b.nnz + a.rows, tile_steps) + 1),
      first_entries_(cuts_.size()),
      notes_(a.runtime().allocate((is_union ? 1 : 2) * (a.nnz + b.nnz))),
      row_ends_(a.runtime().allocate<uint16_t>(a.rows)) {
  for (int64_t t = 0; t <= tiles(); ++t) cuts_[t] = cut(t * tile_steps);
  parallel_for(tiles(), [&](int64_t t) {
    first_entries_[t + 1] =
        is_union ? note<true>(cuts_[t], cuts_[t + 1]) : note<false>(cuts_[t], cuts_[t + 1]);
  });
  std::inclusive_scan(first_entries_.begin(), first_entries_.end(), first_entries_.begin());
}

void MergeNotes::finish(const Csr& result, FunctionRef<void(const Tile&)> fill) const {
  const IndexView offsets = result.host_offsets();
  const auto* const row_ends = row_ends_.as<const uint16_t>();
  offsets.set(0, 0);
  parallel_for(tiles(), [&](int64_t t) {
    const int64_t first = first_entries_[t];
    for (int64_t row = cuts_[t].row, stop = cuts_[t + 1].row; row < stop; ++row) {
      offsets.set(row + 1, first + row_ends[row]);
    }
    fill({cuts_[t], first, first_entries_[t + 1] - first});
  });
}

/// A cut never parts two entries at one position.
MergeNotes::Cut MergeNotes::cut(int64_t distance) const {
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

/// The comparisons are turned into numbers, since a branch on them cannot be predicted.
template <bool IsUnion>
int64_t MergeNotes::note(const Cut from, const Cut to) const {
  const IndexView a_offsets = a_.host_offsets();
  const IndexView b_offsets = b_.host_offsets();
  const auto* const left = a_.columns.as<const int32_t>() + from.a;
  const auto* const right = b_.columns.as<const int32_t>() + from.b;
  auto* const row_ends = row_ends_.as<uint16_t>();
  uint8_t* const notes = origins(from);
  uint32_t* const pairs = twins(from);
  int64_t i = 0;
  int64_t j = 0;
  int64_t count = 0;
  for (int64_t row = from.row; row <= to.row; ++row) {
    const int64_t a_end = (row < to.row ? a_offsets[row + 1] : to.a) - from.a;
    const int64_t b_end = (row < to.row ? b_offsets[row + 1] : to.b) - from.b;
    while (i < a_end && j < b_end) {
      const auto p = static_cast<uint32_t>(left[i]);
      const auto q = static_cast<uint32_t>(right[j]);
      if constexpr (IsUnion) {
        const int64_t in_a = p <= q;
        const int64_t in_b = q <= p;
        notes[count++] = static_cast<uint8_t>(in_a * from_a + in_b * from_b);
        i += in_a;
        j += in_b;
      } else {
        pairs[count] = static_cast<uint32_t>(i << 16 | j);
        count += p == q;
        i += p <= q;
        j += q <= p;
      }
    }
    if constexpr (IsUnion) {
      const int64_t rest = a_end - i + b_end - j;
      const uint8_t origin = i < a_end ? from_a : from_b;
      // A row's end is mostly short, and one store of a fixed length takes no branch.
      const bool is_short = rest <= 16 && count + 16 <= to.a - from.a + to.b - from.b;
      is_short ? std::memset(notes + count, origin, 16) : std::memset(notes + count, origin, rest);
      count += rest;
    }
    i = a_end;
    j = b_end;
    if (row < to.row) row_ends[row] = static_cast<uint16_t>(count);
  }
  return count;
}

}  // namespace sparsum::cpu
