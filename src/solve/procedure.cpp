#include "solve/procedure.hpp"

#include "solve/automatic/search.hpp"
#include "solve/failure.hpp"

namespace sparsum::krylov {

Procedure named_procedure(System system, const SolverOptions& options) {
  return
      [engine = std::make_shared<ColumnEngine>(std::move(system), options.method, options.restart)](
          const Dense& b, const SolveOptions& given, int64_t earlier) {
        SolveResult result = engine->solve(b, given, earlier);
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
