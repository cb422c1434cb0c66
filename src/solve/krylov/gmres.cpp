// Restarted GMRES (Saad and Schultz, 1986), preconditioned from the right. The device builds the
// basis by modified Gram-Schmidt. Each pass subtracts the component along one basis vector and
// computes the inner product with the next. The host reads the columns of the Hessenberg matrix H
// in batches, and ignores any columns after the iteration that stopped the cycle.
//
// The flexible form (Saad, 1993) also keeps each preconditioned vector, and builds d from those.
#include <algorithm>
#include <utility>

#include "solve/krylov/least_squares.hpp"
#include "solve/krylov/method.hpp"

namespace sparsum::krylov {
namespace {

using enum Space::Direction;

class Gmres final : public Method {
 public:
  Gmres(const Space& space, const Expr& r, const Expr& d, int64_t restart, bool is_flexible)
      : space_(space), w_(r), d_(d), restart_(restart), columns_(space.numbers(start_of(restart))) {
    const Dense h = space.numbers(restart + 1);
    const auto entry = [&](int64_t i) { return h.slice(i, i + 1); };
    const Expr gained = gain_.factor * w_;
    for (int64_t j = 0; j < restart; ++j) {
      const Expr v = basis_.emplace_back(space.vector());
      Expr image = space.is_preconditioned() ? d : v;  // d is free until the end.
      if (is_flexible) image = images_.emplace_back(space.vector());
      const auto direction = j % 2 == 0 ? down : up;
      const Expr square = real(number_in(h, j + 1));
      const Action extend = routine(
          {space.preconditioned({{v, inverse_norm_ * w_}}, v, image), space.product(image, w_)});
      projections_.push_back(
          space.pass(j == 0 ? Stores() : Stores{{w_, w_ - number_in(h, j - 1) * basis_[j - 1]}},
                     {inner(v, w_)}, entry(j), direction));
      const Action close = routine({
          space.pass(
              {{w_, w_ - number_in(h, j) * v}}, {inner(gained, gained)}, entry(j + 1),
              direction == up ? down : up,
              {{inverse_norm_, where(square > 0, gain_.factor / call("sqrt", {square}), 0)}}),
          space.copy(columns_.slice(start_of(j), start_of(j + 1)), h.slice(0, j + 2)),
      });
      const Action project = [this, j] {
        for (int64_t i = 0; i <= j; ++i) projections_[i]();
      };
      const Action measure = [this] { gain_value_ = gain_.measure(); };
      iterations_.push_back(j == 0 ? routine({extend, measure, project, close})
                                   : space.recorded({extend, project, close}));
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

  void step() override { iterations_[queued_++](); }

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
      return Expr::scalar(y[i]).as(sum.dtype()) * (is_flexible ? images_ : basis_)[i];
    };
    map_into(array_of(sum), y.empty() ? Expr(0) : part(0));
    for (size_t i = 1; i < y.size(); ++i) map_into(array_of(sum), sum + part(i));
    if (!is_flexible) precondition_();
  }

 private:
  /// Column j has j + 2 entries.
  static int64_t start_of(int64_t column) { return column * (column + 3) / 2; }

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
  std::vector<Expr> basis_;
  std::vector<Expr> images_;  ///< M times each basis vector, in the flexible form.
  Expr inverse_norm_ = space_.real_number();
  Gain gain_{space_, w_};
  /// Both lists have one action for each basis vector.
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
  return std::make_unique<Gmres>(space, r, d, restart, bool(space.system().preconditioner));
}

}  // namespace sparsum::krylov
