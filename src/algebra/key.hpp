#pragma once

#include <string>
#include <string_view>

#include "algebra/expr.hpp"

namespace sparsum {

/// Joins numbers, strings and expressions into bytes by which a compiled kernel can be looked up.
/// That is far quicker than printing the kernel's text.
class Key {
 public:
  Key() { bytes_.reserve(512); }

  void add(const auto&... parts) { (append(parts), ...); }
  std::string bytes() && { return std::move(bytes_); }

 private:
  template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void append(T number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  void append(std::string_view text) {
    append(static_cast<uint32_t>(text.size()));
    bytes_.append(text);
  }

  void append(const Element& value) {
    bytes_.append(reinterpret_cast<const char*>(value.bytes.data()), value.bytes.size());
  }

  /// Takes all that algebra/printer.hpp prints. Scalars and arrays are arguments, so only their
  /// types count.
  void append(const Expr& expr) {
    const std::vector<Step> steps = steps_of(expr);
    append(steps.size());
    for (const auto& [step, inputs] : steps) {
      add(step->form, step->dtype, step->variable, static_cast<uint8_t>(step->inputs.size()));
      if (step->form == Expr::Form::literal) append(step->value);
      if (step->form == Expr::Form::call) append(step->primitive->name);
      for (size_t n = 0; n < step->inputs.size(); ++n) append(static_cast<uint32_t>(inputs[n]));
      for (const Dense& array : step->arrays) append(array.dtype);
    }
  }

  std::string bytes_;
};

}  // namespace sparsum
