// Typed expressions. An operator, a mask, a cast and a lookup in another matrix are all terms, so
// they compose freely, and a kernel that takes a term does them all in one pass. The CPU interprets
// a term in batches, and a GPU compiles it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "algebra/primitives.hpp"
#include "core/dense.hpp"
#include "core/function_ref.hpp"

namespace sparsum {

/// What a term may be a function of. `row` and `column` are a kernel's place in the array that it
/// runs over, where a vector is a column. The others are an operator's.
enum class Variable { x, y, i, j, row, column };

class Term {
 public:
  enum class Form {
    literal,   ///< `value`, which is compiled in.
    scalar,    ///< `value`, which is a kernel's argument.
    variable,  ///< `variable`.
    element,   ///< arrays[0] at the kernel's row and column.
    at,        ///< arrays[0] at an index, or zero if that is negative.
    search,    ///< Where the ascending arrays[0] holds a key between two bounds, or -1.
    rank,      ///< How many bits of arrays[0] are set before an index; arrays[1] has it by word.
    cast,
    choice,
    call,  ///< `primitive`.
  };
  struct Node;

  /// A number without a width, which takes that of what it meets.
  Term(const Scalar& literal);
  template <class T>
    requires std::is_arithmetic_v<T>
  Term(T literal) : Term(Scalar(literal)) {}
  /// The same for one whose value must not cost a compilation.
  static Term scalar(const Scalar& value);
  static Term scalar(const Element& value, DType dtype);
  static Term literal(const Element& value, DType dtype);
  static Term variable(Variable which, DType dtype = DType::int64);
  /// From inputs that have the types it needs. If they are constants, so is the term.
  explicit Term(Node node);

  const Node& operator*() const { return *node_; }
  const Node* operator->() const { return node_.get(); }

  DType dtype() const;
  bool is_constant() const;
  /// Whether it is a literal, and not zero.
  bool is_true() const;
  bool is(Variable which) const;
  bool reads(Variable which) const;

  /// Cast by the rules of `cast`.
  Term as(DType dtype) const;
  /// The same, except that a number without a width must fit.
  Term fitted(DType dtype) const;
  /// With `replace(leaf)` for each leaf that depends on one of the two variables.
  Term rewritten(Variable first, Variable second, FunctionRef<Term(const Term&)> replace) const;
  /// An operator on these operands, which are cast to its types.
  Term operator()(const Term& x, const Term& y = false) const;
  /// With these for its `i` and `j`.
  Term placed(const Term& i, const Term& j) const;

 private:
  std::shared_ptr<const Node> node_;
};

struct Term::Node {
  Form form;
  DType dtype;
  std::vector<Term> inputs{};
  std::vector<Dense> arrays{};
  const Primitive* primitive = nullptr;
  Variable variable = Variable::x;
  Element value{};
  bool has_width = true;
  /// A bit for each variable that it depends on. An element depends on the row and the column.
  uint32_t variables = 0;
};

/// A term as a list of its distinct parts, each after its inputs. The last is the whole.
struct Step {
  Term term;
  std::array<size_t, 3> inputs{};
};
std::vector<Step> steps_of(const Term& term);

/// A constant's value.
Scalar scalar_of(const Term& constant);

/// The type that terms promote to, as in NumPy.
DType common_type(std::span<const Term> terms);

/// A primitive on promoted arguments. Functions of reals take integers as float64.
Term call(std::string_view primitive, std::vector<Term> arguments);
/// A primitive on `x` and `y` of this type, as a reduction takes it.
inline Term binary(std::string_view primitive, DType dtype) {
  return call(primitive, {Term::variable(Variable::x, dtype), Term::variable(Variable::y, dtype)});
}
Term where(const Term& condition, const Term& yes, const Term& no);

/// The element at a kernel's place, of an array with the shape that it runs over.
Term each(const Dense& array);
/// `index` is int32 or int64.
Term at(const Dense& vector, const Term& index);
/// A vector's position in a kernel that runs over one.
inline Term position() { return Term::variable(Variable::row); }

inline Term operator+(const Term& a, const Term& b) { return call("plus", {a, b}); }
inline Term operator-(const Term& a, const Term& b) { return call("minus", {a, b}); }
inline Term operator*(const Term& a, const Term& b) { return call("times", {a, b}); }
inline Term operator/(const Term& a, const Term& b) { return call("div", {a, b}); }
inline Term operator>(const Term& a, const Term& b) { return call("gt", {a, b}); }
inline Term operator>=(const Term& a, const Term& b) { return call("ge", {a, b}); }
inline Term operator!(const Term& a) { return call("bnot", {a.as(DType::boolean)}); }
Term both(const Term& a, const Term& b);
Term either(const Term& a, const Term& b);
/// Whether the two differ, where one NaN is like another.
Term differ(const Term& a, const Term& b);

}  // namespace sparsum
