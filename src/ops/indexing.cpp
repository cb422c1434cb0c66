#include "ops/indexing.hpp"

#include <algorithm>
#include <cstdlib>

#include "cpu/elementwise.hpp"
#include "cpu/indexing.hpp"
#include "cpu/scan.hpp"
#include "cpu/segments.hpp"
#include "gpu/elementwise.hpp"
#include "gpu/indexing.hpp"
#include "gpu/scan.hpp"
#include "gpu/segments.hpp"
#include "ops/backend.hpp"
#include "ops/copy.hpp"

namespace sparsum {
namespace {

constexpr int64_t batch_items = 1 << 22;

Dense new_indices(Runtime& runtime, int64_t count) {
  return Dense::allocate(runtime, {count}, DType::int64);
}

Dense compute(const Dense& a, Arithmetic op, const Operand& b) {
  const Dense result = new_indices(a.runtime(), a.size());
  map_into(result, op, IndexOperand(a), b);
  return result;
}

Dense search(const Csr& a, const Dense& rows, const Dense& columns, bool exact) {
  const Dense found = new_indices(a.runtime(), rows.size());
  ON_BACKEND(a.runtime(), search(found, a, contiguous_as(rows, DType::int64),
                                 contiguous_as(columns, DType::int64), exact));
  return found;
}

/// `flags` has one item to spare, and becomes the ranks.
Subset flagged(const Dense& flags) {
  Runtime& runtime = flags.runtime();
  ON_BACKEND(runtime, exclusive_scan(flags));
  const Dense members = new_indices(runtime, fetch_index(flags, flags.size() - 1));
  ON_BACKEND(runtime, list_flagged(members, flags));
  return {members, flags};
}

}  // namespace

void map_into(Dense to, Arithmetic op, Operand a, Operand b) {
  if (to.size() == 0) return;
  // The kernels run along rows, so the axis on which `to` is densest becomes that one.
  if (to.shape[1] == 1 || (to.shape[0] > 1 && std::abs(to.strides[0]) < std::abs(to.strides[1]))) {
    const auto turn = [](Dense& x) {
      std::ranges::reverse(x.shape);
      std::ranges::reverse(x.strides);
    };
    turn(to);
    if (a.array) turn(*a.array);
    if (b.array) turn(*b.array);
  }
  ON_BACKEND(to.runtime(), map(to, op, a, b));
}

IndexOperand::IndexOperand(const Dense& vector)
    : Operand{.array = contiguous_as(vector, DType::int64)} {}

IndexOperand::IndexOperand(int64_t number) : Operand{.factor = Element::of(number)} {}

Dense operator+(const Dense& a, const IndexOperand& b) { return compute(a, Arithmetic::add, b); }

Dense operator-(const Dense& a, const IndexOperand& b) {
  const int64_t factor = b.factor ? b.factor->as<int64_t>() : 1;
  return compute(a, Arithmetic::add, {b.array, Element::of(-factor)});
}

Dense operator*(const Dense& a, const IndexOperand& b) {
  return compute(a, Arithmetic::multiply, b);
}

Dense operator/(const Dense& a, const IndexOperand& b) { return compute(a, Arithmetic::divide, b); }

Dense operator%(const Dense& a, const IndexOperand& b) { return a - a / b * b; }

Dense iota(Runtime& runtime, int64_t count, int64_t first, int64_t step) {
  const Dense result = new_indices(runtime, count);
  ON_BACKEND(runtime, iota(result, first, step));
  return result;
}

Dense take(const Dense& from, const Dense& picks) {
  const Dense result = Dense::allocate(from.runtime(), {picks.size()}, from.dtype);
  take_into(result, from, picks);
  return result;
}

void take_into(const Dense& to, const Dense& from, const Dense& picks) {
  ON_BACKEND(to.runtime(), move_items(to, {}, from, picks, picks.size()));
}

void put(const Dense& to, const Dense& places, const Dense& from) {
  ON_BACKEND(to.runtime(), move_items(to, places, from, {}, places.size()));
}

Dense offsets_of(const Dense& lengths) {
  const Dense offsets = new_indices(lengths.runtime(), lengths.size() + 1);
  copy_into(offsets.slice(0, lengths.size()), lengths);
  scan_in_place(offsets);
  return offsets;
}

void scan_in_place(const Dense& items) { ON_BACKEND(items.runtime(), exclusive_scan(items)); }

Dense lengths_of(const Dense& offsets) {
  return offsets.slice(1, offsets.size()) - offsets.slice(0, offsets.size() - 1);
}

Dense segments_of(const Dense& offsets, int64_t begin, int64_t end) {
  const Dense segments = Dense::allocate(offsets.runtime(), {end - begin}, DType::int32);
  ON_BACKEND(offsets.runtime(), expand_offsets(segments, begin == 0 ? offsets : offsets - begin));
  return segments;
}

void for_each_batch(const Dense& offsets, int64_t count,
                    FunctionRef<void(int64_t, int64_t, const Dense&)> visit) {
  // Each batch passes over the offsets, so it must not be shorter than they are.
  const int64_t batch = std::max(batch_items, offsets.size());
  for (int64_t begin = 0; begin < count; begin += batch) {
    const int64_t end = std::min(count, begin + batch);
    visit(begin, end, segments_of(offsets, begin, end));
  }
}

Dense lower_bounds(const Csr& a, const Dense& rows, const Dense& columns) {
  return search(a, rows, columns, false);
}

Dense find_entries(const Csr& a, const Dense& rows, const Dense& columns) {
  return search(a, rows, columns, true);
}

Subset where_unlike(const Dense& x, const Scalar& value) {
  const Dense flags = new_indices(x.runtime(), x.size() + 1);
  ON_BACKEND(x.runtime(), flag_unlike(flags, x, Element::from(value, x.dtype)));
  return flagged(flags);
}

Subset where_larger(const Dense& x, double magnitude) {
  const Dense flags = new_indices(x.runtime(), x.size() + 1);
  ON_BACKEND(x.runtime(), flag_larger(flags, x, magnitude));
  return flagged(flags);
}

}  // namespace sparsum
