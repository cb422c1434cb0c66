// A transpose is a stable sort of the entries by column.
#include "gpu/transpose.hpp"

#include "gpu/copy.hpp"
#include "gpu/segments.hpp"
#include "gpu/sort.hpp"

namespace sparsum::gpu {

Transpose transpose(const Csr& a) {
  const Sorted sorted = sort_keys(a.column_array(), a.cols, offset_type(a.nnz));
  const Csr result = Csr::allocate(a.runtime(), a.cols, a.rows, a.nnz);
  const Dense scratch = Dense::vector(sorted.keys, a.nnz, DType::int32);
  compress_indices(result.offset_array(), scratch);
  expand_offsets(scratch, a.offset_array());
  copy(result.column_array(), Values{scratch.buffer, sorted.order, result.offset_type});
  return {result, sorted.order};
}

}  // namespace sparsum::gpu
