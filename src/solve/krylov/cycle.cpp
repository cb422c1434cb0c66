#include "solve/krylov/cycle.hpp"

#include <algorithm>
#include <cmath>

#include "core/interrupt.hpp"

namespace sparsum::krylov {
namespace {

/// The number of iterations to queue before the host next checks progress. Each iteration queued
/// after the method has stopped wastes a product, so the first batches are small.
int64_t batch_after(int64_t iterations) { return std::clamp<int64_t>(iterations / 4, 2, 12); }

/// On a system with at most this many rows, a check costs more than a replayed iteration.
constexpr int64_t few_rows = 1 << 17;

/// The batch for such a system: half of the iterations that remain, if the residual goes on falling
/// at its mean rate so far.
int64_t bold_batch_after(const Standing& standing, double first_norm, double target) {
  const auto done = static_cast<double>(standing.iterations);
  const double gained = std::log(first_norm / standing.residual);
  const double left = gained > 0 ? done * std::log(standing.residual / target) / gained : 2 * done;
  return static_cast<int64_t>(
      std::fmin(std::fmax(std::fmin(left / 2, 2 * done), 8), remembered_estimates));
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
  const System& system = space_.system();
  Standing standing;
  while (!standing.stop && standing.iterations < length) {
    const int64_t before = standing.iterations;
    int64_t batch = system.runs_ahead ? batch_after(course.earlier + before) : 1;
    if (system.runs_ahead && system.is_replayable && system.rows <= few_rows) {
      batch = bold_batch_after(standing, course.norm, target);
    }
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
