#include "solve/multigrid/level.hpp"

#include "ops/primitives/copy.hpp"

namespace sparsum::amg {
namespace {

Dense diagonal_above(const LocalRows& a, const std::optional<Dense>& bounds) {
  const Expr entry =
      locate(a.csr(), position(), position() + Expr::scalar(a.whole.first_own_column));
  const Expr value = at(a.values(), entry);
  if (!bounds) return a.per_row(value);
  const Expr noise = number(noise_of(bounds->dtype), bounds->dtype);
  return a.per_row(where(magnitude(value) > noise * each(*bounds), value, 0));
}

/// By Gershgorin's theorem, (|A| z) / z bounds A for any positive z. With z = 1 these are the
/// divisors of ℓ1-Jacobi (Baker, Falgout, Kolev and Yang, 2011), which depend on the unknowns'
/// units. z = |D|^(−1/2) does not, but its bound is loose at a hub. One step of the power method
/// mends that.
Dense dominating_diagonal(const Level& level) {
  const LocalRows& magnitudes = *level.magnitudes;
  const Expr root = each(level.inverse_roots);
  const Dense z = magnitudes.per_row(root * (root * each(magnitudes.apply(level.inverse_roots))));
  return magnitudes.per_row(where(root, each(magnitudes.apply(z)) / each(z), 0));
}

}  // namespace

Level::Level(Rows matrix, const std::optional<Dense>& given_bounds)
    : a(std::move(matrix)),
      magnitudes(a->with_values(a->per_entry(magnitude(a->value())))),
      row_sums(magnitudes->reduce_rows("plus")),
      diagonal(diagonal_above(*a, given_bounds)),
      inverse_roots(a->per_row(inverse_or_zero(call("sqrt", {magnitude(each(diagonal))})))) {
  const Dense sizes = dominating_diagonal(*this);
  const Expr d = each(diagonal);
  weights = a->per_row(where(d, magnitude(d) / d / each(sizes), 0));
  bounds = given_bounds.value_or(sizes);
}

Dense Level::weighted_values(DType type) const {
  const auto computed = [&] { return a->per_entry((a->at_row(weights) * a->value()).as(type)); };
  if (type != single_type(type)) return computed();
  if (!in_single_) in_single_ = computed();
  return *in_single_;
}

const Dense& Level::mirrored_values() const {
  if (!mirrored_) mirrored_ = a->per_entry(a->mirrored_value());
  return *mirrored_;
}

void Level::drop_scratch() {
  magnitudes.reset();
  mirrored_.reset();
}

Expr Level::has_neighbours() const {
  constexpr double least_rest = 0.1;
  return both(each(diagonal), each(row_sums) > (1 + least_rest) * magnitude(each(diagonal)));
}

}  // namespace sparsum::amg
