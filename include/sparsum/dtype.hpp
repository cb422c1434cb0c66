#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <variant>

#include "sparsum/export.hpp"

namespace sparsum {

/// float16 and bfloat16 are only stored. They can be copied, converted, and multiplied in products
/// with dense arrays, which sum them in float32.
enum class DType {
  boolean,
  int32,
  uint32,
  int64,
  float32,
  float64,
  complex64,
  complex128,
  float16,
  bfloat16
};

/// Returns NumPy's name for the type: "bool", "int32", ... "complex128".
SPARSUM_API std::string_view name_of(DType dtype);

/// Returns the type that has this name. It is the inverse of `name_of`.
SPARSUM_API DType dtype_named(std::string_view name);

/// Returns the size of one element, in bytes.
SPARSUM_API int64_t size_of(DType dtype);

/// Returns the `DType` of a C++ type.
template <class T>
consteval DType dtype_of() {
  using U = std::remove_cv_t<T>;
  if constexpr (std::same_as<U, bool>) {
    return DType::boolean;
  } else if constexpr (std::signed_integral<U> && sizeof(U) == 4) {
    return DType::int32;
  } else if constexpr (std::same_as<U, uint32_t>) {
    return DType::uint32;
  } else if constexpr (std::signed_integral<U> && sizeof(U) == 8) {
    return DType::int64;
  } else if constexpr (std::same_as<U, float>) {
    return DType::float32;
  } else if constexpr (std::same_as<U, double>) {
    return DType::float64;
  } else if constexpr (std::same_as<U, std::complex<float>>) {
    return DType::complex64;
  } else {
    static_assert(std::same_as<U, std::complex<double>>, "not one of Sparsum's value types");
    return DType::complex128;
  }
}

/// A number given to an operation. It has a kind (bool, integer, real or complex) but no width, so
/// 2.0 does not promote float32 operands to float64.
class Scalar {
 public:
  using Value = std::variant<bool, int64_t, double, std::complex<double>>;

  template <std::integral T>
  Scalar(T value) : value_(static_cast<int64_t>(value)) {
    if constexpr (std::same_as<T, bool>) {
      value_ = value;
    } else if constexpr (std::unsigned_integral<T>) {
      if (static_cast<int64_t>(value) < 0) value_ = static_cast<double>(value);  // Above int64.
    }
  }
  template <std::floating_point T>
  Scalar(T value) : value_(static_cast<double>(value)) {}
  template <class T>
  Scalar(std::complex<T> value) : value_(std::complex<double>(value)) {}

  const Value& value() const { return value_; }

 private:
  Value value_;
};

}  // namespace sparsum
