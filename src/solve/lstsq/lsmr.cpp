// The outer loop of `lstsq`. The recurrences only say when to look. The true residual decides, and
// the method starts again from it if looking shows no progress. Damping puts rows below A, and
// powers of two bring A and b near to one.
#include "solve/lstsq/lsmr.hpp"

#include <algorithm>
#include <cmath>

#include "core/interrupt.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/indexing.hpp"
#include "ops/structure/compressed.hpp"
#include "solve/krylov/balance.hpp"
#include "solve/lstsq/bidiagonal.hpp"
#include "solve/lstsq/model.hpp"
#include "solve/precondition/inverse.hpp"

namespace sparsum::krylov {
namespace {

constexpr int idle_looks_to_restart = 4;
constexpr int idle_looks_to_stop = 3 * idle_looks_to_restart;
/// Columns of equal norm speed the method up. If many x are best, they also change which is found.
/// Without damping, they are therefore used only after this many iterations, and only if the
/// columns are uneven.
constexpr int64_t unscaled_iterations = 500;

/// The true state of a solve.
struct Look {
  double shortfall() const { return std::min(residual_shortfall, gradient_shortfall); }

  double residual;
  double gradient;  ///< The norm of Aᴴ r, with each column of A scaled to norm one.
  double rounding;  ///< A gradient that rounding alone may cause.
  double backward_error;
  /// The factors by which the two norms must still fall. Either suffices.
  double residual_shortfall;
  double gradient_shortfall;
};

/// One solve. Its arrays have the rank of b.
class Fit {
 public:
  Fit(const Model& model, DType dtype, const Dense& b, const SolveOptions& options, int64_t earlier)
      : model_(model), options_(options), dtype_(dtype), given_(b), done_(earlier) {
    const Dense top = b_.slice(0, model.own_rows);
    map_into(top, each(b));
    b_exponent_ = exponent_of(largest_in(top));
    map_into(top, shifted(each(top), -b_exponent_));
    norm_of_b_ = norm_of(b_);
    weighted_norm_of_b_ = weighted_norm(b_, model.row_weights);
    if (!options.guess || norm_of_b_ == 0) return;
    map_into(x_, shifted(each(unwrap(*options.guess)).as(dtype), model.exponent - b_exponent_));
  }

  SolveResult solve() {
    Look now = look();
    history_ = {std::ldexp(now.residual, b_exponent_)};
    const StopReason reason = iterate(now);
    const double residual = std::ldexp(norm_of(r_.slice(0, model_.own_rows)), b_exponent_);
    map_into(x_, shifted(each(x_), b_exponent_ - model_.exponent));
    const bool overflows = !std::isfinite(largest_in(x_));
    if (overflows) fill(x_, 0);
    return {.x = wrap(as_one_vector(x_)),
            .converged = reason == StopReason::converged && !overflows,
            .reason = overflows ? StopReason::not_finite : reason,
            .iterations = done_,
            .residual = overflows ? std::ldexp(norm_of_b_, b_exponent_) : residual,
            .backward_error = now.backward_error,
            .method = SolverMethod::lsmr,
            .history = std::move(history_)};
  }

 private:
  Dense zeros(const Dense& weights, DType dtype) const {
    Shape shape = given_.public_shape();
    shape[0] = weights.size();
    return filled(given_.runtime(), shape, dtype, 0);
  }

  static double weighted_norm(const Dense& array, const Dense& weights, bool divides = false) {
    const Dense weighted = Dense::allocate(array.runtime(), array.public_shape(), array.dtype);
    const Expr weight = along_rows(weights, array);
    map_into(weighted, (divides ? where(weight, 1 / weight, 0) : weight) * each(array));
    return norm_of(weighted);
  }

  /// Leaves the residual in r.
  Look look() const {
    model_.product(wrap(x_), wrap(r_));
    map_into(r_, each(b_) - each(r_));
    model_.adjoint_product(wrap(r_), wrap(gradient_));
    const double residual = norm_of(r_);
    const double gradient = weighted_norm(gradient_, model_.column_weights);
    const double size = norm_of_b_ + weighted_norm(x_, model_.column_weights, true);
    const auto ratio = [](double a, double b) { return a == 0 ? 0 : a / b; };
    const double relative =
        std::max(ratio(residual, rtol_ * norm_of_b_),
                 ratio(weighted_norm(r_, model_.row_weights), rtol_ * weighted_norm_of_b_));
    return {residual,
            gradient,
            8 * epsilon_of(dtype_) * size,
            std::min(ratio(residual, size), ratio(gradient, residual)),
            std::min(relative, ratio(residual, std::ldexp(options_.atol, -b_exponent_))),
            ratio(gradient, rtol_ * residual)};
  }

  /// Starts the recurrences from the residual that the last look has left.
  void restart() {
    const bool is_scaled =
        model_.is_damped || (model_.has_uneven_columns && done_ >= first_scaled_);
    map_into(scales_, is_scaled ? along_rows(model_.column_weights, scales_) : Expr(1));
    if (!method_) {
      const int64_t width = given_.shape[1];
      method_.emplace(Rectangular{on_one_vector(model_.product, width),
                                  on_one_vector(model_.adjoint_product, width), as_one_vector(r_),
                                  as_one_vector(gradient_)},
                      as_one_vector(scales_), as_one_vector(x_));
    }
    method_->begin();
  }

  StopReason iterate(Look& now) {
    double lowest = INFINITY;
    for (int idle = 0;; now = look()) {
      if (!std::isfinite(now.residual + now.gradient)) return StopReason::not_finite;
      if (now.shortfall() <= 1) return StopReason::converged;
      if (is_stopped_) return StopReason::callback;
      idle = now.shortfall() < 0.9 * lowest ? 0 : idle + 1;
      lowest = std::min(lowest, now.shortfall());
      // The rounding errors of a huge x would excuse any gradient.
      const bool is_at_rounding = now.gradient <= now.rounding && now.rounding <= norm_of_b_ / 256;
      if ((idle > 0 || done_ >= limit_) && is_at_rounding) return StopReason::converged;
      if (idle == idle_looks_to_stop) return StopReason::stagnation;
      if (done_ >= limit_) return StopReason::iteration_limit;

      const bool starts_scaling =
          model_.has_uneven_columns && !model_.is_damped && done_ == first_scaled_;
      const bool has_drifted = idle > 0 && idle % idle_looks_to_restart == 0;
      if (!method_ || starts_scaling || has_drifted || method_->gradient() == 0) restart();
      advance(*method_, now);
    }
  }

  /// Steps until the estimates have fallen as far as the true norms must, and at least by half.
  void advance(Bidiagonal& method, const Look& last) {
    const double residual_target = method.residual() / std::max(last.residual_shortfall, 2.0);
    const double first_gradient = method.gradient();
    while (method.gradient() > 0 && done_ < limit_) {
      Interrupts::poll();
      method.step();
      history_.push_back(std::ldexp(method.residual(), b_exponent_));
      if (++done_ % options_.callback_interval == 0 && options_.callback) {
        is_stopped_ = !options_.callback(done_, history_.back());
      }
      const double goal = std::max(rtol_ * method.residual(), last.rounding / 8);
      if (is_stopped_ || (model_.has_uneven_columns && done_ == first_scaled_) ||
          method.residual() <= residual_target ||
          method.gradient() <= first_gradient * std::min(goal / last.gradient, 0.5)) {
        return;
      }
    }
  }

  const Model& model_;
  const SolveOptions& options_;
  const DType dtype_;
  const Dense& given_;
  int64_t done_;
  const double rtol_ = rtol_of(options_, dtype_);
  const int64_t limit_ = options_.max_iterations.value_or(
      done_ + std::max<int64_t>(
                  10 * std::min(model_.row_weights.size(), model_.column_weights.size()), 10'000));
  const int64_t first_scaled_ = done_ + unscaled_iterations;

  Dense b_ = zeros(model_.row_weights, dtype_);
  Dense r_ = zeros(model_.row_weights, dtype_);
  Dense x_ = zeros(model_.column_weights, dtype_);
  Dense gradient_ = zeros(model_.column_weights, dtype_);
  Dense scales_ = zeros(model_.column_weights, real_type(dtype_));
  std::optional<Bidiagonal> method_;
  int b_exponent_;
  double norm_of_b_;
  double weighted_norm_of_b_;
  std::vector<double> history_;
  bool is_stopped_ = false;
};

/// A wide system is usually consistent. Weights on its rows then change no solution, and even rows
/// speed the method up. So such a solve comes first, and gives `fit` its guess.
Procedure after_even_rows(const Procedure& fit, const Model& model, const SparseMatrix& a,
                          DType dtype) {
  if (!model.has_uneven_rows) return fit;
  const Dense& weights = model.row_weights;
  const Compressed rows = arranged(unwrap(a), false, dtype);
  const Expr value = each(*rows.values) * at(weights, each(rows_of(rows.csr)));
  const auto even = std::make_shared<Model>(
      wrap(rows.csr, evaluated(weights.runtime(), rows.csr.nnz, value)), dtype, 0);
  return [=](const Dense& b, SolveOptions options, int64_t earlier) {
    // Measures the guess, which may do already.
    SolveOptions own = options;
    own.max_iterations = earlier;
    SolveResult first = fit(b, own, earlier);
    if (first.reason != StopReason::iteration_limit) return first;

    const Dense weighted = Dense::allocate(b.runtime(), b.public_shape(), dtype);
    map_into(weighted, along_rows(weights, b) * each(b));
    own = options;
    own.atol = 0;
    const SolveResult rough = Fit(*even, dtype, weighted, own, earlier).solve();
    options.guess = b.rank == 1 ? rough.x : wrap(as_columns(unwrap(rough.x), b.shape[1]));
    if (rough.reason == StopReason::callback) options.max_iterations = rough.iterations;
    SolveResult result = fit(b, options, rough.iterations);
    if (rough.reason == StopReason::callback && !result.converged) result.reason = rough.reason;
    std::vector<double> history(rough.history.begin(), rough.history.end() - 1);
    for (double& residual : history) residual *= first.history.front() / rough.history.front();
    result.history.insert(result.history.begin(), history.begin(), history.end());
    return result;
  };
}

}  // namespace

Procedure lsmr(const SparseMatrix& a, DType dtype, double damp) {
  const auto model = std::make_shared<Model>(a, dtype, damp);
  const Procedure fit = [model, dtype](const Dense& b, const SolveOptions& options,
                                       int64_t earlier) {
    return Fit(*model, dtype, b, options, earlier).solve();
  };
  return [problem = ColumnProblem{a.cols(), dtype, after_even_rows(fit, *model, a, dtype), true}](
             const Dense& b, const SolveOptions& options, int64_t earlier) {
    return b.rank == 1 ? problem.solve(b, options, earlier)
                       : solve_columns(problem, b, options, earlier);
  };
}

}  // namespace sparsum::krylov
