// The factorised sparse approximate inverse, Gᴴ D⁻¹ G. backend/triangular.hpp defines G and D.
#include "ops/structure/compressed.hpp"
#include "ops/triangular/sweep.hpp"
#include "solve/krylov/space.hpp"
#include "solve/precondition/named.hpp"
#include "sparsum/elementwise.hpp"
#include "sparsum/spgemm.hpp"
#include "sparsum/structure.hpp"
#include "sparsum/transpose.hpp"

namespace sparsum::krylov {
namespace {

/// The entries are ranked by their magnitudes in the power of A, scaled to a unit diagonal.
Csr factor_pattern(const Compressed& a, const Dense& diagonal, int64_t power) {
  Runtime& runtime = a.csr.runtime();
  const Dense roots =
      evaluated(runtime, a.csr.rows, 1 / call("sqrt", {call("abs", {each(diagonal)})}));
  const Expr magnitude = call("abs", {each(*scaled(a, {roots, roots}).values)});
  const SparseMatrix strengths = wrap(a.csr, evaluated(runtime, a.csr.nnz, magnitude));
  SparseMatrix reach = strengths;
  for (int64_t n = 1; n < power; ++n)
    reach = matmul(reach, strengths, {.top_k = 4 * longest_inverse_row});

  const SparseMatrix unit = identity(a.csr.rows, {roots.dtype, wrap(runtime)});
  SparseMatrix below = tril(reach, {.offset = -1});
  if (total_of(lengths_of(unwrap(below).pattern->csr().offset_array()), "max") >=
      longest_inverse_row) {
    below = matmul(below, unit, {.top_k = longest_inverse_row - 1});
  }
  return arranged(unwrap(add(below, unit)), false, std::nullopt).csr;
}

}  // namespace

Inverse fsai(const Compressed& a, const Parameters& parameters, Analyses& /*analyses*/) {
  require_finite(a);
  Runtime& runtime = a.csr.runtime();
  const Dense diagonal = diagonal_of(a);
  require_one_sign(diagonal, "fsai");
  const Csr pattern = factor_pattern(a, diagonal, parameters.at("power").whole());
  const InverseFactor factor{a,
                             {pattern, Dense::allocate(runtime, {pattern.nnz}, diagonal.dtype)},
                             Dense::allocate(runtime, {pattern.rows}, diagonal.dtype)};
  compute(factor);
  require_one_sign(factor.pivots, "fsai");

  const Expr divided = each(*factor.g.values) / real(at(factor.pivots, each(rows_of(pattern))));
  const LinearFunction first = multiplier(wrap(pattern, evaluated(runtime, pattern.nnz, divided)));
  const LinearFunction second =
      multiplier(transpose(wrap(pattern, factor.g.values), {.conjugate = true}));
  const auto apply = [=, room = Room()](const Array& x, const Array& y) {
    const Array halfway = wrap(room.like(unwrap(y)));
    first(x, halfway);
    second(halfway, y);
  };
  return {.apply = apply, .nnz = 2 * pattern.nnz};
}

}  // namespace sparsum::krylov
