// The functions that every operator is made of.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/dtype.hpp"

namespace sparsum {

/// to[n] = f(inputs[0][n], inputs[1][n], ...) for `count` items. `to` may be one of the inputs.
using Loop = void (*)(int64_t count, const void* const* inputs, void* to);

/// A function whose arguments all have one type. It has the same name in gpu/runtime/arithmetic.cl.
struct Primitive {
  struct Instance {
    Loop loop = nullptr;  ///< Null if the function is not defined for the type.
    DType result = DType::boolean;
  };

  const Instance& on(DType dtype) const {
    require_arithmetic(dtype);
    return instances.at(static_cast<size_t>(dtype));
  }

  std::string_view name;
  size_t arity = 1;
  std::array<Instance, type_count> instances{};
};

/// Null if there is none of that name.
const Primitive* find_primitive(std::string_view name);

/// A loop for outer(a, b · c) that gives the same bits as two separate loops. Null unless `outer`
/// is "plus" or "minus".
Loop product_loop(const Primitive& outer, DType dtype);

Loop cast_loop(DType to, DType from);

/// The loop's inputs are a bool, the value for true, and the value for false.
Loop choice_loop(DType dtype);

}  // namespace sparsum
