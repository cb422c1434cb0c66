#include "solve/multigrid/level.hpp"

#include "ops/primitives/copy.hpp"

namespace sparsum::amg {
namespace {

Dense diagonal_above(const LocalRows& a, const Dense& bounds, bool has_rounding) {
  const Expr entry =
      locate(a.csr(), position(), position() + Expr::scalar(a.whole.first_own_column));
  const Expr value = at(a.values(), entry);
  const double noise = has_rounding ? rounding_margin * krylov::epsilon_of(bounds.dtype) : 0;
  return a.per_row(where(magnitude(value) > number(noise, bounds.dtype) * each(bounds), value, 0));
}

/// By Gershgorin's theorem, (|A| z) / z bounds A for any positive z. With z = 1 these are the
/// weights of ℓ1-Jacobi (Baker, Falgout, Kolev and Yang, 2011), which are far too small for an
/// unknown that is measured in small units. This z is one step of the power method on |D⁻¹ A|, and
/// finds those units.
Dense weights_of(const Level& level) {
  const LocalRows& a = *level.a;
  const Expr d = each(level.diagonal);
  const Dense z = a.per_row(where(d, each(level.row_sums) / magnitude(d), 0));
  const Expr weight = each(z) / each(level.magnitudes->apply(z));
  return a.per_row(where(d, weight * (magnitude(d) / d), 0));
}

}  // namespace

Level::Level(Rows matrix, const std::optional<Dense>& given_bounds)
    : a(std::move(matrix)),
      magnitudes(a->with_values(a->per_entry(magnitude(a->value())))),
      row_sums(magnitudes->reduce_rows("plus")),
      bounds(given_bounds.value_or(row_sums)),
      diagonal(diagonal_above(*a, bounds, given_bounds.has_value())),
      weights(weights_of(*this)) {}

Expr Level::has_neighbours() const {
  constexpr double least_rest = 0.1;
  return both(each(diagonal), each(row_sums) > (1 + least_rest) * magnitude(each(diagonal)));
}

}  // namespace sparsum::amg
