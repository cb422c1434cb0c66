// Binary operators on one value type. Each has two faces that must agree: a function for the CPU's
// templates, and an expression for GPU kernels.
#pragma once

#include <string>

#include "algebra/semiring.hpp"

namespace sparsum {

/// `min` and `max` pass over a NaN, as in GraphBLAS, and keep the first of two equal values.
enum class Operator { plus, times, min, max, first, second };

/// Refuses an operator that makes no sense for the type.
void require_defined(Operator op, DType dtype);

template <class T>
T apply_operator(Operator op, T a, T b) {
  if (op == Operator::plus) return PlusTimes<T>::add(a, b);
  if (op == Operator::times) return PlusTimes<T>::multiply(a, b);
  if constexpr (!is_complex<T>) {
    const bool a_is_nan = std::floating_point<T> && std::isnan(static_cast<double>(a));
    if (op == Operator::min) return b < a || a_is_nan ? b : a;
    if (op == Operator::max) return b > a || a_is_nan ? b : a;
  }
  return op == Operator::first ? a : b;
}

/// Kernel source for `Value name(Value a, Value b)`, to follow that of an `Algebra`.
std::string kernel_function(std::string_view name, Operator op);

}  // namespace sparsum
