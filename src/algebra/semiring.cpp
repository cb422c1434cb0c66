#include "algebra/semiring.hpp"

#include <fmt/core.h>

#include <array>

namespace sparsum {
namespace {

struct Expressions {
  std::string_view add = "a + b";
  std::string_view multiply = "a * b";
  std::string_view number = "(Value)(re)";
  std::string_view conjugate = "a";
};

Expressions plus_times(DType dtype) {
  if (dtype == DType::boolean) return {.add = "a || b", .multiply = "a && b"};
  if (dtype == DType::int32) return {"(i32)((u32)a + (u32)b)", "(i32)((u32)a * (u32)b)"};
  if (dtype == DType::int64) return {"(i64)((u64)a + (u64)b)", "(i64)((u64)a * (u64)b)"};
  if (kind_of(dtype) != Kind::complex) return {};
  return {.add = "PAIR(Value, a.x + b.x, a.y + b.y)",
          .multiply = "PAIR(Value, a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x)",
          .number = "PAIR(Value, re, 0)",
          .conjugate = "PAIR(Value, a.x, -a.y)"};
}

std::string print(DType dtype) {
  const Expressions e = plus_times(dtype);
  return fmt::format(R"(typedef {} Value;
#define NUMBER(re) {}
FUNCTION Value identity() {{ return NUMBER(0); }}
FUNCTION Value one() {{ return NUMBER(1); }}
FUNCTION Value add(Value a, Value b) {{ return {}; }}
FUNCTION Value multiply(Value a, Value b) {{ return {}; }}
FUNCTION Value conjugate(Value a) {{ return {}; }}
)",
                     kernel_type(dtype), e.number, e.add, e.multiply, e.conjugate);
}

}  // namespace

std::string_view kernel_type(DType dtype) {
  constexpr std::array<std::string_view, 8> names = {"u8",    "i32",    "u32",    "i64",
                                                     "float", "double", "float2", "double2"};
  return names.at(static_cast<size_t>(dtype));
}

const std::string& kernel_source(const Algebra& algebra) {
  static const auto sources = [] {
    std::array<std::string, 8> all;
    for (size_t i = 0; i < all.size(); ++i) all[i] = print(static_cast<DType>(i));
    return all;
  }();
  return sources.at(static_cast<size_t>(algebra.dtype));
}

}  // namespace sparsum
