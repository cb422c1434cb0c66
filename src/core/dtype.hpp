#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstring>
#include <limits>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "sparsum/dtype.hpp"

namespace sparsum {

/// The kinds are in the order of promotion, which is also the order of `Scalar::Value`.
enum class Kind { boolean, integer, real, complex };

template <class T>
struct ValueType {
  using Type = T;

  std::string_view name;
  std::string_view kernel_name;  ///< The type's name in the GPU kernels.
};

/// The value types, in the order of `DType`. Every other fact about a type, such as its kind, its
/// size and its promotions, is derived from its C++ type.
inline constexpr std::tuple type_table{
    ValueType<bool>{"bool", "u8"},
    ValueType<int32_t>{"int32", "i32"},
    ValueType<uint32_t>{"uint32", "u32"},
    ValueType<int64_t>{"int64", "i64"},
    ValueType<float>{"float32", "float"},
    ValueType<double>{"float64", "double"},
    ValueType<std::complex<float>>{"complex64", "float2"},
    ValueType<std::complex<double>>{"complex128", "double2"},
};
inline constexpr size_t type_count = std::tuple_size_v<decltype(type_table)>;

/// float16 and bfloat16 have no arithmetic of their own, so they are not in the table.
constexpr bool is_narrow(DType dtype) { return static_cast<size_t>(dtype) >= type_count; }
[[noreturn]] void refuse_narrow(DType dtype);
inline void require_arithmetic(DType dtype) {
  if (is_narrow(dtype)) refuse_narrow(dtype);
}
/// The type in which values of this type are summed.
constexpr DType widened(DType dtype) { return is_narrow(dtype) ? DType::float32 : dtype; }

Kind kind_of(DType dtype);

/// Returns the type's name in the GPU kernels.
std::string_view kernel_type(DType dtype);

/// NumPy's type for a result of these two.
DType promote(DType a, DType b);

/// Promotes with a scalar, which changes the type only if the scalar is of a higher kind.
DType promote(DType a, const Scalar& b);

/// float32 for complex64, float64 for complex128, and else the type itself.
DType real_type(DType dtype);

template <class T>
constexpr bool is_complex = false;
template <class T>
constexpr bool is_complex<std::complex<T>> = true;

/// Calls `function.operator()<T>()` with the C++ type of `dtype`.
template <size_t index = 0, class Function>
decltype(auto) dispatch(DType dtype, Function&& function) {
  using T = typename std::tuple_element_t<index, decltype(type_table)>::Type;
  if constexpr (index + 1 < type_count) {
    if (static_cast<size_t>(dtype) != index) return dispatch<index + 1>(dtype, function);
  } else {
    require_arithmetic(dtype);
  }
  return function.template operator()<T>();
}

/// Like `dispatch`, for a type that is known to be real or complex.
template <class Function>
decltype(auto) dispatch_floating(DType dtype, Function&& function) {
  if (dtype == DType::float32) return function.template operator()<float>();
  if (dtype == DType::float64) return function.template operator()<double>();
  if (dtype == DType::complex64) return function.template operator()<std::complex<float>>();
  require_arithmetic(dtype);
  return function.template operator()<std::complex<double>>();
}

/// Converts a value in the way that every device does. Integers wrap. A real becomes an integer by
/// truncation with saturation, and NaN becomes 0. A complex number gives its real part. Any nonzero
/// value is true.
template <class To, class From>
To cast(From value) {
  if constexpr (std::same_as<To, bool>) {
    return value != From{};
  } else if constexpr (is_complex<From> && is_complex<To>) {
    return To(value);
  } else if constexpr (is_complex<From>) {
    return cast<To>(value.real());
  } else if constexpr (is_complex<To>) {
    return To(cast<typename To::value_type>(value));
  } else if constexpr (std::floating_point<From> && std::integral<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    return value >= static_cast<From>(Limits::max()) ? Limits::max() : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

template <class T>
T conjugate(T value) {
  if constexpr (is_complex<T>) return std::conj(value);
  return value;
}

/// The bytes of one element whose type is known only at run time.
struct Element {
  /// Converts a scalar, and fails if that changes it by more than floating-point rounding.
  static Element from(const Scalar& scalar, DType dtype);

  template <class T>
  static Element of(T value) {
    Element element;
    element.size = sizeof value;
    std::memcpy(element.bytes.data(), &value, sizeof value);
    return element;
  }

  template <class T>
  T as() const {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
    return value;
  }

  alignas(16) std::array<std::byte, 16> bytes{};
  int size = 0;
};

bool is_zero(const Scalar& scalar);

}  // namespace sparsum
