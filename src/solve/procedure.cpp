#include "solve/procedure.hpp"

#include "solve/automatic/floating.hpp"
#include "solve/automatic/search.hpp"
#include "solve/failure.hpp"

namespace sparsum::krylov {

namespace {

/// If the method is left to the solver, a long solve looks once for floating parts on which b does
/// not add up to zero. It then returns the solution for the nearest consistent b.
SolveResult solve_watching_parts(ColumnEngine& engine, const std::function<SparseMatrix()>& a,
                                 const Dense& b, const SolveOptions& options, int64_t earlier) {
  constexpr int64_t long_solve = 100;
  const System& system = engine.system();
  std::optional<Dense> consistent;
  const auto patience = [&](std::span<const double> history, double /*goal*/) -> int64_t {
    if (std::ssize(history) <= long_solve) return long_solve;
    if (!consistent && Traits(system, a()).is_hermitian)
      consistent = without_floating_means(system, a(), b, options);
    return consistent ? 0 : INT64_MAX / 2;
  };
  SolveResult first = engine.solve(b, options, earlier, patience);
  if (!consistent || first.converged || first.reason == StopReason::callback) return first;

  const SolveResult nearest = engine.solve(*consistent, options, first.iterations);
  SolveOptions check = options;
  check.guess = nearest.x;
  check.max_iterations = 0;
  SolveResult result = engine.solve(b, check, nearest.iterations);
  result.reason = nearest.converged ? StopReason::inconsistent : nearest.reason;
  result.method = nearest.method;
  result.history = first.history;
  result.history.insert(result.history.end(), nearest.history.begin() + 1, nearest.history.end());
  return result;
}

}  // namespace

Procedure named_procedure(System system, const SolverOptions& options,
                          std::function<SparseMatrix()> source) {
  const bool watches = options.method == SolverMethod::automatic && system.row_sizes;
  return
      [engine = std::make_shared<ColumnEngine>(std::move(system), options.method, options.restart),
       a = watches ? std::move(source) : nullptr](const Dense& b, const SolveOptions& given,
                                                  int64_t earlier) {
        SolveResult result = a ? solve_watching_parts(*engine, a, b, given, earlier)
                               : engine->solve(b, given, earlier);
        if (result.converged) return result;
        result.message = account_of(result, result.iterations);
        const System& solved = engine->system();
        if (result.reason == StopReason::stagnation && !solved.join && solved.is_singular &&
            solved.is_singular()) {
          result.message += " A is singular to working precision, so b may not be in its range.";
        } else {
          result.message += advice_for(result, false);
        }
        return result;
      };
}

Procedure automatic_procedure(System system, SparseMatrix source,
                              std::shared_ptr<Analyses> analyses) {
  return [choice =
              std::make_shared<Choice>(std::move(system), std::move(source), std::move(analyses))](
             const Dense& b, const SolveOptions& options, int64_t earlier) {
    return search(*choice, b, options, earlier);
  };
}

}  // namespace sparsum::krylov
