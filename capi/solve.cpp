#include "sparsum/solve.hpp"

#include "operators.hpp"
#include "sparsum/detail/tables.hpp"
#include "sparsum/lstsq.hpp"

struct sparsum_solver {
  sparsum::Solver object;
};

namespace sparsum::capi {
namespace {

static_assert(static_cast<int>(SolverMethod::lsmr) == SPARSUM_METHOD_LSMR);
static_assert(static_cast<int>(StopReason::inconsistent) == SPARSUM_STOP_INCONSISTENT);

/// The constants are the values of `SolverMethod`, except that the default selects the method.
SolverMethod method_from(int64_t code) {
  if (code == SPARSUM_METHOD_CG) return SolverMethod::automatic;
  for (const detail::MethodInfo& known : detail::solver_methods()) {
    if (code == static_cast<int64_t>(known.method) && known.method != SolverMethod::automatic)
      return known.method;
  }
  refuse("method is {}, which is none of its constants", code);
}

SolverOptions solver_options(const sparsum_solver_options* how) {
  const auto given = widened(how, "how");
  return {method_from(given.method),
          preconditioner_from(given.preconditioner, given.jacobi)
              .value_or(SolverOptions().preconditioner),
          unless_zero(given.restart), optional_dtype(given.dtype)};
}

SolveOptions solve_options(const sparsum_solve_options* options) {
  const auto given = widened(options);
  SolveOptions result{.rtol = given.rtol ? std::optional(*given.rtol) : std::nullopt,
                      .atol = given.atol,
                      .max_iterations = unless_zero(given.max_iterations),
                      .guess = if_given(given.guess),
                      .callback_interval = unless_zero(given.callback_interval).value_or(1),
                      .out = if_given(given.out)};
  if (given.callback) {
    result.callback = [given](int64_t iterations, double residual) {
      return given.callback(iterations, residual, given.context) == 0;
    };
  }
  return result;
}

/// `info` is required, because nothing else reports that a solve has not converged.
template <class Solve>
void run(const Solve& solve, const sparsum_array* b, const sparsum_solve_options* given,
         sparsum_solve_info* info, sparsum_array** x) {
  const SolveOptions options = solve_options(given);
  const Info outcome(info);
  const Result solution(x, "x", options.out.has_value());
  SolveResult result = solve(behind(b, "b"), options);
  solution.set(result.x);
  thread_local std::string preconditioner;
  thread_local std::string message;
  thread_local std::string hierarchy;
  thread_local std::vector<double> history;
  preconditioner.swap(result.preconditioner);
  message.swap(result.message);
  hierarchy.swap(result.hierarchy);
  history.swap(result.history);
  outcome.set({0, result.converged ? 1 : 0, static_cast<int64_t>(result.reason), result.iterations,
               result.residual, result.backward_error, static_cast<int64_t>(result.method),
               preconditioner.c_str(), history.data(), message.c_str(), hierarchy.c_str()});
}

}  // namespace

extern "C" {

SPARSUM_API sparsum_status sparsum_solve(const sparsum_linear_operator* a, const sparsum_array* b,
                                         const sparsum_solver_options* how,
                                         const sparsum_solve_options* options,
                                         sparsum_solve_info* info, sparsum_array** x) {
  return guarded(__func__, [&] {
    const auto once = [&](const Array& right_side, const SolveOptions& given) {
      return solve(operator_from(a, "the operator"), right_side, solver_options(how), given);
    };
    run(once, b, options, info, x);
  });
}

SPARSUM_API sparsum_status sparsum_lstsq(const sparsum_matrix* a, const sparsum_array* b,
                                         const sparsum_lstsq_options* how,
                                         const sparsum_solve_options* options,
                                         sparsum_solve_info* info, sparsum_array** x) {
  return guarded(__func__, [&] {
    const auto fields = widened(how, "how");
    const auto once = [&](const Array& right_side, const SolveOptions& given) {
      return lstsq(behind(a, "a"), right_side, {fields.damp, optional_dtype(fields.dtype)}, given);
    };
    run(once, b, options, info, x);
  });
}

SPARSUM_API sparsum_status sparsum_solver_create(const sparsum_linear_operator* a,
                                                 const sparsum_solver_options* how,
                                                 sparsum_solver** solver) {
  return guarded(__func__, [&] {
    Result(solver, "solver").set(Solver(operator_from(a, "the operator"), solver_options(how)));
  });
}

SPARSUM_API sparsum_status sparsum_solver_run(const sparsum_solver* solver, const sparsum_array* b,
                                              const sparsum_solve_options* options,
                                              sparsum_solve_info* info, sparsum_array** x) {
  return guarded(__func__, [&] { run(behind(solver, "solver"), b, options, info, x); });
}

SPARSUM_API sparsum_status sparsum_solver_update(sparsum_solver* solver,
                                                 const sparsum_linear_operator* a,
                                                 const sparsum_linear_operator* preconditioner,
                                                 int64_t jacobi) {
  return guarded(__func__, [&] {
    behind(solver, "solver")
        .update(operator_from(a, "the operator"), preconditioner_from(preconditioner, jacobi));
  });
}

SPARSUM_API void sparsum_solver_free(sparsum_solver* solver) { delete solver; }

}  // extern "C"
}  // namespace sparsum::capi
