#include "gpu/validate.hpp"

#include "gpu/runtime.hpp"

namespace sparsum::gpu {
namespace {

Module& module(const Dense& offsets, DType index_type) {
  return device_of(offsets.buffer)
      .load(Program{"validate"}.type("Offset", offsets.dtype).type("Index", index_type));
}

}  // namespace

int32_t find_falling_offset(const Dense& offsets) {
  const int64_t rows = offsets.size() - 1;
  const Buffer first = to_device(offsets.runtime(), CsrFaults::none);
  module(offsets, DType::int32)
      .launch("find_falling_offset", threads(rows), offsets.buffer, rows, first);
  return fetch<int32_t>(first);
}

CsrFaults find_faults(const Dense& offsets, const Dense& indices, int64_t cols) {
  const Buffer first = to_device(offsets.runtime(), CsrFaults{});
  module(offsets, indices.dtype)
      .launch("find_faults", threads(indices.size()), offsets.buffer, indices.buffer,
              offsets.size() - 1, cols, indices.size(), first);
  return fetch<CsrFaults>(first);
}

}  // namespace sparsum::gpu
