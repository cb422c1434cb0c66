// The add and multiply that every product kernel is written over. A semiring has two faces that
// must agree: a struct for the CPU's templates, and source text for GPU kernels.
#pragma once

#include <string>
#include <type_traits>

#include "core/dtype.hpp"

namespace sparsum {

/// Ordinary arithmetic. Integers wrap, and on bool it is `or` and `and`, as in NumPy.
template <class T>
struct PlusTimes {
  using Value = T;

  static T identity() { return T{}; }

  /// `U` is `T`, or a SIMD vector of reals.
  template <class U>
  static U add(U a, U b) {
    if constexpr (std::same_as<T, bool>) {
      return a || b;
    } else if constexpr (std::signed_integral<T>) {
      return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) + b);
    } else {
      return a + b;
    }
  }

  template <class U>
  static U multiply(U a, U b) {
    if constexpr (std::same_as<T, bool>) {
      return a && b;
    } else if constexpr (std::signed_integral<T>) {
      return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) * b);
    } else if constexpr (is_complex<T>) {
      // The standard's product is a library call that rescues infinities, which GPUs do not do.
      return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
    } else {
      return a * b;
    }
  }
};

/// A semiring on a value type, as it is known at run time.
struct Algebra {
  DType dtype = DType::float64;
};

/// Calls `function.operator()<Semiring>()` with the algebra's struct.
template <class Function>
decltype(auto) dispatch(const Algebra& algebra, Function&& function) {
  return dispatch(algebra.dtype, [&]<class T>() -> decltype(auto) {
    return function.template operator()<PlusTimes<T>>();
  });
}

/// The type's name in the kernel dialect.
std::string_view kernel_type(DType dtype);

/// Kernel source that defines the type `Value`, and on it `identity`, `add`, `multiply`, `one`
/// and `conjugate`.
const std::string& kernel_source(const Algebra& algebra);

}  // namespace sparsum
