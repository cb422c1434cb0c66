#include "algebra/semiring.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "algebra/key.hpp"
#include "algebra/parser.hpp"
#include "core/error.hpp"

namespace sparsum {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// An infinity stands for the end of the type's range.
struct BuiltIn {
  std::string_view name;
  std::string_view primitive;
  double identity;
  std::optional<double> terminal;
  bool is_logical = false;
};

// The logical monoids receive only zeros and ones, of any type.
constexpr auto built_ins = std::to_array<BuiltIn>({
    {"plus", "plus", 0, {}},
    {"times", "times", 1, 0},
    {"min", "min", infinity, -infinity},
    {"max", "max", -infinity, infinity},
    {"minimum", "minimum", infinity, -infinity},
    {"maximum", "maximum", -infinity, infinity},
    {"any", "max", -infinity, infinity},
    {"or", "max", 0, 1, true},
    {"and", "min", 1, 0, true},
    {"xor", "ne", 0, {}, true},
    {"xnor", "eq", 1, {}, true},
    {"bor", "bor", 0, -1},
    {"band", "band", -1, 0},
    {"bxor", "bxor", 0, {}},
});

const BuiltIn& built_in(const Monoid& monoid) {
  const auto* const found = std::ranges::find(built_ins, monoid.op.text, &BuiltIn::name);
  if (found != built_ins.end()) return *found;
  std::string names;
  for (const BuiltIn& known : built_ins) names += fmt::format("{}, ", known.name);
  fail(ErrorKind::value,
       "unknown monoid '{:.40}'; the monoids are {}and an operator with its identity",
       monoid.op.text, names);
}

Element element_of(double value, DType dtype) {
  if (std::isfinite(value)) return Expr(static_cast<int64_t>(value)).as(dtype)->value;
  return (dtype == DType::boolean ? Expr(value > 0) : Expr(value)).as(dtype)->value;
}

}  // namespace

Semiring::Semiring(const std::string& name)
    : add(name.substr(0, name.find('_'))), multiply(name.substr(name.find('_') + 1)) {
  operation("Semiring", [&] {
    if (name.find('_') == std::string::npos) {
      fail(ErrorKind::value, "'{:.40}' is not a monoid's name and an operator's, such as min_plus",
           name);
    }
  });
}

std::string_view primitive_of(const Expr& expr) {
  const bool is_plain = expr->form == Expr::Form::call && expr->inputs.size() == 2 &&
                        expr->inputs[0].is(Variable::x) && expr->inputs[1].is(Variable::y);
  return is_plain ? expr->primitive->name : "";
}

bool is_logical(const Monoid& monoid) { return !monoid.identity && built_in(monoid).is_logical; }

Fold Fold::of(const Monoid& monoid, DType dtype) {
  if (monoid.identity) {
    const Expr add = parse(monoid.op, dtype, {});
    if (kind_of(add.dtype()) > kind_of(dtype)) {
      fail(ErrorKind::type, "the monoid turns {} into {}; give a dtype that it keeps",
           name_of(dtype), name_of(add.dtype()));
    }
    const auto* const real = std::get_if<double>(&monoid.identity->value());
    const Element identity = real != nullptr && std::isinf(*real)
                                 ? element_of(*real, dtype)
                                 : Element::from(*monoid.identity, dtype);
    return {add.as(dtype), identity, identity};
  }

  const BuiltIn& known = built_in(monoid);
  const Expr add = binary(known.primitive, dtype);
  const bool chooses = known.primitive == "min" || known.primitive == "max";
  const bool rounds = kind_of(dtype) >= Kind::real && !chooses && !known.is_logical;
  Fold fold{add.as(dtype), element_of(known.identity, dtype), element_of(known.identity, dtype)};
  if (chooses && kind_of(dtype) == Kind::real) fold.start = Expr(NAN).as(dtype)->value;
  if (known.terminal && !rounds) fold.terminal = element_of(*known.terminal, dtype);
  if (known.name == "plus" && dtype == DType::boolean) fold.terminal = Element::of(true);
  fold.is_idempotent = fold.terminal && (known.name != "times" || dtype == DType::boolean);
  fold.is_exact = !rounds;
  fold.takes_any = known.name == "any";
  if (fold.takes_any) fold.identity = element_of(0, dtype);
  return fold;
}

Algebra::Algebra(DType dtype) : dtype(dtype) {
  static const auto& ordinary = *[] {
    auto* const all = new std::vector<Algebra>;
    for (size_t n = 0; n < type_count; ++n) {
      const auto type = static_cast<DType>(n);
      all->emplace_back(Fold::of("plus", type),
                        Expr::variable(Variable::x, type) * Expr::variable(Variable::y, type));
    }
    return all;
  }();
  require_arithmetic(dtype);
  parts_ = ordinary.at(static_cast<size_t>(dtype)).parts_;
}

Algebra::Algebra(Fold fold, const Expr& multiply)
    : dtype(fold.dtype()), parts_(new Parts{std::move(fold), multiply.as(dtype)}) {}

Algebra Algebra::flipped() const {
  const std::string_view primitive = primitive_of(multiply());
  if (primitive == "times" || primitive == "saturating_plus") return *this;
  return {fold(),
          multiply()(Expr::variable(Variable::y, dtype), Expr::variable(Variable::x, dtype))};
}

const std::string& Algebra::key() const {
  std::call_once(parts_->has_key, [&] {
    Key key;
    key.add(dtype, fold().start, fold().identity, fold().add, multiply());
    parts_->key = std::move(key).bytes();
  });
  return parts_->key;
}

KernelText Algebra::kernel_text() const {
  KernelText text;
  text.types = 1U << static_cast<int>(dtype);
  text.definitions =
      fmt::format(R"(typedef {} Value;
#define VALUE(function) function##{}
#define READS_Y {:d}
FUNCTION Value identity() {{ return {}; }}
FUNCTION Value empty_sum() {{ return {}; }}
FUNCTION Value one() {{ return {}; }}
)",
                  kernel_type(dtype), name_of(dtype), multiply().reads(Variable::y),
                  kernel_literal(fold().start, dtype), kernel_literal(fold().identity, dtype),
                  kernel_literal(Element::from(1, dtype), dtype));
  text += print_function("add", fold().add, dtype);
  text += print_function("multiply", multiply(), dtype);
  return text;
}

}  // namespace sparsum
