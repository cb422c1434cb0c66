#include "algebra/operators.hpp"

#include <array>

#include "core/error.hpp"

namespace sparsum {

void require_defined(Operator op, DType dtype) {
  if ((op == Operator::min || op == Operator::max) && kind_of(dtype) == Kind::complex) {
    fail(ErrorKind::type, "{} has no order, so no min or max", name_of(dtype));
  }
}

std::string kernel_function(std::string_view name, Operator op) {
  constexpr std::array<std::string_view, 6> expressions = {
      "add(a, b)", "multiply(a, b)", "b < a || a != a ? b : a", "b > a || a != a ? b : a", "a",
      "b"};
  return fmt::format("FUNCTION Value {}(Value a, Value b) {{ return {}; }}\n", name,
                     expressions.at(static_cast<size_t>(op)));
}

}  // namespace sparsum
