#include "solve/eigen/operators.hpp"

#include "core/error.hpp"
#include "core/handles.hpp"
#include "ops/primitives/copy.hpp"
#include "solve/columns.hpp"
#include "solve/krylov/balance.hpp"
#include "solve/krylov/probes.hpp"
#include "sparsum/convert.hpp"
#include "sparsum/transpose.hpp"

namespace sparsum::spectral {
namespace {

constexpr int power_steps = 4;

}  // namespace

Apply by_columns(LinearFunction function) {
  return [function = std::move(function)](const Dense& x, const Dense& y) {
    for (int64_t j = 0; j < x.shape[1]; ++j) {
      Dense from = contiguous_as(x.column(j), x.dtype);
      from.read_only = true;
      const Dense to = y.column(j);
      const Dense image = to.contiguous() ? to : Dense::allocate(y.runtime(), {to.size()}, y.dtype);
      function(wrap(from), wrap(image));
      if (!to.contiguous()) copy_into(to, image);
    }
  };
}

LinearFunction on_vectors(Apply apply) {
  return [apply = std::move(apply)](const Array& x, const Array& y) {
    apply(unwrap(x).columns(0, 1), unwrap(y).columns(0, 1));
  };
}

Apply multiplier(const SparseMatrix& a, DType dtype, int64_t block) {
  // The CPU's SpMM has compiled loops only for real types.
  const bool has_kernel = a.device() != Device() || kind_of(dtype) == Kind::real;
  if (block == 1 || !has_kernel || !krylov::gains_by_sharing(a)) {
    return by_columns([plan = SpmvPlan(a, {.dtype = dtype})](const Array& x, const Array& y) {
      plan(x, {.out = y});
    });
  }
  const SparseMatrix typed = a.dtype().value_or(dtype) == dtype ? a : a.astype(dtype);
  return [rows = to_csr(typed), block](const Dense& x, const Dense& y) {
    in_runs(x.shape[1], block, [&](int64_t first, int64_t count) {
      matmul(rows, wrap(x.columns(first, count)), {.out = wrap(y.columns(first, count))});
    });
  };
}

Small projection(const Side& side, const Apply& a, const Dense& x, const Dense& scratch) {
  Small result(x.shape[1], x.shape[1]);
  in_runs(x.shape[1], scratch.shape[1], [&](int64_t first, int64_t count) {
    a(x.columns(first, count), scratch.columns(0, count));
    result.middleCols(first, count) = side.inner(x, scratch.columns(0, count));
  });
  return result;
}

Sizes::Sizes(const Side& side, const Apply& a, std::string_view name) {
  Dense x = side.columns(1);
  Dense y = side.columns(1);
  side.randomize(x, -1);
  double length = side.norms(x)[0];
  for (int step = 0; step < power_steps && length > 0; ++step) {
    const int exponent = std::ilogb(length);
    map_into(x, krylov::shifted(each(x), -exponent));
    a(x, y);
    const double before = std::ldexp(length, -exponent);
    length = side.norms(y)[0];
    if (!std::isfinite(length)) fail(ErrorKind::value, "{} has a value that is not finite", name);
    norm = std::max(step == 0 ? 0 : norm, length / before);
    if (step == 0) {
      // The geometric mean of the image's elements, apart from those that are zero. The elements
      // of x are about a half, and `logb` rounds down, so two is added to the exponent.
      const Dense terms = side.columns(2);
      const Expr size = call("abs", {each(y.column(0))});
      map_into(terms.column(0), size > 0);
      map_into(terms.column(1), where(size, call("logb", {size}), 0));
      const Small sums = side.inner(terms.columns(0, 1), terms);
      if (length > 0) typical = std::exp2(sums(0, 1).real() / sums(0, 0).real() + exponent + 2);
    }
    std::swap(x, y);
  }
  credible_norm = std::min(norm, typical / std::sqrt(side.epsilon()));
}

void require_hermitian(const Side& side, const Apply& a, std::string_view name,
                       std::string_view advice) {
  const krylov::Balance balance(side.system(on_vectors(a)));
  if (krylov::is_hermitian(krylov::Space(balance.system()), balance.weights())) return;
  fail(ErrorKind::value, "{} is not {}{}", name,
       kind_of(side.dtype) == Kind::complex ? "Hermitian" : "symmetric", advice);
}

}  // namespace sparsum::spectral
