// A transpose is a stable sort of the entries by column.
#include "gpu/transpose.hpp"

#include <utility>

#include "core/math.hpp"
#include "gpu/copy.hpp"
#include "gpu/runtime.hpp"
#include "gpu/segments.hpp"
#include "gpu/sort.hpp"

namespace sparsum::gpu {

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

  const Dense rows = row_indices();
  result.columns = a.runtime().allocate<int32_t>(a.nnz);
  if (!cargo.from) {
    copy(result.column_array(), Values{rows.buffer, payloads.buffer, payloads.dtype});
    copy(Dense::vector(cargo.to, a.nnz, cargo.dtype), payloads, false);
    return result;
  }
  constexpr int items = 4;
  Program program{"values", "transpose"};
  program.over({cargo.dtype}).constant("ITEMS", items);
  device_of(a.offsets)
      .load(reading(program, {cargo.from, payloads.buffer, payloads.dtype}))
      .launch("fetch_entries", threads(ceil_div(a.nnz, items)), payloads.buffer, a.nnz, rows.buffer,
              cargo.from, result.columns, cargo.to);
  return result;
}

}  // namespace sparsum::gpu
