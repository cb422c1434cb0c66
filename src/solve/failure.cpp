#include "solve/failure.hpp"

#include <fmt/core.h>

#include "solve/krylov/method.hpp"

namespace sparsum::krylov {
namespace {

std::string_view ending_for(StopReason reason) {
  switch (reason) {
    case StopReason::iteration_limit:
      return "reached the iteration limit";
    case StopReason::breakdown:
      return "broke down";
    case StopReason::indefinite:
      return "found that A or the preconditioner is not definite";
    case StopReason::not_finite:
      return "met a value that is not finite";
    case StopReason::callback:
      return "was stopped by the callback";
    default:
      return "could lower the residual no further";
  }
}

std::string advice_on_the_limit(const SolveResult& result) {
  if (result.reason != StopReason::iteration_limit) return "";
  if (result.residual != result.history.front())
    return " Raise the iteration limit, or give this x as the guess.";
  return " No iteration has lowered the residual yet, so x is the guess. Raise the iteration "
         "limit.";
}

}  // namespace

std::string name_of_attempt(SolverMethod method, std::string_view preconditioner) {
  if (method == SolverMethod::direct) return "the direct solver";
  if (preconditioner == "none") return std::string(name_of(method));
  return fmt::format("{} with {}", name_of(method),
                     preconditioner == "given" ? "the given preconditioner" : preconditioner);
}

std::string account_of(const SolveResult& attempt, int64_t iterations, bool was_too_slow) {
  return fmt::format("After {} iteration{}, {} {}.", iterations, iterations == 1 ? "" : "s",
                     name_of_attempt(attempt.method, attempt.preconditioner),
                     was_too_slow ? "was too slow" : ending_for(attempt.reason));
}

bool is_at_rounding(const SolveResult& result) {
  return result.reason == StopReason::stagnation &&
         result.backward_error <= 4 * epsilon_of(result.x.dtype());
}

std::string advice_for(const SolveResult& result, bool was_chosen) {
  if (result.reason == StopReason::callback) return "";
  if (result.reason == StopReason::inconsistent) {
    return " A is singular to working precision, and b is not in its range. Check for a missing "
           "boundary condition or a repeated equation, or use lstsq.";
  }
  if (result.reason == StopReason::not_finite) {
    return " Check A, b and the guess for a NaN or an infinity, and x for overflow.";
  }
  if (is_at_rounding(result)) {
    const double share = result.residual / result.history.front();
    return fmt::format(
        " Rounding allows no smaller residual in {}. It is {:.1e} times the first one, so raise "
        "the tolerance{}.{}",
        name_of(result.x.dtype()), share,
        real_type(result.x.dtype()) == DType::float32 ? " or the precision" : "",
        share > 1e-3
            ? " A is badly scaled or nearly singular, as when a boundary condition is missing."
            : "");
  }
  const std::string limit = advice_on_the_limit(result);
  if (result.method == SolverMethod::lsmr && !was_chosen) {
    return limit + " Damping makes an ill-conditioned problem easier.";
  }
  if (was_chosen) {
    return limit.empty()
               ? " Try gmres with a longer restart and an incomplete_lu with more fill, or "
                 "a preconditioner that is made for this problem."
               : limit;
  }
  const char* const symmetry =
      row_of(result.method).needs_symmetry ? " This method works only if A is Hermitian." : "";
  return symmetry + limit +
         " If A is a matrix, the automatic choice of method and preconditioner may do better.";
}

}  // namespace sparsum::krylov
