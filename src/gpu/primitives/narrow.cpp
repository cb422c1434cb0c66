#include "gpu/primitives/narrow.hpp"

#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {

Program& storing(Program& program, DType dtype) {
  return program.type("Stored", dtype)
      .type("Real", widened(dtype))
      .constant("IS_FLOAT16", dtype == DType::float16 ? 1 : 0)
      .constant("IS_BFLOAT16", dtype == DType::bfloat16 ? 1 : 0);
}

void convert(const Dense& to, const Dense& from) {
  Program program{"narrow", "convert"};
  device_of(to.buffer)
      .load(storing(program, is_narrow(to.dtype) ? to.dtype : from.dtype))
      .launch("convert", threads(to.size()), to.buffer, is_narrow(to.dtype), to.strides[0],
              to.strides[1], from.buffer, is_narrow(from.dtype), from.strides[0], from.strides[1],
              to.shape[0], to.shape[1]);
}

}  // namespace sparsum::gpu
