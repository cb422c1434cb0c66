// The smoothed interpolation is P = (I − ω W F) T. T is the tentative one, W holds the level's
// weights, and F is A without its weak entries. Keeping those would fill the coarse matrices of an
// anisotropic problem.
#include "solve/multigrid/coarsening.hpp"

namespace sparsum::amg {
namespace {

/// The usual 4 / 3 assumes that the largest eigenvalue of W F is one, but that is only a bound.
constexpr double damping = 1.5;

Dense steps_of(const Level& level, const Aggregates& aggregates) {
  return level.a->per_row(where(each(aggregates.is_coupled), -damping * each(level.weights), 0));
}

/// The weak entries move to the diagonal, so that F and A agree on the near-null vector.
Rows filtered_step(const Level& level, const Aggregates& aggregates, const Dense& near_null) {
  const LocalRows& f = *aggregates.strong;
  const Dense b = f.per_row(where(each(aggregates.is_coupled), each(near_null), 0));
  const Expr moved = (each(level.a->apply(b)) - each(f.apply(b))) * inverse_or_zero(each(b));
  const Dense steps = steps_of(level, aggregates);
  const Dense identity = f.per_row(1 + each(steps) * moved);
  return f.with_values(
      f.per_entry(f.at_row(steps) * f.value() + where(f.is_diagonal(), f.at_row(identity), 0)));
}

Rows plain_step(const Level& level, const Aggregates& aggregates) {
  const LocalRows& a = *level.a;
  const Dense steps = steps_of(level, aggregates);
  return a.with_values(
      a.per_entry(a.is_diagonal().as(level.dtype()) + a.at_row(steps) * a.value()));
}

}  // namespace

Interpolation smoothed_interpolation(const Level& level, const Aggregates& aggregates,
                                     const NearNull& near_null) {
  Interpolation result = tentative_interpolation(level, aggregates, near_null);
  // No diagonal could make up for the weak entries on several vectors at once.
  const bool filters = near_null.is_scalar() && aggregates.strong->whole.nnz < level.a->whole.nnz;
  const Rows step = filters ? filtered_step(level, aggregates, near_null.vectors.front())
                            : plain_step(level, aggregates);
  result.sparser = result.p;
  result.p = step->times(*result.sparser);
  return result;
}

}  // namespace sparsum::amg
