// A transpose is a stable sort of the entries by column.
#include "gpu/transpose.hpp"

#include <utility>

#include "core/math.hpp"
#include "gpu/copy.hpp"
#include "gpu/runtime.hpp"
#include "gpu/segments.hpp"
#include "gpu/sort.hpp"

namespace sparsum::gpu {

namespace {

void move_entries(const Csr& a, const Dense& order, const Csr& result, const Cargo& cargo) {
  constexpr int items = 7;
  Program program{"segments", "transpose"};
  program.type("Value", cargo.dtype).type("Offset", a.offset_type).type("Order", order.dtype);
  Module& module = device_of(a.offsets).load(
      program.constant("ITEMS", items).constant("VALUE_BYTES", size_of(cargo.dtype)));
  const Grid grid = threads(ceil_div(a.nnz, items));
  const Buffer entries =
      a.runtime().allocate(a.nnz * std::max<int64_t>(2 * size_of(cargo.dtype), 8));
  module.launch("pack_entries", grid, a.offsets, static_cast<int32_t>(a.rows), a.nnz, cargo.from,
                entries);
  module.launch("fetch_entries", grid, order.buffer, a.nnz, entries, result.columns, cargo.to);
}

}  // namespace

Csr transpose(const Csr& a, const Cargo& cargo) {
  const int bits = bit_width(std::max<int64_t>(a.cols - 1, 0));
  const auto row_indices = [&] {
    Dense rows = Dense::allocate(a.runtime(), {a.nnz}, DType::int32);
    expand_offsets(rows, a.offset_array());
    return rows;
  };
  Csr result{a.cols, a.rows, a.nnz, offset_type(a.nnz)};
  SortItems sorted = sort(cargo.to ? numbered(a.column_array(), result.offset_type)
                                   : SortItems{a.column_array(), row_indices()},
                          bits);
  result.offsets = Dense::allocate(a.runtime(), {a.cols + 1}, result.offset_type).buffer;
  compress_indices(result.offset_array(), std::exchange(sorted.keys, {}));
  const Dense& payloads = *sorted.payloads;
  if (!cargo.to) {
    result.columns = payloads.buffer;
    return result;
  }

  result.columns = a.runtime().allocate<int32_t>(a.nnz);
  if (cargo.from) {
    move_entries(a, payloads, result, cargo);
  } else {
    copy(result.column_array(), Values{row_indices().buffer, payloads.buffer, payloads.dtype});
    copy(Dense::vector(cargo.to, a.nnz, cargo.dtype), payloads, false);
  }
  return result;
}

}  // namespace sparsum::gpu
