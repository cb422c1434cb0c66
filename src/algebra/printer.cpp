#include "algebra/printer.hpp"

#include <fmt/format.h>

#include <bit>

#include "algebra/fused_pass.hpp"

namespace sparsum {
namespace {

using Form = Expr::Form;

/// The number of strides that follow a node's array among the kernel parameters.
size_t strides_of(Form form) {
  if (form == Form::element) return 2;
  return form == Form::at ? 1 : 0;
}

/// Prints a conversion that follows the rules of `cast` in core/dtype.hpp.
std::string cast_text(DType to, DType from, const std::string& value) {
  const bool from_pair = kind_of(from) == Kind::complex;
  const std::string real = from_pair ? value + ".x" : value;
  const std::string imaginary = from_pair ? value + ".y" : "0";
  if (to == DType::boolean) {
    return from_pair ? fmt::format("{} != 0 || {} != 0", real, imaginary) : real + " != 0";
  }
  if (kind_of(to) == Kind::complex) {
    return fmt::format("PAIR({0}, ({1}){2}, ({1}){3})", kernel_type(to), kernel_type(real_type(to)),
                       real, imaginary);
  }
  if (kind_of(to) == Kind::integer && kind_of(from) >= Kind::real) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    return fmt::format("SATURATE({}, {}, {}, {})", kernel_type(to), real,
                       kernel_literal(Expr(-infinity).as(to)->value, to),
                       kernel_literal(Expr(infinity).as(to)->value, to));
  }
  return fmt::format("({}){}", kernel_type(to), real);
}

/// Step n's result is `tn`. The names of its parameters begin with `p`.
std::string step_text(const Step& step, const std::string& p) {
  const Expr::Node& node = *step.expr;
  const auto [a, b, c] = step.inputs;
  // In a user's array of bools, any byte but zero is true.
  const char* const as_truth = node.dtype == DType::boolean ? " != 0" : "";
  switch (node.form) {
    case Form::literal:
      return kernel_literal(node.value, node.dtype);
    case Form::scalar:
      return p;
    case Form::variable:
      return node.variable == Variable::x || node.variable == Variable::row ? "x" : "y";
    case Form::element:
      return fmt::format("{0}a0[x * {0}s0 + y * {0}s1]{1}", p, as_truth);
    case Form::at:
      return fmt::format("t{1} < 0 ? {2} : {0}a0[t{1} * {0}s0]{3}", p, a,
                         kernel_literal({}, node.dtype), as_truth);
    case Form::search:
      return fmt::format("find_key({}a0, t{}, t{}, t{})", p, a, b, c);
    case Form::rank:
      return fmt::format("rank_of({0}a0, {0}a1, t{1})", p, a);
    case Form::cast:
      return cast_text(node.dtype, node.inputs[0].dtype(), fmt::format("t{}", a));
    case Form::choice:
      return fmt::format("t{} ? t{} : t{}", a, b, c);
    case Form::call:
      break;
  }
  return fmt::format("{}_{}(t{})", node.primitive->name, name_of(node.inputs[0].dtype()),
                     fmt::join(std::span(step.inputs).first(node.inputs.size()), ", t"));
}

/// Defines `name(x, y)`, which evaluates the steps and returns a `type` with this initialiser. The
/// macro `name_arguments` forwards the parameters to a function that has EXPR_PARAMETERS.
KernelText print_steps(std::string_view name, const std::vector<Step>& steps, DType operands,
                       std::string_view type, const std::string& initialiser) {
  KernelText text;
  std::string arguments;
  std::string body;
  const auto declare = [&](std::string_view declared, const std::string& parameter) {
    text.parameters += fmt::format(", {} {}", declared, parameter);
    arguments += ", " + parameter;
  };
  for (size_t n = 0; n < steps.size(); ++n) {
    const Expr::Node& node = *steps[n].expr;
    const std::string p = fmt::format("{}_{}", name, n);
    if (node.form == Form::scalar) declare(kernel_type(node.dtype), p);
    for (size_t a = 0; a < node.arrays.size(); ++a) {
      declare(fmt::format("GLOBAL const {}*", kernel_type(node.arrays[a].dtype)),
              fmt::format("{}a{}", p, a));
    }
    for (size_t s = 0; s < strides_of(node.form); ++s) declare("i64", fmt::format("{}s{}", p, s));
    if (node.form == Form::call) text.types |= 1U << static_cast<int>(node.inputs[0].dtype());
    body +=
        fmt::format("  const {} t{} = {};\n", kernel_type(node.dtype), n, step_text(steps[n], p));
  }
  text.definitions =
      fmt::format(R"(FUNCTION {0} {1}_of({2} x, {2} y{3}) {{
{4}  const {0} result = {5};
  return result;
}}
#define {1}(x, y) {1}_of(x, y{6})
#define {1}_arguments {6}
)",
                  type, name, kernel_type(operands), text.parameters, body, initialiser, arguments);
  return text;
}

void for_each_argument(const std::vector<Step>& steps, FunctionRef<void(const Element&)> scalar,
                       FunctionRef<void(const Buffer&)> buffer) {
  for (const Step& step : steps) {
    const Expr::Node& node = *step.expr;
    if (node.form == Form::scalar) scalar(node.value);
    for (const Dense& array : node.arrays) buffer(array.buffer);
    for (size_t s = 0; s < strides_of(node.form); ++s) {
      scalar(Element::of(node.arrays[0].strides[s]));
    }
  }
}

}  // namespace

std::string arithmetic_macros(DType dtype) {
  const int64_t highest = dispatch(dtype, []<class T>() {
    return std::integral<T> ? cast<int64_t>(std::numeric_limits<T>::max()) : 0;
  });
  return fmt::format(R"(#define T {}
#define REAL {}
#define KIND {}
#define HIGHEST {}
#define NAME(function) function##{}
)",
                     kernel_type(dtype), kernel_type(real_type(dtype)),
                     static_cast<int>(kind_of(dtype)), highest, name_of(dtype));
}

std::string kernel_literal(const Element& value, DType dtype) {
  return dispatch(dtype, [&]<class T>() {
    const T number = value.as<T>();
    if constexpr (is_complex<T>) {
      return fmt::format("PAIR({}, {}, {})", kernel_type(dtype),
                         kernel_literal(Element::of(number.real()), real_type(dtype)),
                         kernel_literal(Element::of(number.imag()), real_type(dtype)));
    } else if constexpr (std::same_as<T, float>) {
      return fmt::format("as_float({:#x}u)", std::bit_cast<uint32_t>(number));
    } else if constexpr (std::same_as<T, double>) {
      return fmt::format("as_double((u64){:#x}ul)", std::bit_cast<uint64_t>(number));
    } else {
      return fmt::format("({}){:#x}ul", kernel_type(dtype), value.as<uint64_t>());
    }
  });
}

KernelText& KernelText::operator+=(const KernelText& other) {
  definitions += other.definitions;
  parameters += other.parameters;
  types |= other.types;
  return *this;
}

KernelText print_function(std::string_view name, const Expr& expr, DType operands) {
  const std::vector<Step> steps = steps_of(expr);
  return print_steps(name, steps, operands, kernel_type(expr.dtype()),
                     fmt::format("t{}", steps.size() - 1));
}

void for_each_argument(const Expr& expr, FunctionRef<void(const Element&)> scalar,
                       FunctionRef<void(const Buffer&)> buffer) {
  if (expr->has_arguments) for_each_argument(steps_of(expr), scalar, buffer);
}

KernelText print_pass(std::string_view name, const FusedPass& fused,
                      FunctionRef<void(const Element&)> scalar,
                      FunctionRef<void(const Buffer&)> buffer) {
  const auto [steps, results] = fused.joined();
  const size_t stores = fused.stores.size();
  std::string members;
  std::string values;
  std::string targets;
  std::string assignments;
  size_t next = 0;
  for (size_t n = 0; n < stores; ++n) {
    std::string place = "place";
    if (fused.stores[n].index() != nullptr) {
      members += fmt::format("i64 index{}; ", n);
      values += fmt::format("t{}, ", results[next++]);
      place = fmt::format("(results).index{}", n);
    }
    const std::string_view type = kernel_type(fused.stores[n].to.dtype());
    members += fmt::format("{} stored{}; ", type, n);
    values += fmt::format("t{}, ", results[next++]);
    targets += fmt::format(", GLOBAL {}* {}_to{}", type, name, n);
    assignments += fmt::format(" {1}_to{0}[{2}] = (results).stored{0};", n, name, place);
  }
  if (!fused.summands.empty()) {
    members += "Sum summands[SUMS]; ";
    values += fmt::format("{{t{}}}", fmt::join(std::span(results).subspan(next), ", t"));
  }

  const std::string type = fmt::format("{}_results", name);
  KernelText text{fmt::format("typedef struct {{ {}}} {};\n#define {}_store(place, results){}\n",
                              members, type, name, assignments)};
  text += print_steps(name, steps, DType::int64, type, "{" + values + "}");
  text.parameters += targets;
  for_each_argument(steps, scalar, buffer);
  for (const FusedPass::Store& store : fused.stores) buffer(array_of(store.to).buffer);
  return text;
}

}  // namespace sparsum
