#include "engine/triangular.hpp"

#include "ops/primitives/copy.hpp"
#include "ops/primitives/evaluate.hpp"
#include "ops/structure/compressed.hpp"
#include "ops/triangular/sweep.hpp"

namespace sparsum::dropin {

TriangularSolver::TriangularSolver(const Foreign& a, Form form)
    : a_(a), form_(form), scaled_(Dense::allocate(a.runtime(), {a.rows}, a.dtype)) {
  take_values(a.values);
}

void TriangularSolver::take_values(const Buffer& values) {
  Foreign a = a_;
  a.values = values;
  const Compressed rows =
      arranged(unwrap(canonical(rebased(a, 0, 0), a)), form_.transposes, a.dtype);
  if (!sweep_) sweep_ = sweep_of(rows.csr, form_.is_lower != form_.transposes);
  values_ = copy_as(*rows.values, a.dtype, form_.conjugates);
  const auto diagonal =
      form_.has_unit_diagonal ? std::nullopt : std::optional(diagonal_of({rows.csr, values_}));
  const Substitution fresh = sweep_->substitution(values_, {diagonal}, room_);
  if (!substitution_) substitution_ = fresh;
}

void TriangularSolver::take_diagonal(const Buffer& diagonal) {
  if (form_.has_unit_diagonal) return;
  sweep_->substitution(
      values_, {copy_as(Dense::vector(diagonal, a_.rows, a_.dtype), a_.dtype, form_.conjugates)},
      room_);
}

void TriangularSolver::solve(const std::optional<Expr>& alpha, const Dense& b,
                             const Dense& x) const {
  const bool copies = alpha || overlap(b, x);
  if (copies) map_into(scaled_, alpha ? *alpha * each(b) : each(b));
  substitution_(copies ? scaled_ : b, x);
}

}  // namespace sparsum::dropin
