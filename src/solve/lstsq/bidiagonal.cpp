#include "solve/lstsq/bidiagonal.hpp"

#include <cmath>

#include "core/handles.hpp"

namespace sparsum::krylov {
namespace {

Space space_of(const Dense& vector) {
  return Space({&vector.runtime(), vector.dtype, vector.size(), vector.size()});
}

/// The rotation that turns (a, b) into (length, 0).
struct Givens {
  Givens(double a, double b) : length(std::hypot(a, b)), cosine(a / length), sine(b / length) {}

  double length;
  double cosine;
  double sine;
};

}  // namespace

/// The vectors u and v are stored before their division by β and α, which saves a pass over each.
Bidiagonal::Bidiagonal(const Rectangular& a, const Dense& scales, const Dense& x)
    : rows_(space_of(a.rows)),
      columns_(space_of(a.columns)),
      norms_(Dense::allocate(x.runtime(), {2}, real_type(x.dtype))) {
  const Expr alpha = number_in(norms_, 0);
  const Expr beta = number_in(norms_, 1);
  const auto over = [](const Expr& above, const Expr& below) {
    return where(below, above / below, 0);
  };
  const Expr u = rows_.vector();
  const Expr v = columns_.vector();
  const Expr scaled_v = columns_.vector();
  const Expr h = columns_.vector();
  const Expr h_bar = columns_.vector();
  const Dense sum = rows_.numbers(1);
  const Expr root = call("sqrt", {real(number_in(sum, 0))});
  constexpr auto up = Space::Direction::up;

  const auto next_u = [&](const Expr& value) {
    return rows_.pass({{u, value}}, {inner(u, u)}, sum, up, {{beta, root}});
  };
  const Action adjoint = [a, from = wrap(array_of(u))] {
    a.adjoint_product(from, wrap(a.columns));
  };
  const auto next_v = [&](const Expr& value) {
    return columns_.pass({{v, value}, {scaled_v, each(scales) * v}}, {inner(v, v)}, sum, up,
                         {{alpha, root}});
  };
  const Expr image = over(1, beta) * each(scales) * each(a.columns);
  begin_ = routine({next_u(each(a.rows)), adjoint, next_v(image),
                    columns_.pass({{h, over(1, alpha) * scaled_v}, {h_bar, h}})});
  extend_ = routine({[a, from = wrap(array_of(scaled_v))] { a.product(from, wrap(a.rows)); },
                     next_u(over(1, alpha) * each(a.rows) - over(alpha, beta) * u), adjoint,
                     next_v(image - over(beta, alpha) * v)});
  update_ = columns_.pass({{h_bar, h - turn_ * h_bar},
                           {each(x), each(x) + length_ * h_bar},
                           {h, over(1, alpha) * scaled_v - tilt_ * h}});
}

void Bidiagonal::begin() {
  begin_();
  const auto norms = read(norms_);
  const double alpha = norms[0].real();
  const double beta = norms[1].real();
  state_ = {alpha, alpha * beta, beta, beta};
}

void Bidiagonal::step() {
  extend_();
  const auto norms = read(norms_);
  const double alpha = norms[0].real();
  const State old = state_;
  const Givens first(old.alpha_bar, norms[1].real());
  const double theta = first.sine * alpha;
  const double theta_bar = old.sine_bar * first.length;
  const Givens second(old.cosine_bar * first.length, theta);

  state_.alpha_bar = first.cosine * alpha;
  state_.rho = first.length;
  state_.rho_bar = second.length;
  state_.cosine_bar = second.cosine;
  state_.sine_bar = second.sine;
  state_.zeta = second.cosine * old.zeta_bar;
  state_.zeta_bar = -second.sine * old.zeta_bar;
  state_.beta_dot_dot = -first.sine * old.beta_dot_dot;
  estimate_residual(first.cosine * old.beta_dot_dot, theta_bar, old.zeta);

  write(turn_, theta_bar * state_.rho / (old.rho * old.rho_bar));
  write(length_, state_.zeta / (state_.rho * state_.rho_bar));
  write(tilt_, theta / state_.rho);
  update_();
}

void Bidiagonal::estimate_residual(double beta_hat, double theta_bar, double old_zeta) {
  const Givens third(state_.rho_dot, theta_bar);
  state_.tau_tilde = (old_zeta - state_.theta_tilde * state_.tau_tilde) / third.length;
  state_.theta_tilde = third.sine * state_.rho_bar;
  state_.rho_dot = third.cosine * state_.rho_bar;
  state_.beta_dot = third.cosine * beta_hat - third.sine * state_.beta_dot;
  const double tau_dot = (state_.zeta - state_.theta_tilde * state_.tau_tilde) / state_.rho_dot;
  state_.residual = std::hypot(state_.beta_dot - tau_dot, state_.beta_dot_dot);
}

}  // namespace sparsum::krylov
