// Typed expression graphs. Operators, masks, casts and lookups in other matrices are all
// expressions, so they can be combined, and a kernel evaluates the combination in one pass. The CPU
// interprets an expression in batches, and a GPU compiles it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "algebra/primitives.hpp"
#include "core/dense.hpp"
#include "core/function_ref.hpp"

namespace sparsum {

/// The variables of an expression. `row` and `column` are a kernel's position in the array that it
/// runs over, where a vector counts as a column. `x`, `y`, `i` and `j` belong to operators.
enum class Variable { x, y, i, j, row, column };

class Expr {
 public:
  enum class Form {
    literal,   ///< `value`, which is compiled in.
    scalar,    ///< `value`, which is a kernel's argument.
    variable,  ///< `variable`.
    element,   ///< arrays[0] at the kernel's row and column.
    at,        ///< arrays[0] at an index, or zero if that is negative.
    search,    ///< The position of a key in the sorted arrays[0], between two bounds, or -1.
    rank,      ///< The set bits of arrays[0] before an index. arrays[1] has that count by word.
    cast,
    choice,
    call,  ///< `primitive`.
  };
  struct Node;

  /// A number without a width of its own. It takes the width of the operand that it is used with.
  Expr(const Scalar& literal);
  template <class T>
    requires std::is_arithmetic_v<T>
  Expr(T literal) : Expr(Scalar(literal)) {}
  /// A scalar passed as a kernel argument, so a new value needs no recompiling.
  static Expr scalar(const Scalar& value);
  static Expr scalar(const Element& value, DType dtype);
  static Expr literal(const Element& value, DType dtype);
  static Expr variable(Variable which, DType dtype = DType::int64);
  /// The inputs must already have the types that the node needs. Constant inputs are folded.
  explicit Expr(Node node);

  const Node& operator*() const { return *node_; }
  const Node* operator->() const { return node_.get(); }

  DType dtype() const;
  bool is_constant() const;
  /// True if the expression is a nonzero literal.
  bool is_true() const;
  bool is(Variable which) const;
  bool reads(Variable which) const;

  /// Converts the expression by the rules of `cast`.
  Expr as(DType dtype) const;
  /// Like `as`, but fails if a number without a width does not fit the type.
  Expr fitted(DType dtype) const;
  /// Returns a copy with `replace(leaf)` in place of each leaf that depends on either variable.
  Expr rewritten(Variable first, Variable second, FunctionRef<Expr(const Expr&)> replace) const;
  /// Substitutes these operands for `x` and `y`, after casting them to the variables' types.
  Expr operator()(const Expr& x, const Expr& y = false) const;
  /// Substitutes these expressions for `i` and `j`.
  Expr placed(const Expr& i, const Expr& j) const;

 private:
  std::shared_ptr<const Node> node_;
};

struct Expr::Node {
  Form form;
  DType dtype;
  std::vector<Expr> inputs{};
  std::vector<Dense> arrays{};
  const Primitive* primitive = nullptr;
  Variable variable = Variable::x;
  Element value{};
  bool has_width = true;
  /// One bit for each variable that the node depends on. An element depends on `row` and `column`.
  uint32_t variables = 0;
  /// Whether the node or one of its inputs holds a scalar or an array.
  bool has_arguments = false;
};

/// One node of an expression. `steps_of` lists the distinct nodes, each after its inputs, so the
/// last step is the whole expression.
struct Step {
  Expr expr;
  std::array<size_t, 3> inputs{};
};
std::vector<Step> steps_of(const Expr& expr);

/// A constant's value.
Scalar scalar_of(const Expr& constant);

/// The type that expressions promote to, as in NumPy.
DType common_type(std::span<const Expr> exprs);

/// Applies a primitive to promoted arguments. Functions of reals take integers as float64.
Expr call(std::string_view primitive, std::vector<Expr> arguments);
/// Applies a primitive to `x` and `y` of this type, which is the form that a reduction takes.
inline Expr binary(std::string_view primitive, DType dtype) {
  return call(primitive, {Expr::variable(Variable::x, dtype), Expr::variable(Variable::y, dtype)});
}
Expr where(const Expr& condition, const Expr& yes, const Expr& no);

/// The array's element at the kernel's position. The array has the shape that the kernel runs over.
Expr each(const Dense& array);
/// `index` is int32 or int64.
Expr at(const Dense& vector, const Expr& index);
/// The current position of a kernel that runs over a vector.
inline Expr position() { return Expr::variable(Variable::row); }

inline Expr operator+(const Expr& a, const Expr& b) { return call("plus", {a, b}); }
inline Expr operator-(const Expr& a, const Expr& b) { return call("minus", {a, b}); }
inline Expr operator*(const Expr& a, const Expr& b) { return call("times", {a, b}); }
inline Expr operator/(const Expr& a, const Expr& b) { return call("div", {a, b}); }
inline Expr operator>(const Expr& a, const Expr& b) { return call("gt", {a, b}); }
inline Expr operator>=(const Expr& a, const Expr& b) { return call("ge", {a, b}); }
inline Expr operator!(const Expr& a) { return call("bnot", {a.as(DType::boolean)}); }
Expr both(const Expr& a, const Expr& b);
Expr either(const Expr& a, const Expr& b);
/// True where the two differ. All NaNs count as equal.
Expr differ(const Expr& a, const Expr& b);

}  // namespace sparsum
