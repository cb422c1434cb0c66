// LOBPCG (Knyazev, 2001) on an orthonormal basis [X P W], in the form of Duersch, Shao, Yang and Gu
// (2018). X has the Ritz vectors, and a few more than are wanted. W has the preconditioned
// residuals of those that have not converged. P spans the last step of those vectors, and comes
// from the projected problem.
//
// The images A X and A P are not stored. A X is multiplied anew for the residuals, which costs
// about as much as updating it would. That halves the memory, and the residuals are true ones.
#include "solve/eigen/lobpcg.hpp"

#include "ops/primitives/evaluate.hpp"
#include "solve/eigen/basis.hpp"
#include "solve/precondition/inverse.hpp"

namespace sparsum::spectral {
namespace {

/// Residuals are compared with the level of rounding at intervals of this many iterations.
constexpr int64_t rounding_interval = 4;
/// The projected matrix is computed anew at this interval, so that its errors do not build up.
constexpr int64_t refresh_interval = 16;
/// The preconditioner is reviewed after this many iterations, and after each doubling of them.
constexpr int64_t first_review = 10;
/// A run of this length gives up if its second half has lowered neither the residuals nor the
/// values.
constexpr int64_t least_to_give_up = 320;

/// Follows one vector's residual, to tell when rounding has stopped it.
class Trend {
 public:
  /// Returns the residual that is good enough. That is `least` while the residual falls quickly,
  /// and then `usual`. Long rows round worse, so it grows up to `most` while the residual does not
  /// fall.
  double floor_for(double residual, double least, double usual, double most) {
    const bool is_falling = residual <= best_ / 2;
    stalls_ = residual < 0.9 * best_ ? 0 : stalls_ + 1;
    best_ = std::min(best_, residual);
    return is_falling ? least : std::max(usual, std::min(std::ldexp(usual, stalls_), most));
  }

 private:
  double best_ = INFINITY;
  int stalls_ = 0;
};

class Lobpcg {
 public:
  Lobpcg(const Task& task, Preconditioning& preconditioning)
      : task_(task),
        side_(task.side),
        k_(task.request.k),
        width_(k_ + std::max<int64_t>(k_ / 4, 2)),
        preconditioning_(preconditioning),
        scratch_(side_.columns(width_)),
        basis_(side_, 3 * width_, task.request.seed, task.mass, scratch_),
        residuals_(width_),
        goals_(width_),
        floors_(Reals::Zero(width_)),
        trends_(width_) {}

  Subspace run() {
    start();
    double best = INFINITY;
    double best_at_review = INFINITY;
    Reals values_at_review = values_;
    for (int64_t iterations = 0, review = first_review;; ++iterations) {
      if (iterations % refresh_interval == refresh_interval - 1) refresh();
      measure(iterations % rounding_interval == 0);
      // Later steps may have disturbed the leading vectors, so they are measured once more.
      if (first_ > 0 && excess() <= 1) {
        first_ = 0;
        measure(false);
      }
      best = std::min(best, excess());
      const bool is_stuck = iterations == review && iterations >= least_to_give_up &&
                            best >= best_at_review && !have_fallen_from(values_at_review);
      if (excess() <= 1 || is_stuck || iterations >= task_.request.max_iterations)
        return {basis_.columns(0, k_), iterations, excess() <= 1};
      task_.request.report(excess());
      if (iterations == review) {
        best_at_review = preconditioning_.review(iterations, values_) ? INFINITY : best;
        values_at_review = values_;
        review *= 2;
      }
      step();
    }
  }

 private:
  /// A preconditioned start is smooth, and is nearly zero in rows that a penalty fixes.
  void start() {
    basis_.randomize(width_, width_);
    preconditioning_(basis_.columns(width_, width_), basis_.columns(0, width_));
    refresh();
  }

  void refresh() {
    in_runs(known_, width_,
            [&](int64_t first, int64_t count) { basis_.orthonormalize(first, count); });
    h_ = projection(side_, task_.a, basis_.columns(0, known_), scratch_);
    const SmallPairs pairs = hermitian_pairs(h_.topLeftCorner(width_, width_));
    basis_.transform(0, pairs.vectors);
    h_.leftCols(width_) = product(h_.leftCols(width_), pairs.vectors);
    h_.topRows(width_) = product(pairs.vectors.adjoint(), h_.topRows(width_));
    values_ = pairs.values.real();
    first_ = 0;
  }

  /// Leaves the residuals of the columns from `first_` on in the same columns of the scratch.
  void measure(bool looks_at_rounding) {
    const int64_t count = width_ - first_;
    const Dense x = basis_.columns(first_, count);
    const Dense r = scratch_.columns(first_, count);
    const Dense spare = basis_.columns(known_, count);
    const Reals values = values_.tail(count);
    task_.a(x, r);
    if (task_.mass) task_.mass(x, spare);
    side_.combine(r, task_.mass ? spare : x, Small(Numbers(-values).asDiagonal()), 1);
    residuals_.tail(count) = side_.norms(r);
    goals_.tail(count) = 0.9 * task_.request.rtol * values.cwiseAbs();
    if (task_.mass) goals_.tail(count).array() *= side_.norms(spare).array();
    if (!looks_at_rounding) return;

    map_into(spare, krylov::along_rows(preconditioning_.row_sizes(), spare) * each(x));
    const Reals lengths = side_.norms(x);
    const Reals levels = side_.norms(spare).cwiseMax(task_.a_sizes.typical * lengths);
    const double share = is_tied_ ? task_.request.leeway : task_.request.rounding;
    for (int64_t j = first_; j < width_; ++j) {
      floors_[j] = trends_[j].floor_for(
          residuals_[j], side_.epsilon() * levels[j - first_], share / 4 * levels[j - first_],
          task_.request.leeway / 2 * task_.a_sizes.credible_norm * lengths[j - first_]);
    }
  }

  bool have_fallen_from(const Reals& earlier) const {
    return (earlier - values_).head(k_).maxCoeff() > task_.request.rounding * task_.typical_value();
  }

  double excess_of(int64_t j) const {
    return residuals_[j] > 0 ? residuals_[j] / std::max(goals_[j], floors_[j]) : 0;
  }

  double excess() const {
    double worst = 0;
    for (int64_t j = 0; j < k_; ++j) worst = std::max(worst, excess_of(j));
    return worst;
  }

  void step() {
    std::vector<int64_t> active;
    for (int64_t j = first_; j < width_; ++j) {
      if (excess_of(j) > 1) active.push_back(j);
    }
    first_ = active.front();
    const int64_t count = std::ssize(active);
    for (int64_t n = 0; n < count; ++n)
      preconditioning_(scratch_.columns(active[n], 1), basis_.columns(known_ + n, 1));
    basis_.orthonormalize(known_, count);

    const int64_t size = known_ + count;
    task_.a(basis_.columns(known_, count), scratch_.columns(0, count));
    h_.conservativeResize(size, size);
    h_.rightCols(count) = side_.inner(basis_.columns(0, size), scratch_.columns(0, count));
    h_.bottomLeftCorner(count, known_) = h_.topRightCorner(known_, count).adjoint().eval();
    Small biased = h_;
    biased.diagonal().head(width_).array() -= preference(residuals_(active).maxCoeff());
    const SmallPairs pairs = hermitian_pairs(biased);

    // P is the part of the old active vectors that lies outside the new X.
    const Small others = pairs.vectors.rightCols(size - width_);
    const Small within = unitary_factor(others(active, Eigen::all).adjoint(), count);
    known_ = width_ + count;
    Small factors(size, known_);
    factors << pairs.vectors.leftCols(width_), product(others, within);
    basis_.transform(0, factors);
    h_ = product(factors.adjoint(), product(h_, factors));
    values_ = h_.diagonal().head(width_).real();
  }

  /// If the last wanted value has more copies than X has room for, P and W come to hold rough
  /// copies too. Rounding would mix those into X, and keep the residuals near the square root of
  /// epsilon. This returns by how much X is favoured to prevent that. The mixing then stays below
  /// the residual.
  double preference(double residual) {
    const double size = h_.cwiseAbs().maxCoeff();
    const double noise = side_.epsilon() * size;
    is_tied_ = values_[width_ - 1] - values_[k_ - 1] <= 100 * noise;
    const double ratio = 10 * noise * std::sqrt(task_.mass_sizes.typical) / residual;
    return is_tied_ ? size * std::min(ratio * ratio, 1e-3) : 0;
  }

  const Task& task_;
  const Side& side_;
  int64_t k_;
  int64_t width_;           ///< Of X.
  int64_t known_ = width_;  ///< The columns of X and P.
  int64_t first_ = 0;       ///< The columns before this one have converged.
  bool is_tied_ = false;
  Preconditioning& preconditioning_;
  Dense scratch_;
  Basis basis_;
  Small h_;  ///< A, projected onto X and P.
  Reals values_;
  Reals residuals_;
  Reals goals_;
  Reals floors_;  ///< The goals where rounding puts the tolerance out of reach.
  std::vector<Trend> trends_;
};

}  // namespace

Subspace lobpcg(const Task& task, Preconditioning& preconditioning) {
  return Lobpcg(task, preconditioning).run();
}

}  // namespace sparsum::spectral
