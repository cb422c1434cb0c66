// The host's side of wide_atomics.cl.
#pragma once

#include "core/error.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {

/// Makes `Bits` as wide as `dtype`. Fails, with the advice, if the device lacks such atomics.
inline Program& with_atomics(Program& program, const Buffer& buffer, DType dtype,
                             std::string_view advice = "use another device") {
  const bool is_wide = size_of(dtype) == 8;
  if (is_wide && !device_of(buffer).traits().has_wide_atomics) {
    fail(ErrorKind::type, "{} has no 64-bit atomics; {}", buffer.runtime().info().name, advice);
  }
  return program.constant("IS_WIDE", is_wide ? 1 : 0);
}

}  // namespace sparsum::gpu
