// Builds expressions: promotes their types, folds constants and substitutes for variables.
#include "algebra/expr.hpp"

#include <algorithm>

#include "algebra/interpreter.hpp"
#include "core/error.hpp"

namespace sparsum {
namespace {

using Form = Expr::Form;

Expr::Node number(Form form, const Scalar& scalar) {
  return std::visit(
      [&]<class T>(T value) {
        return Expr::Node{
            .form = form, .dtype = dtype_of<T>(), .value = Element::of(value), .has_width = false};
      },
      scalar.value());
}

uint32_t bit_of(Variable variable) { return 1U << static_cast<int>(variable); }

Expr::Node folded(Expr::Node node) {
  node.variables = node.form == Form::variable ? bit_of(node.variable) : 0;
  if (node.form == Form::element) node.variables = bit_of(Variable::row) | bit_of(Variable::column);
  node.has_arguments = node.form == Form::scalar || !node.arrays.empty();
  for (const Expr& input : node.inputs) {
    node.variables |= input->variables;
    node.has_arguments |= input->has_arguments;
  }
  const Loop loop = node.variables == 0 ? loop_of(node) : nullptr;
  if (loop == nullptr || !std::ranges::all_of(node.inputs, &Expr::is_constant)) return node;
  Expr::Node constant{.form = Form::literal, .dtype = node.dtype, .has_width = node.has_width};
  std::array<const void*, 3> inputs{};
  for (size_t n = 0; n < node.inputs.size(); ++n) {
    inputs[n] = node.inputs[n]->value.bytes.data();
    if (node.inputs[n]->form == Form::scalar) constant.form = Form::scalar;
  }
  constant.has_arguments = constant.form == Form::scalar;
  loop(1, inputs.data(), constant.value.bytes.data());
  constant.value.size = static_cast<int>(size_of(node.dtype));
  return constant;
}

size_t add_steps(const Expr& expr, std::vector<Step>& steps) {
  const auto known = std::ranges::find(steps, &*expr, [](const Step& s) { return &*s.expr; });
  if (known != steps.end()) return known - steps.begin();
  Step step{expr};
  for (size_t n = 0; n < expr->inputs.size(); ++n) {
    step.inputs[n] = add_steps(expr->inputs[n], steps);
  }
  steps.push_back(std::move(step));
  return steps.size() - 1;
}

bool any_has_width(std::span<const Expr> exprs) {
  return std::ranges::any_of(exprs, [](const Expr& expr) { return expr->has_width; });
}

bool is_literal(const Expr& expr, double value) {
  return expr->form == Form::literal && kind_of(expr.dtype()) != Kind::complex &&
         expr.as(DType::float64)->value.as<double>() == value;
}

}  // namespace

Expr::Expr(Node node) : node_(std::make_shared<const Node>(folded(std::move(node)))) {}

Expr::Expr(const Scalar& literal) : Expr(number(Form::literal, literal)) {}

Expr Expr::scalar(const Scalar& value) { return Expr(number(Form::scalar, value)); }

Expr Expr::scalar(const Element& value, DType dtype) {
  return Expr({.form = Form::scalar, .dtype = dtype, .value = value});
}

Expr Expr::literal(const Element& value, DType dtype) {
  return Expr({.form = Form::literal, .dtype = dtype, .value = value});
}

Expr Expr::variable(Variable which, DType dtype) {
  return Expr({.form = Form::variable, .dtype = dtype, .variable = which});
}

DType Expr::dtype() const { return node_->dtype; }

bool Expr::is_constant() const { return node_->form <= Form::scalar; }

bool Expr::is_true() const { return node_->form == Form::literal && !is_zero(scalar_of(*this)); }

bool Expr::is(Variable which) const {
  return node_->form == Form::variable && node_->variable == which;
}

bool Expr::reads(Variable which) const { return (node_->variables & bit_of(which)) != 0; }

Expr Expr::as(DType dtype) const {
  if (dtype == node_->dtype && node_->has_width) return *this;
  // Casting a widened value back to its type gives the original value.
  if (node_->form == Form::cast && node_->inputs[0].dtype() == dtype &&
      promote(dtype, node_->dtype) == node_->dtype && dtype != DType::int64) {
    return node_->inputs[0];
  }
  return Expr({.form = Form::cast, .dtype = dtype, .inputs = {*this}});
}

Expr Expr::fitted(DType dtype) const {
  if (node_->has_width) return as(dtype);
  return Expr(
      {.form = node_->form, .dtype = dtype, .value = Element::from(scalar_of(*this), dtype)});
}

Expr Expr::rewritten(Variable first, Variable second,
                     FunctionRef<Expr(const Expr&)> replace) const {
  if (!reads(first) && !reads(second)) return *this;
  if (node_->inputs.empty()) return replace(*this);
  std::vector<Step> parts = steps_of(*this);
  for (auto& [expr, inputs] : parts) {
    if (!expr.reads(first) && !expr.reads(second)) continue;
    if (expr->inputs.empty()) {
      expr = replace(expr);
    } else if (expr->form == Form::cast) {
      expr = parts[inputs[0]].expr.as(expr.dtype());
    } else if (expr->form == Form::at) {
      expr = at(expr->arrays[0], parts[inputs[0]].expr);
    } else {
      Node node = *expr;
      for (size_t n = 0; n < node.inputs.size(); ++n) node.inputs[n] = parts[inputs[n]].expr;
      expr = Expr(std::move(node));
    }
  }
  return parts.back().expr;
}

Expr Expr::operator()(const Expr& x, const Expr& y) const {
  return rewritten(Variable::x, Variable::y, [&](const Expr& leaf) {
    return (leaf.is(Variable::x) ? x : y).fitted(leaf.dtype());
  });
}

Expr Expr::placed(const Expr& i, const Expr& j) const {
  return rewritten(Variable::i, Variable::j, [&](const Expr& leaf) {
    return (leaf.is(Variable::i) ? i : j).as(DType::int64);
  });
}

std::vector<Step> steps_of(const Expr& expr) {
  std::vector<Step> steps;
  steps.reserve(16);
  add_steps(expr, steps);
  return steps;
}

Scalar scalar_of(const Expr& constant) {
  return dispatch(constant.dtype(), [&]<class T>() -> Scalar { return constant->value.as<T>(); });
}

DType common_type(std::span<const Expr> exprs) {
  DType dtype = DType::boolean;
  for (const Expr& expr : exprs) {
    if (expr->has_width) dtype = promote(dtype, expr.dtype());
  }
  for (const Expr& expr : exprs) {
    if (!expr->has_width) dtype = promote(dtype, scalar_of(expr));
  }
  return dtype;
}

Expr call(std::string_view primitive, std::vector<Expr> arguments) {
  const Primitive& function = *find_primitive(primitive);
  DType dtype = common_type(arguments);
  if (primitive == "pow" && is_literal(arguments[1], 2) && arguments[0]->has_width) {
    const Expr base = arguments[0].as(dtype);
    return base * base;
  }
  const bool has_width = any_has_width(arguments);
  const bool compares = function.on(DType::int64).loop != nullptr &&
                        function.on(DType::int64).result == DType::boolean;
  for (const Expr& argument : arguments) {
    // A comparison is exact even with a number that is out of range.
    if (compares && kind_of(dtype) == Kind::integer && !argument->has_width &&
        argument.as(dtype).as(DType::int64)->value.bytes != argument->value.bytes) {
      dtype = DType::int64;
    }
  }
  if (function.on(dtype).loop == nullptr && kind_of(dtype) <= Kind::integer) {
    dtype = function.on(DType::int64).loop != nullptr ? DType::int64 : DType::float64;
  }
  if (function.on(dtype).loop == nullptr) {
    fail(ErrorKind::type, "{} {} {}", name_of(dtype),
         function.on(DType::float64).loop != nullptr &&
                 (compares || primitive.starts_with("min") || primitive.starts_with("max"))
             ? "has no order, so no"
             : "has no",
         primitive);
  }
  for (Expr& argument : arguments) argument = argument.fitted(dtype);
  return Expr({.form = Form::call,
               .dtype = function.on(dtype).result,
               .inputs = std::move(arguments),
               .primitive = &function,
               .has_width = has_width});
}

Expr where(const Expr& condition, const Expr& yes, const Expr& no) {
  const DType dtype = common_type(std::array{yes, no});
  const Expr test = condition.as(DType::boolean);
  if (test->form == Form::literal) return (test.is_true() ? yes : no).fitted(dtype);
  return Expr({.form = Form::choice,
               .dtype = dtype,
               .inputs = {test, yes.fitted(dtype), no.fitted(dtype)}});
}

Expr each(const Dense& array) {
  return Expr({.form = Form::element, .dtype = array.dtype, .arrays = {array}});
}

Expr at(const Dense& vector, const Expr& index) {
  if (index->form == Form::cast && index->inputs[0].dtype() == DType::int32) {
    return at(vector, index->inputs[0]);
  }
  if (!index.is(Variable::row)) {
    return Expr({.form = Form::at, .dtype = vector.dtype, .inputs = {index}, .arrays = {vector}});
  }
  Dense repeated = vector;
  repeated.strides[1] = 0;
  return each(repeated);
}

Expr both(const Expr& a, const Expr& b) {
  if (a.is_true() || b.is_true()) return (a.is_true() ? b : a).as(DType::boolean);
  return call("band", {a.as(DType::boolean), b.as(DType::boolean)});
}

Expr either(const Expr& a, const Expr& b) {
  return call("bor", {a.as(DType::boolean), b.as(DType::boolean)});
}

Expr differ(const Expr& a, const Expr& b) {
  Expr unequal = call("ne", {a, b});
  if (kind_of(common_type(std::array{a, b})) < Kind::real) return unequal;
  const Expr b_is_number = call("eq", {b, b});
  if (b_is_number.is_true()) return unequal;
  return both(unequal, either(call("eq", {a, a}), b_is_number));
}

}  // namespace sparsum
