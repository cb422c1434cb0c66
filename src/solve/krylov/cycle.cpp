#include "solve/krylov/cycle.hpp"

#include <algorithm>
#include <cmath>

#include "core/interrupt.hpp"

namespace sparsum::krylov {
namespace {

/// On a system with at most this many rows, a check costs more than a replayed iteration.
constexpr int64_t few_rows = 1 << 17;

/// The number of iterations to queue before the host next checks progress. Each iteration queued
/// after the method has stopped wastes a product, so the first batches are small. No batch is
/// longer than what remains, if the residual goes on falling at its mean rate so far.
int64_t batch_after(const Standing& standing, const Cycle::Course& course, double target,
                    const System& system) {
  if (!system.runs_ahead) return 1;
  const auto done = static_cast<double>(standing.iterations);
  const double gained = done > 0 ? std::log(course.norm / standing.residual) : 0;
  const double left = gained > 0 ? done * std::log(standing.residual / target) / gained : INFINITY;
  double batch = std::clamp((static_cast<double>(course.earlier) + done) / 4, 2.0, 12.0);
  if (system.is_replayable && system.rows <= few_rows) {
    batch = std::fmin(std::fmax(std::fmin(left / 2, 2 * done), 8), remembered_estimates);
  }
  return static_cast<int64_t>(std::fmin(batch, std::fmax(std::ceil(left), 1)));
}

}  // namespace

Cycle::Cycle(System system, SolverMethod method, int64_t restart, const Expr& r, const Expr& d)
    : space_(std::move(system)), method_(row_of(method).make(space_, r, d, restart)) {}

Standing Cycle::run(const Course& course) {
  // Below the precision of its first residual, a cycle's estimates mean nothing.
  const double floor = epsilon_of(space_.dtype()) * course.norm;
  const double target = std::max(course.target, floor);
  space_.begin(course.norm, target);
  method_->begin(course.norm, target);

  const int64_t length = std::min(course.most_iterations, method_->longest_cycle());
  int64_t to_report = course.until_report(0);
  estimates_.clear();
  Standing standing;
  while (!standing.stop && standing.iterations < length) {
    const int64_t before = standing.iterations;
    const int64_t batch = batch_after(standing, course, target, space_.system());
    for (int64_t n = std::min({batch, to_report, length - before}); n > 0; --n) {
      Interrupts::poll();
      method_->step();
    }
    standing = method_->look(estimates_);
    if (standing.stop == StopReason::converged && method_->can_resume()) {
      const double shortfall = course.shortfall();
      if (shortfall > 1 && standing.residual > floor) {
        space_.resume(std::max(standing.residual / shortfall, floor));
        standing.stop.reset();
      }
    }
    to_report -= standing.iterations - before;
    if (to_report > 0) continue;
    if (const auto end = course.report(estimates_); end == StopReason::callback || !standing.stop) {
      standing.stop = end;
    }
    to_report = course.until_report(standing.iterations);
  }
  space_.resume();
  method_->finish();
  return standing;
}

}  // namespace sparsum::krylov
