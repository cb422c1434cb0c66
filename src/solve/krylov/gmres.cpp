// Restarted GMRES (Saad and Schultz, 1986), preconditioned from the right. The device builds the
// basis by modified Gram-Schmidt in groups. Each pass subtracts the components along one group of
// basis vectors and computes the inner products with the next, so a group shares its pass over the
// new vector. The newest basis vector is a group of its own, because its component is usually by
// far the largest. The host reads the columns of the Hessenberg matrix H in batches, and ignores
// any columns after the iteration that stopped the cycle.
//
// The flexible form (Saad, 1993) also keeps each preconditioned vector, and builds d from those.
#include <algorithm>
#include <utility>

#include "ops/primitives/copy.hpp"
#include "solve/krylov/least_squares.hpp"
#include "solve/krylov/method.hpp"

namespace sparsum::krylov {
namespace {

using enum Space::Direction;

constexpr int64_t group_size = Projection::group_size;

class Gmres final : public Method {
 public:
  Gmres(const Space& space, const Expr& r, const Expr& d, int64_t restart, bool is_flexible)
      : space_(space), w_(r), d_(d), restart_(restart), columns_(space.numbers(start_of(restart))) {
    for (int64_t j = 0; j < restart; ++j) {
      const Expr v = basis_.emplace_back(space.vector());
      Expr image = space.is_preconditioned() ? d : v;  // d is free until the end.
      if (is_flexible) image = images_.emplace_back(space.vector());
      const Action extend = routine(
          {space.preconditioned({{v, inverse_norm_ * w_}}, v, image), space.product(image, w_)});
      const Action measure = [this] { gain_value_ = gain_.measure(); };
      const Action project = [this, j] { projections_[j](); };
      iterations_.push_back(j == 0 ? routine({extend, measure, project})
                                   : space.recorded({extend, project}));
    }
    precondition_ = space.is_preconditioned() ? space.preconditioned({}, basis_[0], d)
                                              : space.copy(array_of(d), array_of(basis_[0]));
  }

  int64_t longest_cycle() const override { return restart_; }
  bool can_resume() const override { return false; }

  void begin(double norm, double target) override {
    write(inverse_norm_, 1 / norm);
    fit_ = LeastSquares(norm);
    target_ = target;
    queued_ = 0;
  }

  void step() override {
    // Many solves end long before `restart`.
    if (queued_ == std::ssize(projections_)) projections_.push_back(projection(queued_));
    iterations_[queued_++]();
  }

  Standing look(std::vector<double>& estimates) override {
    const auto fresh = read(columns_.slice(start_of(fit_.size()), start_of(queued_)));
    std::optional<StopReason> stop;
    for (auto next = fresh.begin(); next != fresh.end() && !stop;) {
      const auto begin = std::exchange(next, next + fit_.size() + 2);
      stop = take({begin, next});
      estimates.resize(fit_.size(), fit_.residual());
    }
    return {fit_.size(), fit_.residual(), stop};
  }

  /// Computes d = M V y, where the sum V y is accumulated in the first vector of V. The flexible
  /// form has the columns of M V already.
  void finish() override {
    const bool is_flexible = !images_.empty();
    const Expr& sum = is_flexible ? d_ : basis_[0];
    const auto y = fit_.solution();
    const auto part = [&](size_t i) {
      return Expr::scalar(i < y.size() ? y[i] : 0).as(sum.dtype()) *
             each(array_of((is_flexible ? images_ : basis_)[std::min(i, y.size() - 1)]));
    };
    map_into(array_of(sum), y.empty() ? Expr(0) : part(0));
    for (size_t first = 1; first < y.size(); first += group_size) {
      Expr total = sum;
      for (size_t i = first; i < first + group_size; ++i) total = total + part(i);
      map_into(array_of(sum), total);
    }
    if (!is_flexible) precondition_();
  }

 private:
  /// Column j has j + 2 entries.
  static int64_t start_of(int64_t column) { return column * (column + 3) / 2; }

  /// The entries of the current column of H. A group that reaches below the first basis vector is
  /// filled up, so that all groups take the same kernels, and its spare entries count as zero.
  Dense entries(int64_t begin, int64_t end) const {
    return column_.slice(group_size + begin, group_size + end);
  }
  /// Makes w orthogonal to the basis up to vector j, and stores column j of H.
  Action projection(int64_t j) const {
    std::vector<Action> passes = {space_.pass({}, {inner(basis_[j], w_)}, entries(j, j + 1), down)};
    Projection step{.w = array_of(w_), .backwards = true};
    step.subtracted.fill(array_of(basis_[j]));
    step.coefficients.fill(zero_);
    step.coefficients[0] = entries(j, j + 1);
    for (int64_t first = j - group_size; first > -group_size; first -= group_size) {
      for (int64_t k = 0; k < group_size; ++k)
        step.measured[k] = array_of(basis_[std::max<int64_t>(first + k, 0)]);
      step.totals = entries(first, first + group_size);
      step.backwards = !step.backwards;
      passes.push_back(space_.projection(step));
      step.subtracted = step.measured;
      for (int64_t k = 0; k < group_size; ++k)
        step.coefficients[k] = first + k < 0 ? zero_ : step.totals.slice(k, k + 1);
    }
    Expr rest = w_;
    for (int64_t k = 0; k < group_size; ++k)
      rest = rest - number_in(step.coefficients[k], 0) * each(step.subtracted[k]);
    const Expr gained = gain_.factor * w_;
    const Expr square = real(number_in(entries(j + 1, j + 2), 0));
    passes.push_back(space_.pass(
        {{w_, rest}}, {inner(gained, gained)}, entries(j + 1, j + 2), step.backwards ? up : down,
        {{inverse_norm_, where(square > 0, gain_.factor / call("sqrt", {square}), 0)}}));
    passes.push_back(space_.copy(columns_.slice(start_of(j), start_of(j + 1)), entries(0, j + 2)));
    return routine(std::move(passes));
  }

  /// Appends a column of H to the least-squares problem. The column's last entry arrives multiplied
  /// by the gain and squared.
  std::optional<StopReason> take(LeastSquares::Numbers column) {
    column.back() = std::sqrt(column.back().real()) / gain_value_;
    if (!std::ranges::all_of(column, [](auto x) { return std::isfinite(std::abs(x)); })) {
      return StopReason::not_finite;
    }
    if (!fit_.append(std::move(column), 4 * epsilon_of(space_.dtype()))) {
      return StopReason::breakdown;
    }
    return fit_.residual() <= target_ ? std::optional(StopReason::converged) : std::nullopt;
  }

  const Space& space_;
  Expr w_;  ///< What becomes the next basis vector.
  Expr d_;
  int64_t restart_;
  Dense columns_;
  Dense column_ = space_.numbers(group_size + restart_ + 1);
  Dense zero_ = filled(*space_.system().runtime, {1}, space_.dtype(), 0);
  std::vector<Expr> basis_;
  std::vector<Expr> images_;  ///< M times each basis vector, in the flexible form.
  Expr inverse_norm_ = space_.real_number();
  Gain gain_{space_, w_};
  std::vector<Action> projections_;
  std::vector<Action> iterations_;
  Action precondition_;

  LeastSquares fit_;
  double target_ = 0;
  double gain_value_ = 1;
  int64_t queued_ = 0;
};

}  // namespace

std::unique_ptr<Method> gmres(const Space& space, const Expr& r, const Expr& d, int64_t restart) {
  return std::make_unique<Gmres>(space, r, d, restart, false);
}

/// Only a function can vary.
std::unique_ptr<Method> fgmres(const Space& space, const Expr& r, const Expr& d, int64_t restart) {
  return std::make_unique<Gmres>(space, r, d, restart, space.system().preconditioner != nullptr);
}

}  // namespace sparsum::krylov
