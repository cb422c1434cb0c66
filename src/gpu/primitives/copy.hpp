#pragma once

#include "core/csr.hpp"
#include "gpu/runtime/program.hpp"

namespace sparsum::gpu {

/// Writes the values out in their pattern's order. `to` is contiguous and of their type.
void copy(const Dense& to, const Values& from);

/// to[places[i] - base] = from[i] for the int32 places that lie within `to`. Both are contiguous.
void scatter(const Dense& to, const Dense& from, const Buffer& places, int32_t base = 0);

/// Sets every element of `to`, which is contiguous, to `value`.
void fill(const Dense& to, const Element& value);

/// Whether two contiguous int32 or int64 vectors of one length hold the same numbers.
bool equal(const Dense& a, const Dense& b);

/// Adds what values.cl needs to know about these values.
Program& reading(Program& program, const Values& values);
/// A number below 2^16 that differs for values for which `reading` adds different things.
inline int64_t form_of(const Values& values) {
  return 8 * static_cast<int64_t>(values.order_type) + (values.data ? 4 : 0) +
         (values.order ? 2 : 0) + (values.conjugate ? 1 : 0);
}

}  // namespace sparsum::gpu
