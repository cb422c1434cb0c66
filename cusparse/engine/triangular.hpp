#pragma once

#include "backend/triangular.hpp"
#include "engine/foreign.hpp"

namespace sparsum::dropin {

/// A triangle of the caller's matrix, analysed as a `TriangularPlan` does it. Unlike a plan, it
/// lets a zero on the diagonal give infinities.
class TriangularSolver {
 public:
  struct Form {
    bool is_lower;  ///< Of the stored matrix.
    bool has_unit_diagonal;
    bool transposes;
    bool conjugates;
  };

  /// The matrix is square and has rows. The solver takes a snapshot of its values.
  TriangularSolver(const Foreign& a, Form form);

  const Foreign& matrix() const { return a_; }
  Form form() const { return form_; }

  /// The values are in the order of the matrix's own.
  void take_values(const Buffer& values);
  void take_diagonal(const Buffer& diagonal);

  /// Solves for alpha · b, without allocating or waiting. x may be b.
  void solve(const std::optional<Expr>& alpha, const Dense& b, const Dense& x) const;

 private:
  Foreign a_;
  Form form_;
  std::shared_ptr<const Sweep> sweep_;
  Dense values_;
  /// A captured graph may hold the address of the substitution's values, so new ones overwrite
  /// them.
  Buffer room_;
  Dense scaled_;
  Substitution substitution_;
};

}  // namespace sparsum::dropin
