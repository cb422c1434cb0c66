#include "solve/krylov/options.hpp"

#include <cmath>

#include "core/error.hpp"
#include "ops/base/systems.hpp"
#include "solve/krylov/method.hpp"

namespace sparsum::krylov {
namespace {

void require_tolerance(const char* name, double value) {
  if (value >= 0 && std::isfinite(value)) return;
  fail(ErrorKind::value, "{} must be finite and not negative, not {}", mention::option(name, name),
       value);
}

void require_at_least(const char* name, int64_t value, int64_t least) {
  if (value >= least) return;
  fail(ErrorKind::value, "{} must be {} or more, not {}", mention::option(name, name), least,
       value);
}

}  // namespace

void check(const SolverOptions& options) {
  if (const MethodRow& method = row_of(options.method); options.restart && !method.restarts) {
    fail(ErrorKind::value, "{} belongs to a method that restarts, such as gmres, and not to {}",
         mention::option("restart", "restart"), method.name);
  }
  if (const auto* const named = std::get_if<NamedPreconditioner>(&options.preconditioner)) {
    detail::check_preconditioner(named->specification);
  }
  require_at_least("restart", options.restart.value_or(1), 1);
  require_floating(options.dtype);
}

void check(const SolveOptions& options) {
  require_tolerance("rtol", options.rtol.value_or(0));
  require_tolerance("atol", options.atol);
  require_at_least("max_iterations", options.max_iterations.value_or(0), 0);
  require_at_least("callback_interval", options.callback_interval, 1);
}

double rtol_of(const SolveOptions& options, DType dtype) {
  return options.rtol.value_or(real_type(dtype) == DType::float32 ? 1e-5 : 1e-8);
}

}  // namespace sparsum::krylov
