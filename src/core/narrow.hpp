// The two types of 16 bits. The conversions have no branches, so loops over them are vectorised.
// They round to the nearest, with ties to even, and do not depend on the handling of subnormals.
#pragma once

#include <algorithm>
#include <bit>

#include "core/dtype.hpp"

namespace sparsum {

struct Float16 {
  Float16() = default;
  [[gnu::always_inline]] explicit Float16(float value) {
    const uint32_t sign = std::bit_cast<uint32_t>(value) & 0x80000000;
    const uint32_t size = std::bit_cast<uint32_t>(value) ^ sign;
    // The last place of 0.5 in float32 is the step of the subnormals, so the sum rounds to them.
    const uint32_t subnormal = std::bit_cast<uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0x7FF;
    const uint32_t normal = (size - (112 << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
    const uint32_t finite = size < 113 << 23 ? subnormal : std::min<uint32_t>(normal, 0x7C00);
    bits = static_cast<uint16_t>(sign >> 16 | (size > 0x7F800000 ? 0x7E00 : finite));
  }

  [[gnu::always_inline]] explicit operator float() const {
    const uint32_t size = bits & 0x7FFF;
    const uint32_t normal = (size << 13) + (size >= 0x7C00 ? 224 << 23 : 112 << 23);
    const auto subnormal = std::bit_cast<uint32_t>(static_cast<float>(bits & 0x3FF) * 0x1p-24F);
    const uint32_t is_small = 0 - uint32_t{size < 0x400};
    return std::bit_cast<float>((bits & 0x8000U) << 16 | (subnormal & is_small) |
                                (normal & ~is_small));
  }

  uint16_t bits;
};

/// The upper half of a float32.
struct Bfloat16 {
  Bfloat16() = default;
  [[gnu::always_inline]] explicit Bfloat16(float value) {
    const auto word = std::bit_cast<uint32_t>(value);
    const bool is_nan = (word & 0x7FFFFFFF) > 0x7F800000;
    bits = static_cast<uint16_t>(is_nan ? 0x7FC0 : (word + 0x7FFF + (word >> 16 & 1)) >> 16);
  }

  [[gnu::always_inline]] explicit operator float() const {
    return std::bit_cast<float>(uint32_t{bits} << 16);
  }

  uint16_t bits;
};

/// The counterpart of `widened`.
template <class Stored>
using Widened = std::conditional_t<sizeof(Stored) == 2, float, Stored>;

/// Like `dispatch`, for the four real types.
template <class Function>
void dispatch_real(DType dtype, Function&& function) {
  if (dtype == DType::float16) return function.template operator()<Float16>();
  if (dtype == DType::bfloat16) return function.template operator()<Bfloat16>();
  if (dtype == DType::float32) return function.template operator()<float>();
  return function.template operator()<double>();
}

}  // namespace sparsum
