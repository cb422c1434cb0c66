#pragma once

#include <map>

#include "solve/krylov/balance.hpp"
#include "solve/krylov/cycle.hpp"
#include "solve/krylov/goal.hpp"
#include "solve/krylov/options.hpp"

namespace sparsum::krylov {

/// Decides whether a solve is worth continuing. It receives the residuals so far, and the residual
/// to reach. It returns the iterations after which to ask again, or zero to end the solve.
using Patience = std::function<int64_t(std::span<const double> history, double goal)>;

/// The vectors of a solver, and the loop around its cycles that all methods share.
class Engine {
 public:
  /// The constructor may apply the operator.
  Engine(const System& system, SolverMethod method, std::optional<int64_t> restart = {});

  /// `b` and the guess must already be checked, and cover this process's rows. `out` is ignored.
  /// `earlier` is the number of iterations that count as already done. The result's history leaves
  /// those out. A solve that runs out of patience ends with `StopReason::iteration_limit`.
  SolveResult solve(const Dense& b, const SolveOptions& options, int64_t earlier = 0,
                    const Patience& patience = {});

 private:
  class Run;

  /// Returns a method's cycle, which is made on first use. A `balanced` cycle works on a form of
  /// the system whose rows have equal size.
  Cycle& cycle(SolverMethod method, bool balanced);

  Balance balance_;
  Space space_{balance_.system()};
  int64_t restart_;
  /// Each method takes over if the one before it fails. If the caller named a method, the list
  /// holds only that method.
  std::vector<SolverMethod> methods_;

  Expr r_ = space_.vector();
  Expr d_ = space_.vector();
  Norm norm_of_r_{space_, r_};
  Norm weighted_norm_of_r_{space_, balance_.weights() * r_};
  Norm norm_of_d_{space_, d_};
  Action multiply_ = space_.product(d_, r_);
  std::map<std::pair<SolverMethod, bool>, Cycle> cycles_;
};

}  // namespace sparsum::krylov
