// The public `TriangularPlan` and `solve_triangular`.
#include "core/error.hpp"
#include "ops/base/operands.hpp"
#include "ops/base/systems.hpp"
#include "ops/base/value_guard.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/evaluate.hpp"
#include "ops/structure/compressed.hpp"
#include "ops/triangular/sweep.hpp"
#include "sparsum/triangular.hpp"

namespace sparsum {

struct detail::TriangularPlanState {
  TriangularPlanState(const SparseMatrix& a, const TriangularOptions& given);

  /// Changes nothing if it fails.
  void take_values(const Matrix& a);
  Array solve(const Dense& b, const std::optional<Array>& out) const;

  TriangularOptions options;
  DType dtype;
  Csr pattern;
  std::shared_ptr<const Sweep> sweep;  ///< Null if the matrix has no rows.
  Substitution substitution;
  ValueGuard guard;
  ForkSafeMutex mutex;
};

namespace {

/// The first row with an entry above the diagonal, or else below it.
std::optional<int64_t> first_row_beyond(const Csr& a, bool above) {
  const Expr begin = each(a.offset_array().slice(0, a.rows));
  const Expr end = each(a.offset_array().slice(1, a.rows + 1));
  const Expr column = at(a.column_array(), where(end > begin, above ? end - 1 : begin, -1));
  return first_without(a.runtime(), a.rows,
                       !both(end > begin, above ? column > position() : position() > column));
}

bool is_lower_triangle(const Csr& a) {
  const auto above = first_row_beyond(a, true);
  if (!above) return true;
  const auto below = first_row_beyond(a, false);
  if (!below) return false;
  fail(ErrorKind::value,
       "the matrix has an entry above the diagonal in row {}, and one below it in row {}; give {} "
       "to use one triangle",
       *above, *below, mention::option("lower", "lower"));
}

}  // namespace

detail::TriangularPlanState::TriangularPlanState(const SparseMatrix& a,
                                                 const TriangularOptions& given)
    : options(given), dtype(given.dtype.value_or(computed_as(a.dtype()))) {
  require_floating(given.dtype);
  require_square("the matrix", a.shape());
  unwrap(a).runtime().require(dtype);
  unwrap(a).runtime().refuse_capture("making a plan");
  pattern = arranged(unwrap(a), false, std::nullopt).csr;
  if (a.rows() == 0) return;
  sweep = sweep_of(pattern, given.lower ? *given.lower : is_lower_triangle(pattern));
}

void detail::TriangularPlanState::take_values(const Matrix& a) {
  if (a.values) require_kind("the matrix", a.values->dtype, dtype);
  if (!sweep) return;
  const Compressed rows = arranged(a, false, dtype);
  std::optional<Dense> diagonal;
  if (!options.unit_diagonal) {
    diagonal = diagonal_of(rows);
    if (const auto row = first_without(a.runtime(), pattern.rows, each(*diagonal))) {
      fail(ErrorKind::value, "the triangle is singular, because row {} has a zero on the diagonal",
           mention::index(*row));
    }
  }
  substitution = sweep->substitution(*rows.values, {diagonal});
}

Array detail::TriangularPlanState::solve(const Dense& b, const std::optional<Array>& out) const {
  Runtime& runtime = pattern.runtime();
  require_columns("b", b, runtime, pattern.rows);
  require_kind("b", b.dtype, dtype);
  if (!options.dtype) require_no_promotion(b.dtype, dtype, "the plan");
  require_fit(out, runtime, b.public_shape(), dtype);
  const Array x = out ? *out : wrap(Dense::allocate(runtime, b.public_shape(), dtype));
  if (out) note_write(unwrap(x));
  substitute(substitution, b, unwrap(x));
  return x;
}

namespace {

void take_and_guard(detail::TriangularPlanState& plan, const Matrix& a) {
  ValueGuard guard(a, "the plan");
  guard.keep_copy();
  plan.take_values(a);
  plan.guard = std::move(guard);
}

}  // namespace

TriangularPlan::TriangularPlan(const SparseMatrix& a, const TriangularOptions& options) {
  operation("TriangularPlan", [&] {
    state_ = std::make_shared<detail::TriangularPlanState>(a, options);
    take_and_guard(*state_, unwrap(a));
  });
}

Array TriangularPlan::operator()(const Array& b, const SubstitutionOptions& options) const {
  return operation("TriangularPlan", [&] {
    const std::lock_guard lock(state_->mutex);
    // A replay could not notice that the values have changed.
    if (state_->guard.matrix()) {
      state_->pattern.runtime().refuse_capture("a triangular solve whose matrix still exists");
    }
    if (state_->guard.may_differ()) take_and_guard(*state_, *state_->guard.matrix());
    return state_->solve(unwrap(b), options.out);
  });
}

void TriangularPlan::update(const SparseMatrix& a) {
  operation("TriangularPlan::update", [&] {
    require_pattern(a, state_->pattern);
    const std::lock_guard lock(state_->mutex);
    take_and_guard(*state_, unwrap(a));
  });
}

Device TriangularPlan::device() const { return wrap(state_->pattern.runtime()); }

MatrixShape TriangularPlan::shape() const { return {state_->pattern.rows, state_->pattern.cols}; }

DType TriangularPlan::dtype() const { return state_->dtype; }

Array solve_triangular(const SparseMatrix& a, const Array& b, const TriangularOptions& how,
                       const SubstitutionOptions& options) {
  return operation("solve_triangular", [&] {
    TriangularOptions promoted = how;
    if (!how.dtype) promoted.dtype = computed_as(promote(a.dtype().value_or(b.dtype()), b.dtype()));
    detail::TriangularPlanState plan(a, promoted);
    plan.take_values(unwrap(a));
    return plan.solve(unwrap(b), options.out);
  });
}

}  // namespace sparsum
