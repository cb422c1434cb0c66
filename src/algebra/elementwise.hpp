// What the element-wise and reducing kernels of both back ends compute. kernels/arithmetic.cl is
// the GPU's face of the functions here, and the kernels number the enumerators in this order.
#pragma once

#include <optional>

#include "algebra/semiring.hpp"
#include "core/dense.hpp"

namespace sparsum {

enum class Arithmetic { add, multiply, divide };

/// factor · array, of which one may be absent.
struct Operand {
  std::optional<Dense> array{};
  std::optional<Element> factor{};
};

enum class Reduction {
  sum,
  product,
  min,
  max,
  dot,
  // These take reals or complex numbers, and give the same type.
  norm_one,
  norm_infinity,  ///< Unlike `max`, it keeps a NaN.
  norm_two,       ///< Its second operand is the infinity norm.
};

/// Integers truncate, and x / 0 is the end of the range on x's side, or 0, as in GraphBLAS.
/// Complex numbers go by Smith's method, which squares nothing.
template <class T>
T quotient(T a, T b) {
  if constexpr (std::integral<T>) {
    using Limits = std::numeric_limits<T>;
    const int64_t x = a;
    const int64_t y = b;
    if (y == 0 && x != 0) return x > 0 ? Limits::max() : Limits::min();
    return y == 0 || y == -1 ? PlusTimes<T>::multiply(a, b) : static_cast<T>(x / y);
  } else if constexpr (is_complex<T>) {
    if (b == T{}) return a / std::abs(b.real());
    if (std::abs(b.real()) < std::abs(b.imag())) {
      a = {a.imag(), -a.real()};
      b = {b.imag(), -b.real()};
    }
    const auto ratio = b.imag() / b.real();
    return T(a.real() + a.imag() * ratio, a.imag() - a.real() * ratio) /
           (b.real() + b.imag() * ratio);
  } else {
    return a / b;
  }
}

/// A real of the type's precision; for integers a uint64, which holds that of the lowest too.
template <class T>
auto magnitude(T a) {
  if constexpr (std::integral<T>) {
    const auto bits = static_cast<uint64_t>(a);
    return static_cast<int64_t>(a) < 0 ? 0 - bits : bits;
  } else {
    return std::abs(a);
  }
}

/// A number of 0 or more, in the type of `magnitude(T)`.
template <class T>
auto as_magnitude(double size) {
  return static_cast<decltype(magnitude(T{}))>(std::integral<T> ? std::min(size, 0x1p63) : size);
}

/// float32 for complex64, float64 for complex128, and else the type itself.
inline DType real_type(DType dtype) {
  if (kind_of(dtype) != Kind::complex) return dtype;
  return dtype == DType::complex64 ? DType::float32 : DType::float64;
}

}  // namespace sparsum
