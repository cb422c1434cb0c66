#pragma once

#include "core/function_ref.hpp"
#include "solve/krylov/method.hpp"

namespace sparsum::krylov {

/// One method applied to one form of a system, with the loop that queues its iterations and checks
/// their progress.
class Cycle {
 public:
  Cycle(System system, SolverMethod method, int64_t restart, const Expr& r, const Expr& d);

  struct Course {
    double norm;      ///< The norm of r, which is near one.
    double target;    ///< The value that the method's estimate of that norm must reach.
    int64_t earlier;  ///< The iterations of the solve so far.
    int64_t most_iterations;
    /// Called once the target is met, if r holds the method's residual. Returns the factor by which
    /// the residual must still fall. The cycle continues if the factor is above one.
    FunctionRef<double()> shortfall;
    /// Returns the number of iterations until the next report, given the cycle's count so far.
    FunctionRef<int64_t(int64_t)> until_report;
    /// Receives the cycle's residual estimates, one for each iteration. It may end the cycle.
    FunctionRef<std::optional<StopReason>(std::span<const double>)> report;
  };

  /// Solves A d = r, and overwrites r.
  Standing run(const Course& course);

  /// The residual estimate after each iteration of the last run.
  std::span<const double> estimates() const { return estimates_; }

 private:
  Space space_;
  std::unique_ptr<Method> method_;
  std::vector<double> estimates_;
};

}  // namespace sparsum::krylov
