// One automatic solve. Every attempt starts from the caller's guess, so that its x does not depend
// on the attempts before it.
#include "solve/automatic/search.hpp"

#include <cmath>

#include "solve/automatic/floating.hpp"
#include "solve/failure.hpp"
#include "solve/lstsq/lsmr.hpp"

namespace sparsum::krylov {
namespace {

/// Complete factors that have not converged by these counts never will.
constexpr int64_t most_refinements = 12;
constexpr int64_t most_iterations_with_factors = 60;
/// The cost that LSMR may have at the end, beside as many iterations as came before it.
constexpr double least_squares_budget = 5e8;

class Search {
 public:
  Search(Choice& choice, const SolveOptions& options, int64_t earlier)
      : choice_(choice), options_(options), done_(earlier) {}

  SolveResult run(const Dense& b) {
    const bool is_finite = has_finite_values();
    if (!is_finite || system_.order == 0 || b.shape[1] == 0) {
      take(ColumnEngine(system_, SolverMethod::gmres).solve(b, options_, done_));
    } else if (!try_options(b) && !system_.join) {
      try_least_squares(b);
    }
    if (!best_) take(ColumnEngine(system_, SolverMethod::gmres).solve(b, options_, done_));
    return conclusion();
  }

 private:
  bool has_finite_values() const {
    const std::optional<Dense>& values = unwrap(choice_.source()).values;
    const bool has_flaw = values && kind_of(values->dtype) >= Kind::real &&
                          first_without(*system_.runtime, values->size(), is_finite(each(*values)));
    return total_over(system_, has_flaw ? 1 : 0) == 0;
  }

  /// Ends the search if floating parts show that b is inconsistent. The result is then the solution
  /// for the nearest consistent b.
  bool try_floating_parts(const Dense& b) {
    if (std::exchange(has_looked_for_parts_, true) || !system_.row_sizes ||
        !choice_.traits().is_hermitian)
      return false;
    const auto consistent = without_floating_means(system_, choice_.source(), b, options_);
    if (!consistent) return false;
    choice_.start_afresh();
    best_.reset();
    const bool is_over = try_options(*consistent);
    if (best_) best_ = measured(b, *best_);
    is_singular_ = true;
    if (!is_over && !system_.join) try_least_squares(b);
    return true;
  }

  /// Like the other attempts, it returns true if the search is over, whether it has converged or
  /// not.
  bool try_options(const Dense& b) {
    while (const auto option = choice_.cheapest(b.shape[1])) {
      ColumnEngine* const engine = choice_.engine_for(*option);
      if (engine == nullptr) continue;
      if (*option != Choice::direct_option) {
        if (try_approach(*option, *engine, b)) return true;
        continue;
      }
      if (try_factors(*engine, b) || try_floating_parts(b)) return true;
      choice_.drop(*option, last_reason_);
      if (is_singular_) return false;
    }
    return false;
  }

  bool try_approach(Choice::Option option, ColumnEngine& engine, const Dense& b) {
    bool was_too_slow = false;
    const auto patience = [&](std::span<const double> history, double goal) -> int64_t {
      if (!was_too_slow && history.size() > 1)
        was_too_slow = !choice_.is_worth_continuing(option, b.shape[1], history, goal);
      return was_too_slow ? 0 : std::max<int64_t>(8, std::ssize(history) / 3);
    };
    const SolveResult result = engine.solve(b, options_, done_, patience);
    if (take(result, was_too_slow)) return true;
    const bool has_solved_much = result.residual <= result.history.front() / 16;
    if (is_at_rounding(result) && has_solved_much) return settle_for(result);
    if (try_floating_parts(b)) return true;
    if (!was_too_slow) choice_.drop(option, result.reason);
    return false;
  }

  /// Ends the search with an x that is right up to rounding, although another may have a smaller
  /// residual.
  bool settle_for(const SolveResult& result) {
    best_ = result;
    best_->reason = StopReason::stagnation;
    return true;
  }

  /// Refinement fails if the factors are unstable or singular. GMRES may then succeed with them.
  bool try_factors(ColumnEngine& engine, const Dense& b) {
    const SolveResult refined = briefly(engine, b, most_refinements);
    if (take(refined)) return true;
    is_singular_ = engine.system().is_singular();
    is_regular_ = !is_singular_;
    if (is_regular_ && refined.backward_error <= 4 * epsilon_of(system_.dtype))
      return settle_for(refined);
    const auto system = is_singular_ ? choice_.with_shifted_factors() : engine.system();
    if (!system) return false;
    ColumnEngine accelerated(*system, SolverMethod::gmres);
    return take(briefly(accelerated, b, most_iterations_with_factors));
  }

  /// LSMR solves a singular system if b is consistent, and otherwise shows that b is not.
  void try_least_squares(const Dense& b) {
    const Scale& scale = choice_.scale();
    const double cost =
        2 * scale.of_passes(scale.nnz + 10 * scale.order) * static_cast<double>(b.shape[1]);
    SolveOptions options = within(done_ + static_cast<int64_t>(least_squares_budget / cost));
    const SolveResult fit = lsmr(choice_.source(), system_.dtype, 0)(b, options, done_);
    SolveResult checked = measured(b, fit);
    if (!checked.converged) checked.reason = fit.converged ? StopReason::stagnation : fit.reason;
    is_singular_ = is_singular_ || (fit.converged && !is_regular_);
    // The other attempts may have a huge x, whose residual can even seem smaller than the least.
    const bool is_huge =
        best_ && best_->backward_error < 1e-4 * best_->residual / best_->history.front();
    if (best_ && is_singular_ && (is_huge || checked.residual <= 2 * best_->residual))
      best_.reset();
    take(std::move(checked));
    choice_.start_afresh();
  }

  SolveOptions within(int64_t iterations) const {
    SolveOptions options = options_;
    options.max_iterations =
        std::min(options_.max_iterations.value_or(INT64_MAX), done_ + iterations);
    return options;
  }

  SolveResult briefly(ColumnEngine& engine, const Dense& b, int64_t iterations) const {
    return engine.solve(b, within(iterations), done_);
  }

  /// Judges an attempt's x by the tests of `solve`, for this b.
  SolveResult measured(const Dense& b, SolveResult attempt) const {
    SolveOptions options = options_;
    options.guess = attempt.x;
    options.max_iterations = 0;
    const SolveResult check =
        ColumnEngine(system_, SolverMethod::cg).solve(b, options, attempt.iterations);
    attempt.converged = check.converged;
    attempt.residual = check.residual;
    attempt.backward_error = check.backward_error;
    if (check.converged) attempt.reason = StopReason::converged;
    return attempt;
  }

  /// Records an attempt. Returns true if no other may follow it.
  bool take(SolveResult attempt, bool was_too_slow = false) {
    history_.insert(history_.end(), attempt.history.begin() + (history_.empty() ? 0 : 1),
                    attempt.history.end());
    const int64_t own = attempt.iterations - std::exchange(done_, attempt.iterations);
    const bool is_at_limit = done_ >= options_.max_iterations.value_or(INT64_MAX);
    // The direct solver's own limit on refinement is none that the caller could raise.
    if (attempt.method == SolverMethod::direct && attempt.reason == StopReason::iteration_limit &&
        !is_at_limit)
      attempt.reason = StopReason::stagnation;
    const std::string account = account_of(attempt, own, was_too_slow);
    if (!attempt.converged && accounts_.find(account) == std::string::npos)
      accounts_.append(" ").append(account);
    last_reason_ = attempt.reason;
    is_cut_short_ = attempt.reason == StopReason::callback ||
                    !std::isfinite(attempt.history.front()) ||
                    (attempt.reason == StopReason::iteration_limit && is_at_limit);
    const bool is_over = attempt.converged || is_cut_short_;
    if (!best_ || attempt.converged || attempt.residual < best_->residual)
      best_ = std::move(attempt);
    return is_over;
  }

  /// The backward error of a huge x says nothing, but its residual still does.
  bool is_beyond_rounding(const SolveResult& result) const {
    const double epsilon = epsilon_of(system_.dtype);
    return result.backward_error > 1000 * epsilon ||
           result.residual > std::cbrt(epsilon) * result.history.front();
  }

  SolveResult conclusion() {
    SolveResult result = std::move(*best_);
    result.iterations = done_;
    result.history = std::move(history_);
    if (result.converged) return result;
    if (is_cut_short_) {
      result.reason = last_reason_;
    } else if (is_singular_ && is_beyond_rounding(result)) {
      result.reason = StopReason::inconsistent;
    } else if (result.reason == StopReason::iteration_limit) {
      result.reason = StopReason::stagnation;
    }
    result.message = accounts_ + choice_.refusals() + advice_for(result, true);
    result.message.erase(0, result.message.find_first_not_of(' '));
    choice_.start_afresh();
    return result;
  }

  Choice& choice_;
  const System& system_ = choice_.system();
  const SolveOptions& options_;
  int64_t done_;

  std::optional<SolveResult> best_;
  std::vector<double> history_;
  std::string accounts_;
  StopReason last_reason_ = StopReason::converged;
  /// Set by the caller's limit or callback, or by input that is not finite.
  bool is_cut_short_ = false;
  bool is_singular_ = false;
  bool is_regular_ = false;  ///< Whether complete factors have shown that A is not singular.
  bool has_looked_for_parts_ = false;
};

}  // namespace

SolveResult search(Choice& choice, const Dense& b, const SolveOptions& options,
                   int64_t earlier) try {
  choice.reopen();
  return Search(choice, options, earlier).run(b);
} catch (...) {
  choice.start_afresh();
  throw;
}

}  // namespace sparsum::krylov
