// The recurrences of LSMR (Fong and Saunders, 2011), which is MINRES on the normal equations. The
// device runs the Golub-Kahan process, and the host keeps its bidiagonal matrix factorised.
#pragma once

#include "solve/krylov/space.hpp"

namespace sparsum::krylov {

/// A matrix and its adjoint, on contiguous vectors.
struct Rectangular {
  LinearFunction product;
  LinearFunction adjoint_product;
  Dense rows;     ///< Scratch for a product, which no step needs from the one before.
  Dense columns;  ///< The same for an adjoint product.
};

class Bidiagonal {
 public:
  /// The steps add to x. They work on A · diag(scales), and the caller may rewrite the scales
  /// before any `begin`.
  Bidiagonal(const Rectangular& a, const Dense& scales, const Dense& x);

  /// Starts from the residual, which must be in `a.rows`.
  void begin();
  void step();

  /// Estimates of ‖r‖ and of ‖diag(scales) · Aᴴ r‖.
  double residual() const { return state_.residual; }
  double gradient() const { return std::abs(state_.zeta_bar); }

 private:
  /// The names are those of the paper.
  struct State {
    double alpha_bar;
    double zeta_bar;
    double beta_dot_dot;
    double residual;
    double rho = 1;
    double rho_bar = 1;
    double cosine_bar = 1;
    double sine_bar = 0;
    double zeta = 0;
    double beta_dot = 0;
    double rho_dot = 1;
    double theta_tilde = 0;
    double tau_tilde = 0;
  };

  void estimate_residual(double beta_hat, double theta_bar, double old_zeta);

  Space rows_;
  Space columns_;
  Dense norms_;  ///< α and β.
  /// The factors of the three updates of a step.
  Expr turn_ = columns_.real_number();
  Expr length_ = columns_.real_number();
  Expr tilt_ = columns_.real_number();
  Action begin_;
  Action extend_;
  Action update_;
  State state_{};
};

}  // namespace sparsum::krylov
