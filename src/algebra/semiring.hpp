// Monoids and semirings on a value type. They supply the add and multiply of every product.
#pragma once

#include <memory>
#include <mutex>

#include "algebra/expr.hpp"
#include "algebra/printer.hpp"
#include "sparsum/algebra.hpp"

namespace sparsum {

/// The primitive's name if the expression is exactly `primitive(x, y)`, and otherwise empty.
std::string_view primitive_of(const Expr& expr);

struct Fold {
  /// Refuses a monoid that is not defined on the type.
  static Fold of(const Monoid& monoid, DType dtype);

  DType dtype() const { return add.dtype(); }
  /// True if the summand is constant and adding it again changes nothing.
  bool foregoes(const Expr& expr) const { return is_idempotent && expr.is_constant(); }
  /// True if the first summand is likely to decide a sum.
  bool exits_soon() const { return takes_any || (is_idempotent && dtype() == DType::boolean); }

  Expr add;
  /// The value of an empty sum.
  Element identity;
  /// The initial value of a sum. For the min and max of reals it is NaN, so that a sum of only NaNs
  /// does not become an infinity. "any" starts from the same value as max.
  Element start;
  /// A value that no further summand can change.
  std::optional<Element> terminal{};
  /// Adding a summand a second time changes nothing.
  bool is_idempotent = false;
  /// The summands give the same result in any order.
  bool is_exact = false;
  /// Any one summand may be the result. A kernel that cannot stop at the first takes the largest.
  bool takes_any = false;
};

/// True for the built-in monoids on truth values.
bool is_logical(const Monoid& monoid);

/// A semiring whose operands and sums all have one type. It is cheap to copy.
class Algebra {
 public:
  /// Ordinary arithmetic.
  Algebra(DType dtype = DType::float64);
  Algebra(Fold fold, const Expr& multiply);

  const Fold& fold() const { return parts_->fold; }
  const Expr& multiply() const { return parts_->multiply; }
  /// Returns the algebra with the operands of `multiply` exchanged.
  Algebra flipped() const;

  /// Kernel source that defines the type `Value`, its functions `identity` (the fold's start),
  /// `empty_sum`, `one`, `add` and `multiply`, and the macro `VALUE(name)` for the primitives.
  KernelText kernel_text() const;
  /// Bytes that are equal for two algebras only if their kernel texts are.
  const std::string& key() const;

  DType dtype;

 private:
  struct Parts {
    Fold fold;
    Expr multiply;
    mutable std::once_flag has_key{};
    mutable std::string key{};
  };

  std::shared_ptr<const Parts> parts_;
};

}  // namespace sparsum
