#include "core/dtype.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "sparsum/detail/tables.hpp"

namespace sparsum {
namespace {

constexpr std::array<std::string_view, 4> kind_names = {"boolean", "integer", "real", "complex"};

struct TypeFacts : detail::TypeInfo {
  std::string_view kernel_name;
  Kind kind;
  DType real;
  int digits;  ///< The binary digits that the type, or each of its two parts, holds exactly.
  bool is_signed;
};

template <class T>
struct RealPart {
  using Type = T;
};
template <class T>
struct RealPart<std::complex<T>> {
  using Type = T;
};

template <class T>
constexpr TypeFacts facts_from(const ValueType<T>& row) {
  using Real = typename RealPart<T>::Type;
  using Limits = std::numeric_limits<Real>;
  Kind kind = Limits::is_integer ? Kind::integer : Kind::real;
  if (is_complex<T>) kind = Kind::complex;
  if (std::same_as<T, bool>) kind = Kind::boolean;
  const char code =
      kind == Kind::integer && !Limits::is_signed ? 'u' : "bifc"[static_cast<int>(kind)];
  return {{dtype_of<T>(), row.name, code, sizeof(T)},
          row.kernel_name,
          kind,
          dtype_of<Real>(),
          Limits::digits,
          Limits::is_signed};
}

constexpr TypeFacts narrow_facts(DType dtype, std::string_view name, int digits) {
  return {{dtype, name, 'f', 2}, "u16", Kind::real, dtype, digits, true};
}

constexpr auto type_facts = std::apply(
    [](const auto&... rows) {
      return std::array{facts_from(rows)..., narrow_facts(DType::float16, "float16", 11),
                        narrow_facts(DType::bfloat16, "bfloat16", 8)};
    },
    type_table);
static_assert(std::ranges::all_of(type_facts, [](const TypeFacts& type) {
  return &type == &type_facts.at(static_cast<size_t>(type.dtype));
}));

constexpr const TypeFacts& facts_of(DType dtype) {
  return type_facts.at(static_cast<size_t>(dtype));
}

/// Returns the smallest type of this kind that holds every value of both types. If none does, it
/// returns the widest type of the kind.
constexpr DType holding(Kind kind, const TypeFacts& a, const TypeFacts& b) {
  const auto rank = [&](const TypeFacts& type) {
    const bool holds = type.digits >= std::max(a.digits, b.digits) &&
                       (type.is_signed || !(a.is_signed || b.is_signed));
    return std::tuple(type.kind != kind, !holds, holds ? type.digits : -type.digits);
  };
  return std::ranges::min(std::span(type_facts).first(type_count), {}, rank).dtype;
}

constexpr auto promotions = [] {
  std::array<std::array<DType, type_count>, type_count> table{};
  for (size_t i = 0; i < type_count; ++i) {
    for (size_t j = 0; j < type_count; ++j) {
      table[i][j] =
          holding(std::max(type_facts[i].kind, type_facts[j].kind), type_facts[i], type_facts[j]);
    }
  }
  return table;
}();

Kind kind_of(const Scalar& scalar) { return static_cast<Kind>(scalar.value().index()); }

}  // namespace

std::span<const detail::TypeInfo> detail::value_types() { return stored_types().first(type_count); }

std::span<const detail::TypeInfo> detail::stored_types() {
  static constexpr auto types = std::apply(
      [](const auto&... facts) { return std::array{static_cast<const TypeInfo&>(facts)...}; },
      type_facts);
  return types;
}

std::string_view name_of(DType dtype) { return facts_of(dtype).name; }
std::string_view kernel_type(DType dtype) { return facts_of(dtype).kernel_name; }
int64_t size_of(DType dtype) { return facts_of(dtype).size; }
Kind kind_of(DType dtype) { return facts_of(dtype).kind; }
DType real_type(DType dtype) { return facts_of(dtype).real; }

DType dtype_named(std::string_view name) {
  return operation("dtype_named", [&] {
    const auto* const found = std::ranges::find(type_facts, name, &TypeFacts::name);
    if (found != type_facts.end()) return found->dtype;
    std::array<std::string_view, type_facts.size()> names;
    std::ranges::transform(type_facts, names.begin(), &TypeFacts::name);
    fail(ErrorKind::type, "unknown type '{}'; the types are {}", name, fmt::join(names, ", "));
  });
}

void refuse_narrow(DType dtype) {
  fail(ErrorKind::type,
       "{} is only for copies, conversions, attention and plain products with dense arrays; use "
       "astype for float32",
       name_of(dtype));
}

DType promote(DType a, DType b) {
  require_arithmetic(std::max(a, b));
  return promotions.at(static_cast<size_t>(a)).at(static_cast<size_t>(b));
}

DType promote(DType a, const Scalar& b) {
  const Kind kind = kind_of(b);
  if (kind <= kind_of(a)) return a;
  if (kind_of(a) == Kind::real) return holding(kind, facts_of(a), facts_of(a));
  return std::visit([]<class T>(T) { return dtype_of<T>(); }, b.value());
}

Element Element::from(const Scalar& scalar, DType dtype) {
  return dispatch(dtype, [&]<class T>() {
    return std::visit(
        [&]<class Given>(Given given) {
          const T value = cast<T>(given);
          const bool may_round = !std::integral<T> && kind_of(scalar) <= kind_of(dtype);
          if (may_round || cast<Given>(value) == given) return of(value);
          if constexpr (std::same_as<Given, int64_t>) {
            fail(ErrorKind::value, "the scalar {} does not fit {}", given, name_of(dtype));
          }
          fail(ErrorKind::type, "a {} scalar does not fit {}",
               kind_names.at(scalar.value().index()), name_of(dtype));
        },
        scalar.value());
  });
}

bool is_zero(const Scalar& scalar) {
  return std::visit([](auto value) { return !cast<bool>(value); }, scalar.value());
}

}  // namespace sparsum
