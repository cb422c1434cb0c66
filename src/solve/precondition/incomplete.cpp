// Incomplete LU and Cholesky factorisations. All keep L and U in one matrix, where L has a unit
// diagonal. On a Hermitian matrix, ILU(0) gives U = D Lᴴ, so it serves as IC(0). A substitution
// that gathers its sums would need both triangles in any case.
#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "ops/structure/compressed.hpp"
#include "ops/triangular/sweep.hpp"
#include "solve/krylov/space.hpp"
#include "solve/precondition/named.hpp"
#include "solve/precondition/threshold.hpp"
#include "sparsum/elementwise.hpp"
#include "sparsum/structure.hpp"

namespace sparsum::krylov {
namespace {

constexpr double usual_drop_tolerance = 1e-4;
constexpr double usual_fill = 10;
constexpr double first_shift = 1e-3;
/// A definite matrix has a dominant diagonal once the shift exceeds the length of its rows.
constexpr double largest_shift = 1e10;

Sweeps sweeps_for(const Csr& pattern, Analyses& analyses) {
  return *analyses.of<Sweeps>("sweeps", pattern,
                              [&] { return std::make_shared<Sweeps>(sweeps_of(pattern)); });
}

/// The diagonal of a matrix that stores all of it.
Dense stored_diagonal(const Sweep& lower, const Dense& values) {
  return take(values, lower.triangle.ends);
}

Inverse substitutions(const Dense& values, const Sweeps& sweeps, const Arrangement& arrangement) {
  const Substitution forward = sweeps.lower->substitution(values, {});
  const Substitution backward =
      sweeps.upper->substitution(values, {stored_diagonal(*sweeps.lower, values), true});
  const auto both_sweeps = [=, room = Room()](const Array& x, const Array& y) {
    const Dense& halfway = room.like(unwrap(y));
    forward(unwrap(x), halfway);
    backward(halfway, unwrap(y));
  };
  return {.apply = in_original_order(both_sweeps, arrangement, values.runtime()),
          .nnz = values.size()};
}

Inverse without_fill(Compressed a, const Arrangement& arrangement, bool has_whole_diagonal,
                     Analyses& analyses) {
  const DType dtype = a.values->dtype;
  Runtime& runtime = a.csr.runtime();
  if (!has_whole_diagonal) {
    const SparseMatrix zeros = from_diagonal(wrap(filled(runtime, {a.csr.rows}, dtype, 0)));
    a = stored(unwrap(add(wrap(a.csr, a.values), zeros)));
  }
  const Dense factors = Dense::allocate(runtime, {a.csr.nnz}, dtype);
  const Sweeps sweeps = sweeps_for(a.csr, analyses);
  const Dense replaced = sweeps.lower->factor(*a.values, factors);
  Inverse inverse = substitutions(factors, sweeps, arrangement);
  inverse.replaced_pivots = fetch_index(replaced, 0);
  return inverse;
}

}  // namespace

Inverse incomplete_lu(const Compressed& a, const Parameters& parameters, Analyses& analyses) {
  require_finite(a);
  const double tolerance = parameters.at("drop_tolerance").number;
  const double fill = parameters.at("fill").number;
  if (fill > 0 && fill < 1) {
    fail(ErrorKind::value, "{} must be 1 or more, not {}", mention::option("fill", "fill"), fill);
  }
  const bool has_threshold = tolerance > 0 || fill > 0;
  const bool has_zeros = first_without(a.csr.runtime(), a.csr.rows, on_diagonal(a)).has_value();
  const std::string_view matching = parameters.at("matching").word;
  std::string_view ordering = parameters.at("ordering").word;
  if (ordering == "auto") ordering = has_threshold ? "amd" : "natural";

  Arrangement arrangement;
  const bool matches = matching == "auto" ? has_threshold || has_zeros : matching == "yes";
  if (matches) {
    arrangement = Arrangement::matching(a, Matching::rough);
  } else if (has_threshold) {
    arrangement.scales = equilibrating_scales(a);
  }
  add_ordering(arrangement, a.csr, ordering, analyses);
  if (!has_threshold) {
    return without_fill(arrangement(a), arrangement,
                        matches ? !arrangement.unmatched_row : !has_zeros, analyses);
  }
  const auto [factors, replaced] =
      factor_by_threshold(arrangement(a), tolerance > 0 ? tolerance : usual_drop_tolerance,
                          fill > 0 ? fill : usual_fill);
  Inverse inverse = substitutions(*factors.values, sweeps_for(factors.csr, analyses), arrangement);
  inverse.replaced_pivots = replaced;
  return inverse;
}

Inverse incomplete_cholesky(const Compressed& a, const Parameters& parameters, Analyses& analyses) {
  require_finite(a);
  require_one_sign(diagonal_of(a), "incomplete_cholesky");
  Arrangement arrangement;
  add_ordering(arrangement, a.csr, parameters.at("ordering").word, analyses);
  // The mean with the adjoint makes the result Hermitian, even if A is so only up to rounding.
  const Compressed ordered = arrangement(a);
  const SparseMatrix given = wrap(ordered.csr, ordered.values);
  const Compressed mean =
      arranged(unwrap(add(given, given.H(), {.alpha = 0.5, .beta = 0.5})), false, a.values->dtype);

  Runtime& runtime = a.csr.runtime();
  const Sweeps sweeps = sweeps_for(mean.csr, analyses);
  const Dense& pivots = sweeps.lower->triangle.ends;
  const Dense diagonal = stored_diagonal(*sweeps.lower, *mean.values);
  const Dense factors = Dense::allocate(runtime, {mean.csr.nnz}, diagonal.dtype);
  const Expr kept_share = real(at(factors, each(pivots)) / each(diagonal));
  for (double shift = parameters.at("shift").number;; shift = std::max(2 * shift, first_shift)) {
    Interrupts::poll();
    if (shift > 0) {
      const Expr shifted = each(diagonal) * Expr::scalar(1 + shift).as(diagonal.dtype);
      put(*mean.values, pivots, evaluated(runtime, a.csr.rows, shifted));
    }
    const Expr replaced = number_in(sweeps.lower->factor(*mean.values, factors), 0);
    if (!first_without(runtime, a.csr.rows, both(kept_share > 0, !replaced.as(DType::boolean)))) {
      Inverse inverse = substitutions(factors, sweeps, arrangement);
      inverse.shift = shift;
      return inverse;
    }
    if (shift > largest_shift) {
      fail(ErrorKind::value,
           "incomplete_cholesky breaks down at every shift, so A is not definite");
    }
  }
}

}  // namespace sparsum::krylov
