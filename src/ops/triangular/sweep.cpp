#include "ops/triangular/sweep.hpp"

#include "algebra/lookups.hpp"
#include "cpu/triangular/inverse_factor.hpp"
#include "cpu/triangular/sweep.hpp"
#include "gpu/triangular/inverse_factor.hpp"
#include "gpu/triangular/sweep.hpp"
#include "ops/base/backend.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/evaluate.hpp"
#include "ops/primitives/indexing.hpp"

namespace sparsum {

std::shared_ptr<const Sweep> sweep_of(const Csr& a, bool lower) {
  Runtime& runtime = a.runtime();
  const Dense rows = iota(runtime, a.rows);
  const Dense outer = a.offset_array().slice(lower ? 0 : 1, a.rows + (lower ? 0 : 1));
  Triangle triangle{a, lower, copy_as(outer, DType::int64),
                    lower_bounds(a, rows, lower ? rows : rows + 1)};
  if (!lower) std::swap(triangle.begins, triangle.ends);
  return ON_BACKEND(runtime, sweep_of(std::move(triangle)));
}

Sweeps sweeps_of(const Csr& a) {
  const Dense offsets = copy_as(a.offset_array(), DType::int64);
  const Dense pivots = evaluated(a.runtime(), a.rows, locate(a, position(), position()));
  return ON_BACKEND(a.runtime(),
                    sweeps_of(Triangle{a, true, offsets.slice(0, a.rows), pivots},
                              Triangle{a, false, pivots + 1, offsets.slice(1, a.rows + 1)}));
}

Expr on_diagonal(const Compressed& a) {
  return at(*a.values, locate(a.csr, position(), position()));
}

Dense diagonal_of(const Compressed& a) {
  return evaluated(a.csr.runtime(), a.csr.rows, on_diagonal(a));
}

void compute(const InverseFactor& factor) { ON_BACKEND(factor.pivots.runtime(), compute(factor)); }

void substitute(const Substitution& substitution, const Dense& b, const Dense& x) {
  if (x.size() == 0) return;
  const Dense from = contiguous_as(b, x.dtype);
  if (x.contiguous() && !overlap(from, x)) return substitution(from, x);
  const Dense room = Dense::allocate(x.runtime(), x.public_shape(), x.dtype);
  substitution(from, room);
  copy_into(x, room);
}

}  // namespace sparsum
