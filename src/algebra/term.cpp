#include "algebra/term.hpp"

#include <algorithm>

#include "algebra/interpreter.hpp"
#include "core/error.hpp"

namespace sparsum {
namespace {

using Form = Term::Form;

Term::Node number(Form form, const Scalar& scalar) {
  return std::visit(
      [&]<class T>(T value) {
        return Term::Node{
            .form = form, .dtype = dtype_of<T>(), .value = Element::of(value), .has_width = false};
      },
      scalar.value());
}

uint32_t bit_of(Variable variable) { return 1U << static_cast<int>(variable); }

Term::Node folded(Term::Node node) {
  node.variables = node.form == Form::variable ? bit_of(node.variable) : 0;
  if (node.form == Form::element) node.variables = bit_of(Variable::row) | bit_of(Variable::column);
  for (const Term& input : node.inputs) node.variables |= input->variables;
  const Loop loop = node.variables == 0 ? loop_of(node) : nullptr;
  if (loop == nullptr || !std::ranges::all_of(node.inputs, &Term::is_constant)) return node;
  Term::Node constant{.form = Form::literal, .dtype = node.dtype, .has_width = node.has_width};
  std::array<const void*, 3> inputs{};
  for (size_t n = 0; n < node.inputs.size(); ++n) {
    inputs[n] = node.inputs[n]->value.bytes.data();
    if (node.inputs[n]->form == Form::scalar) constant.form = Form::scalar;
  }
  loop(1, inputs.data(), constant.value.bytes.data());
  constant.value.size = static_cast<int>(size_of(node.dtype));
  return constant;
}

size_t add_steps(const Term& term, std::vector<Step>& steps) {
  const auto known = std::ranges::find(steps, &*term, [](const Step& s) { return &*s.term; });
  if (known != steps.end()) return known - steps.begin();
  Step step{term};
  for (size_t n = 0; n < term->inputs.size(); ++n) {
    step.inputs[n] = add_steps(term->inputs[n], steps);
  }
  steps.push_back(std::move(step));
  return steps.size() - 1;
}

bool any_has_width(std::span<const Term> terms) {
  return std::ranges::any_of(terms, [](const Term& term) { return term->has_width; });
}

bool is_literal(const Term& term, double value) {
  return term->form == Form::literal && kind_of(term.dtype()) != Kind::complex &&
         term.as(DType::float64)->value.as<double>() == value;
}

}  // namespace

Term::Term(Node node) : node_(std::make_shared<const Node>(folded(std::move(node)))) {}

Term::Term(const Scalar& literal) : Term(number(Form::literal, literal)) {}

Term Term::scalar(const Scalar& value) { return Term(number(Form::scalar, value)); }

Term Term::scalar(const Element& value, DType dtype) {
  return Term({.form = Form::scalar, .dtype = dtype, .value = value});
}

Term Term::literal(const Element& value, DType dtype) {
  return Term({.form = Form::literal, .dtype = dtype, .value = value});
}

Term Term::variable(Variable which, DType dtype) {
  return Term({.form = Form::variable, .dtype = dtype, .variable = which});
}

DType Term::dtype() const { return node_->dtype; }

bool Term::is_constant() const { return node_->form <= Form::scalar; }

bool Term::is_true() const { return node_->form == Form::literal && !is_zero(scalar_of(*this)); }

bool Term::is(Variable which) const {
  return node_->form == Form::variable && node_->variable == which;
}

bool Term::reads(Variable which) const { return (node_->variables & bit_of(which)) != 0; }

Term Term::as(DType dtype) const {
  if (dtype == node_->dtype && node_->has_width) return *this;
  // A value that was only widened comes back as it was.
  if (node_->form == Form::cast && node_->inputs[0].dtype() == dtype &&
      promote(dtype, node_->dtype) == node_->dtype && dtype != DType::int64) {
    return node_->inputs[0];
  }
  return Term({.form = Form::cast, .dtype = dtype, .inputs = {*this}});
}

Term Term::fitted(DType dtype) const {
  if (node_->has_width) return as(dtype);
  return Term(
      {.form = node_->form, .dtype = dtype, .value = Element::from(scalar_of(*this), dtype)});
}

Term Term::rewritten(Variable first, Variable second,
                     FunctionRef<Term(const Term&)> replace) const {
  if (!reads(first) && !reads(second)) return *this;
  if (node_->inputs.empty()) return replace(*this);
  std::vector<Step> parts = steps_of(*this);
  for (auto& [term, inputs] : parts) {
    if (!term.reads(first) && !term.reads(second)) continue;
    if (term->inputs.empty()) {
      term = replace(term);
    } else if (term->form == Form::cast) {
      term = parts[inputs[0]].term.as(term.dtype());
    } else if (term->form == Form::at) {
      term = at(term->arrays[0], parts[inputs[0]].term);
    } else {
      Node node = *term;
      for (size_t n = 0; n < node.inputs.size(); ++n) node.inputs[n] = parts[inputs[n]].term;
      term = Term(std::move(node));
    }
  }
  return parts.back().term;
}

Term Term::operator()(const Term& x, const Term& y) const {
  return rewritten(Variable::x, Variable::y, [&](const Term& leaf) {
    return (leaf.is(Variable::x) ? x : y).fitted(leaf.dtype());
  });
}

Term Term::placed(const Term& i, const Term& j) const {
  return rewritten(Variable::i, Variable::j, [&](const Term& leaf) {
    return (leaf.is(Variable::i) ? i : j).as(DType::int64);
  });
}

std::vector<Step> steps_of(const Term& term) {
  std::vector<Step> steps;
  steps.reserve(16);
  add_steps(term, steps);
  return steps;
}

Scalar scalar_of(const Term& constant) {
  return dispatch(constant.dtype(), [&]<class T>() -> Scalar { return constant->value.as<T>(); });
}

DType common_type(std::span<const Term> terms) {
  DType dtype = DType::boolean;
  for (const Term& term : terms) {
    if (term->has_width) dtype = promote(dtype, term.dtype());
  }
  for (const Term& term : terms) {
    if (!term->has_width) dtype = promote(dtype, scalar_of(term));
  }
  return dtype;
}

Term call(std::string_view primitive, std::vector<Term> arguments) {
  const Primitive& function = *find_primitive(primitive);
  DType dtype = common_type(arguments);
  if (primitive == "pow" && is_literal(arguments[1], 2) && arguments[0]->has_width) {
    const Term base = arguments[0].as(dtype);
    return base * base;
  }
  const bool has_width = any_has_width(arguments);
  const bool compares = function.on(DType::int64).loop != nullptr &&
                        function.on(DType::int64).result == DType::boolean;
  for (const Term& argument : arguments) {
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
                 (compares || primitive == "min" || primitive == "max")
             ? "has no order, so no"
             : "has no",
         primitive);
  }
  for (Term& argument : arguments) argument = argument.fitted(dtype);
  return Term({.form = Form::call,
               .dtype = function.on(dtype).result,
               .inputs = std::move(arguments),
               .primitive = &function,
               .has_width = has_width});
}

Term where(const Term& condition, const Term& yes, const Term& no) {
  const DType dtype = common_type(std::array{yes, no});
  const Term test = condition.as(DType::boolean);
  if (test->form == Form::literal) return (test.is_true() ? yes : no).fitted(dtype);
  return Term({.form = Form::choice,
               .dtype = dtype,
               .inputs = {test, yes.fitted(dtype), no.fitted(dtype)}});
}

Term each(const Dense& array) {
  return Term({.form = Form::element, .dtype = array.dtype, .arrays = {array}});
}

Term at(const Dense& vector, const Term& index) {
  if (index->form == Form::cast && index->inputs[0].dtype() == DType::int32) {
    return at(vector, index->inputs[0]);
  }
  if (!index.is(Variable::row)) {
    return Term({.form = Form::at, .dtype = vector.dtype, .inputs = {index}, .arrays = {vector}});
  }
  Dense repeated = vector;
  repeated.strides[1] = 0;
  return each(repeated);
}

Term both(const Term& a, const Term& b) {
  if (a.is_true() || b.is_true()) return (a.is_true() ? b : a).as(DType::boolean);
  return call("band", {a.as(DType::boolean), b.as(DType::boolean)});
}

Term either(const Term& a, const Term& b) {
  return call("bor", {a.as(DType::boolean), b.as(DType::boolean)});
}

Term differ(const Term& a, const Term& b) {
  Term unequal = call("ne", {a, b});
  if (kind_of(common_type(std::array{a, b})) < Kind::real) return unequal;
  const Term b_is_number = call("eq", {b, b});
  if (b_is_number.is_true()) return unequal;
  return both(unequal, either(call("eq", {a, a}), b_is_number));
}

}  // namespace sparsum
