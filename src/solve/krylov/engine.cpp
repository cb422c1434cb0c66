// The outer loop of a solve. A method only computes a correction to x, for a residual that is
// scaled to a norm near one. The residual of the corrected x is then recomputed, and only that
// residual decides convergence. It may miss the goal because GMRES has reached the end of its
// cycle, a recurrence has drifted, or the method has broken down. The next cycle then starts from
// that residual.
#include "solve/krylov/engine.hpp"

#include <algorithm>
#include <cfloat>

#include "solve/krylov/probes.hpp"

namespace sparsum::krylov {
namespace {

using enum StopReason;

constexpr int64_t default_restart = 30;
/// The cycles in a row that may fail to find a lower residual.
constexpr int most_idle_cycles = 3;
/// If one of the plain and weighted residuals meets its goal and the other misses its goal by more
/// than this factor, the iteration is ignoring the rows that matter. Continuing in the same way
/// would not help.
constexpr double blind_shortfall = 1e3;

/// The reason to run no further cycle, if there is one. It applies only if the goal is not yet met.
std::optional<StopReason> verdict_on(const Standing& cycle, const Residual& residual,
                                     int idle_cycles) {
  if (!residual.is_finite()) return not_finite;
  if (cycle.stop && cycle.stop != converged && cycle.stop != breakdown) return cycle.stop;
  if (idle_cycles == most_idle_cycles) return cycle.stop == breakdown ? breakdown : stagnation;
  return cycle.stop == breakdown && cycle.iterations == 0 ? cycle.stop : std::nullopt;
}

/// Whether another method might succeed where `method` ended with `end`. A symmetric method
/// stagnates only at the level of rounding, which no other method would improve.
bool is_beyond(SolverMethod method, std::optional<StopReason> end) {
  if (end == breakdown || end == indefinite) return true;
  return !row_of(method).needs_symmetry && (end == stagnation || end == not_finite);
}

}  // namespace

/// One solve. It works on x and b times powers of two, which keep both well inside their range.
class Engine::Run {
 public:
  Run(Engine& engine, const Dense& b, const SolveOptions& options, int64_t earlier,
      const Patience& patience)
      : engine_(engine),
        options_(options),
        patience_(patience),
        earlier_(earlier),
        b_(each(b).as(dtype_)),
        goal_(load_b()) {}

  SolveResult solve() {
    start();
    std::optional<StopReason> end = iterate();
    for (const SolverMethod next : std::span(engine_.methods_).subspan(1)) {
      if (!is_beyond(method_, end) || !best_.is_finite()) break;
      method_ = next;
      current_ = measure(best_x());
      map_into(array_of(x_), d_);
      end = iterate();
    }
    if (!end && method_ == SolverMethod::direct && !options_.rtol) polish();
    if (!end && (goal_.is_met_by(best_) || (done_ > 0 && goal_.is_met_up_to_rounding_by(best_)))) {
      end = converged;
    }
    map_into(array_of(x_), shifted(best_x(), x_exponent_));
    return {.x = wrap(array_of(x_)),
            .converged = end == converged,
            .reason = end.value_or(iteration_limit),
            .iterations = done_,
            .residual = std::ldexp(best_.plain, b_exponent_),
            .backward_error = goal_.backward_error(best_),
            .method = method_,
            .preconditioner = balance_.system().preconditioner_name,
            .history = std::move(history_),
            .hierarchy = balance_.system().hierarchy};
  }

 private:
  /// Chooses the powers of two, scales b by them, and leaves it in r.
  Goal load_b() {
    map_into(array_of(r_), b_);
    Residual norms = norms_of_r();
    // The weighted norm of b is the size that x is likely to have.
    const double size = std::isnormal(norms.weighted) ? norms.weighted : norms.plain;
    const int order = size > 0 ? std::ilogb(std::min(size, DBL_MAX)) : balance_.exponent();
    x_exponent_ = excess_of(order - balance_.exponent(), dtype_);
    b_exponent_ = x_exponent_ + balance_.exponent();
    if (b_exponent_ != 0) {
      b_ = shifted(b_, -b_exponent_);
      map_into(array_of(r_), b_);
      norms = norms_of_r();
    }
    const bool is_single = real_type(dtype_) == DType::float32;
    const double rtol = rtol_of(options_, dtype_);
    const double absolute = std::ldexp(options_.atol, -b_exponent_);
    return {.of_zero = norms,
            .absolute = absolute,
            .plain = std::max(rtol * norms.plain, absolute),
            .weighted = rtol * norms.weighted * balance_.uncertainty(),
            .rounding = epsilon_of(dtype_) * balance_.uncertainty(),
            .spares_plain = is_single && !options_.rtol,
            .trusts_backward_error = engine_.methods_.front() == SolverMethod::direct};
  }

  void start() {
    current_ = goal_.of_zero;
    if (options_.guess && current_.plain != 0) {
      current_ = measure(shifted(each(unwrap(*options_.guess)).as(dtype_), -x_exponent_));
      map_into(array_of(x_), d_);
    } else {
      map_into(array_of(x_), 0);
    }
    best_ = current_;
    history_ = {std::ldexp(current_.plain, b_exponent_)};
    if (patience_) ask_patience(done_);
  }

  void ask_patience(int64_t done) {
    const int64_t more = patience_(history_, std::ldexp(goal_.plain, b_exponent_));
    has_given_up_ = more == 0;
    next_question_ = done + more;
  }

  /// Runs cycles and returns the reason for stopping. Returns nothing if the goal is met outright
  /// or the iteration limit is reached.
  std::optional<StopReason> iterate() {
    if (!current_.is_finite()) return not_finite;
    Residual lowest = current_;
    int idle_cycles = 0;
    double caution = 1;
    while (!goal_.is_met_by(current_) && done_ < limit_ && !has_given_up_) {
      const Residual before = current_;
      const Standing cycle = correct(caution);
      const bool is_lower = current_.plain < lowest.plain || current_.weighted < lowest.weighted;
      idle_cycles = is_lower ? 0 : idle_cycles + 1;
      lowest = {std::min(lowest.plain, current_.plain),
                std::min(lowest.weighted, current_.weighted)};
      if (cycle.stop == converged) caution *= 2;  // The estimate was too low, if this goes on.

      if (goal_.is_met_by(current_)) break;
      const std::optional<StopReason> end = verdict_on(cycle, current_, idle_cycles);
      const bool has_stalled =
          end == stagnation || (cycle.stop == converged && 2 * current_.weighted > before.weighted);
      if (has_stalled && goal_.is_met_up_to_rounding_by(best_)) return converged;
      if (end) return end;
    }
    return std::nullopt;
  }

  /// Users expect a direct solver to be accurate to rounding, and refinement costs little.
  void polish() {
    constexpr double least_gain = 10;
    for (double before = INFINITY; done_ > earlier_ && done_ < limit_ &&
                                   least_gain * current_.weighted < before &&
                                   goal_.backward_error(current_) > 64 * goal_.rounding;) {
      before = current_.weighted;
      if (correct(1).stop == callback) return;
    }
  }

  /// Runs one cycle, which turns the residual in r into a new x and its residual. The cycle aims
  /// below the goal by the factor `caution`.
  Standing correct(double caution) {
    const double plain = goal_.plain_shortfall(current_);
    const double weighted = goal_.weighted_shortfall(current_);
    is_balanced_ = is_balanced_ || (plain <= 1 && weighted > blind_shortfall);
    const bool weighs_rows = is_balanced_ && !row_of(method_).needs_symmetry &&
                             (weighted > 1 || plain <= blind_shortfall);
    double reduction = plain > 1 ? plain : weighted;
    if (weighs_rows) reduction = plain <= blind_shortfall ? std::max(plain, weighted) : weighted;

    const int64_t most = limit_ - done_;
    const Standing cycle = run_cycle(weighs_rows, caution * reduction, most, true);
    done_ += cycle.iterations;
    // Iterates are not stored, so the cycle is run again up to an earlier iterate that was better.
    const bool has_failed = cycle.stop != converged && cycle.stop != callback;
    const bool goes_back = has_failed && !has_given_up_ && cycle.best_iteration > 0 &&
                           cycle.best_iteration < cycle.iterations;
    if (goes_back) {
      measure(x_);
      run_cycle(weighs_rows, caution * reduction, cycle.best_iteration, false);
    }
    // Scaling to the caller's range and back rounds x exactly as it will be delivered.
    const Expr corrected = x_ + Expr::scalar(1 / scale_).as(dtype_) * d_;
    advance(measure(shifted(shifted(corrected, x_exponent_), -x_exponent_)));
    if (cycle.iterations > 0 && !goes_back)
      history_.back() = std::ldexp(current_.plain, b_exponent_);
    return cycle;
  }

  /// Leaves the correction times `scale_` in d.
  Standing run_cycle(bool weighs_rows, double reduction, int64_t most, bool reports) {
    double norm = current_.plain;
    if (is_balanced_) {
      // Rounding noise in a huge row would swamp the other rows. No x can remove it, so it is
      // zeroed.
      const Expr noise = Expr::scalar(2 * epsilon_of(dtype_)).as(real_type(dtype_));
      const Expr kept = where(call("abs", {r_}) > noise * call("abs", {b_}), r_, 0);
      map_into(array_of(r_),
               weighs_rows ? where(balance_.weights(), balance_.weights(), 1) * kept : kept);
      norm = engine_.norm_of_r_();
    }
    scale_ = scale_for(norm, dtype_);
    if (norm == 0) {
      map_into(array_of(d_), 0);
      return {.stop = converged};
    }
    map_into(array_of(r_), Expr::scalar(scale_).as(dtype_) * r_);

    const auto shortfall = [&] {
      if (weighs_rows || goal_.absolute == goal_.plain) return 1.0;
      const double factor = engine_.weighted_norm_of_r_() / scale_ / goal_.weighted;
      return factor <= blind_shortfall ? factor : 1;
    };
    const double unit = (weighs_rows ? current_.plain / norm : 1) / scale_;
    const auto note = [&](std::span<const double> estimates) {
      for (const double estimate : estimates.subspan(history_.size() - 1 - (done_ - earlier_))) {
        history_.push_back(std::ldexp(estimate * unit, b_exponent_));
      }
    };
    const auto until_report = [&](int64_t iterations) {
      return reports ? next_report(done_ + iterations) : INT64_MAX;
    };
    const auto report = [&](std::span<const double> estimates) {
      note(estimates);
      return report_at(done_ + std::ssize(estimates));
    };
    const bool is_symmetric = row_of(method_).needs_symmetry;
    Cycle& cycle = engine_.cycle(method_, is_symmetric ? is_balanced_ : weighs_rows);
    const Standing standing = cycle.run(
        {norm * scale_, norm * scale_ / reduction, done_, most, shortfall, until_report, report});
    if (reports) note(cycle.estimates());
    return standing;
  }

  /// The iterations from `done` to the next that the callback or the patience must hear of.
  int64_t next_report(int64_t done) const {
    const int64_t interval = options_.callback_interval;
    return std::min(options_.callback ? interval - done % interval : INT64_MAX,
                    patience_ ? next_question_ - done : INT64_MAX);
  }

  std::optional<StopReason> report_at(int64_t done) {
    if (options_.callback && done % options_.callback_interval == 0 &&
        !options_.callback(done, history_.back())) {
      return callback;
    }
    if (patience_ && done == next_question_) ask_patience(done);
    return has_given_up_ ? std::optional(iteration_limit) : std::nullopt;
  }

  /// Makes the vector in d the current x. The best x is copied aside only when a worse x follows
  /// it.
  void advance(const Residual& next) {
    if (goal_.is_met_by(next) || goal_.prefers(next, best_)) {
      best_ = next;
      earlier_best_.reset();
    } else if (!earlier_best_) {
      earlier_best_ = engine_.space_.vector();
      map_into(array_of(*earlier_best_), x_);
    }
    map_into(array_of(x_), d_);
    current_ = next;
  }

  const Expr& best_x() const { return earlier_best_ ? *earlier_best_ : x_; }

  /// Leaves x in d, and b − A x in r.
  Residual measure(const Expr& x) {
    map_into(array_of(d_), x);
    const double norm_of_x = engine_.norm_of_d_();
    if (!std::isfinite(norm_of_x)) return {NAN, NAN, NAN};
    engine_.multiply_();
    map_into(array_of(r_), b_ - r_);
    return norms_of_r(norm_of_x);
  }

  Residual norms_of_r(double norm_of_x = 0) const {
    return {engine_.norm_of_r_(), engine_.weighted_norm_of_r_(), norm_of_x};
  }

  Engine& engine_;
  const SolveOptions& options_;
  const Patience& patience_;
  const int64_t earlier_;
  const Balance& balance_ = engine_.balance_;
  const DType dtype_ = engine_.space_.dtype();
  const Expr& r_ = engine_.r_;
  const Expr& d_ = engine_.d_;
  const int64_t limit_ =
      options_.max_iterations.value_or(earlier_ + 10 * engine_.space_.system().order);

  /// The caller's x and b equal the scaled x and b times 2^x_exponent_ and 2^b_exponent_.
  int x_exponent_ = 0;
  int b_exponent_ = 0;
  Expr b_;
  Goal goal_;

  int64_t done_ = earlier_;
  std::vector<double> history_;
  int64_t next_question_ = 0;  ///< The count at which to ask the patience again.
  bool has_given_up_ = false;
  SolverMethod method_ = engine_.methods_.front();
  bool is_balanced_ = balance_.is_lopsided();
  double scale_ = 1;
  Expr x_ = engine_.space_.vector();
  Residual current_;
  Residual best_;
  std::optional<Expr> earlier_best_;
};

Engine::Engine(const System& system, SolverMethod method, std::optional<int64_t> restart)
    : balance_(system),
      restart_(std::clamp<int64_t>(system.order, 1, restart.value_or(default_restart))) {
  if (method != SolverMethod::automatic) {
    methods_.assign(1, method);
    return;
  }
  if (is_hermitian(space_, balance_.weights())) methods_ = {SolverMethod::cg, SolverMethod::minres};
  // A GMRES that never restarts cannot stagnate.
  if (system.order > restart_) methods_.push_back(SolverMethod::bicgstab);
  methods_.push_back(SolverMethod::gmres);
}

SolveResult Engine::solve(const Dense& b, const SolveOptions& options, int64_t earlier,
                          const Patience& patience) {
  return Run(*this, b, options, earlier, patience).solve();
}

Cycle& Engine::cycle(SolverMethod method, bool balanced) {
  const std::pair key(method, balanced);
  if (const auto known = cycles_.find(key); known != cycles_.end()) return known->second;
  System system = balance_.system();
  if (balanced) {
    system = row_of(method).needs_symmetry ? balance_.with_preconditioner()
                                           : balance_.with_weighted_rows();
  }
  return cycles_.try_emplace(key, std::move(system), method, restart_, r_, d_).first->second;
}

}  // namespace sparsum::krylov
