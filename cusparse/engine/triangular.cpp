#include "engine/triangular.hpp"

#include "ops/primitives/copy.hpp"
#include "ops/primitives/evaluate.hpp"
#include "ops/structure/compressed.hpp"
#include "ops/triangular/sweep.hpp"

namespace sparsum::dropin {

TriangularSolver::TriangularSolver(const Foreign& a, Form form)
    : a_(a),
      form_(form),
      diagonal_(Dense::allocate(a.runtime(), {a.rows}, a.dtype)),
      room_(Dense::allocate(a.runtime(), {a.rows}, a.dtype)) {
  take_values(a.values);
}

void TriangularSolver::take_values(const Buffer& values) {
  Foreign a = a_;
  a.values = values;
  const Compressed rows =
      arranged(unwrap(canonical(rebased(a, 0, 0), a)), form_.transposes, a.dtype);
  if (!sweep_) {
    sweep_ = sweep_of(rows.csr, form_.is_lower != form_.transposes);
    values_ = Dense::allocate(a.runtime(), {rows.csr.nnz}, a.dtype);
    substitution_ = sweep_->substitution(
        values_, form_.has_unit_diagonal ? std::nullopt : std::optional(diagonal_));
  }
  copy_into(values_, *rows.values, form_.conjugates);
  if (!form_.has_unit_diagonal) copy_into(diagonal_, diagonal_of({rows.csr, values_}));
}

void TriangularSolver::take_diagonal(const Buffer& diagonal) {
  copy_into(diagonal_, Dense::vector(diagonal, a_.rows, a_.dtype), form_.conjugates);
}

void TriangularSolver::solve(const std::optional<Expr>& alpha, const Dense& b,
                             const Dense& x) const {
  const bool copies = alpha || overlap(b, x);
  if (copies) map_into(room_, alpha ? *alpha * each(b) : each(b));
  substitution_(copies ? room_ : b, x);
}

}  // namespace sparsum::dropin
