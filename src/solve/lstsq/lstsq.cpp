// The public `lstsq`.
#include "sparsum/lstsq.hpp"

#include <cmath>

#include "core/error.hpp"
#include "ops/base/operands.hpp"
#include "ops/base/systems.hpp"
#include "solve/failure.hpp"
#include "solve/lstsq/lsmr.hpp"
#include "solve/operators.hpp"

namespace sparsum {

SolveResult lstsq(const SparseMatrix& a, const Array& b, const LstsqOptions& how,
                  const SolveOptions& options) {
  return operation("lstsq", [&] {
    krylov::check(options);
    require_floating(how.dtype);
    if (!(how.damp >= 0) || !std::isfinite(how.damp)) {
      fail(ErrorKind::value, "{} must be finite and not negative, not {}",
           mention::option("damp", "damp"), how.damp);
    }
    const DType dtype =
        how.dtype.value_or(computed_as(promote(a.dtype().value_or(b.dtype()), b.dtype())));
    unwrap(a).runtime().require(dtype);
    require_kind("the matrix", a.dtype().value_or(dtype), dtype);
    const krylov::Operands operands(b, options, {a.device(), a.rows(), dtype}, a.cols());

    SolveResult result = krylov::lsmr(a, dtype, how.damp)(operands.b, operands.options, 0);
    result.method = SolverMethod::lsmr;
    if (!result.converged) {
      result.message =
          krylov::account_of(result, result.iterations) + krylov::advice_for(result, false);
    }
    result.x = operands.deliver(result.x);
    return result;
  });
}

}  // namespace sparsum
