#include "gpu/triangular/levels.hpp"

#include <algorithm>

#include "core/math.hpp"
#include "gpu/elementwise/reduce.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/sort.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {
namespace {

template <class T>
std::vector<T> downloaded(const Dense& vector) {
  std::vector<T> items(vector.size());
  if (!items.empty()) vector.runtime().download(items.data(), vector.buffer, vector.bytes());
  return items;
}

/// A device whose work-groups cannot wait would need a launch and a wait for each level.
void find_levels_on_host(const Triangle& triangle, const Dense& to) {
  const auto columns = downloaded<int32_t>(triangle.csr.column_array());
  const auto begins = downloaded<int64_t>(triangle.begins);
  const auto ends = downloaded<int64_t>(triangle.ends);
  std::vector<int32_t> levels(triangle.csr.rows);
  for (int64_t step = 0; step < triangle.csr.rows; ++step) {
    const int64_t row = triangle.row_at(step);
    for (int64_t p = begins[row]; p < ends[row]; ++p) {
      levels[row] = std::max(levels[row], levels[columns[p]] + 1);
    }
  }
  to.runtime().upload(to.buffer, levels.data(), to.bytes());
}

void find_levels(const Triangle& triangle, const Dense& to) {
  GpuRuntime& device = device_of(to.buffer);
  if (!device.traits().groups_may_wait()) return find_levels_on_host(triangle, to);
  const Dense counter = Dense::allocate(device, {1}, DType::int32);
  fill(counter, Element::of(int32_t{0}));
  fill(to, Element::of(int32_t{-1}));
  device.load(Program{"levels"}.registers(40))
      .launch("find_levels", threads(to.size()), triangle.csr.columns, triangle.begins.buffer,
              triangle.ends.buffer, static_cast<int32_t>(to.size()), triangle.is_lower,
              counter.buffer, to.buffer);
}

}  // namespace

Levels::Levels(const Triangle& triangle) {
  GpuRuntime& device = device_of(triangle.csr.offsets);
  const int64_t order = triangle.csr.rows;
  const Dense levels = Dense::allocate(device, {order}, DType::int32);
  find_levels(triangle, levels);

  const Dense totals = Dense::allocate(device, {4}, DType::int64);
  const Expr length = each(triangle.ends) - each(triangle.begins);
  reduce(totals.slice(0, 1), binary("max", DType::int64), each(levels).as(DType::int64), order);
  reduce(totals.slice(1, 2), binary("plus", DType::int64), length, order);
  reduce(totals.slice(2, 3), binary("max", DType::int64), length, order);
  const Dense offsets = triangle.csr.offset_array();
  const Expr whole_length = each(offsets.slice(1, order + 1)) - each(offsets.slice(0, order));
  reduce(totals.slice(3, 4), binary("max", DType::int64), whole_length.as(DType::int64), order);
  const auto found = fetch<std::array<int64_t, 4>>(totals.buffer);
  count = found[0] + 1;
  entries = found[1];
  longest_row = found[2];
  longest_whole_row = found[3];

  SortItems sorted = sort(numbered(levels, DType::int32), bit_width(count));
  rows = *sorted.payloads;
  of_rows = std::move(sorted.keys);
}

}  // namespace sparsum::gpu
