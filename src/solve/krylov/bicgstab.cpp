// BiCGSTAB (van der Vorst, 1992), preconditioned from the right, so that r stays the residual of
// the system itself. An iteration is two products and five passes.
#include <utility>

#include "solve/krylov/method.hpp"

namespace sparsum::krylov {
namespace {

using enum StopReason;
using enum Space::Direction;

class Bicgstab final : public Method {
 public:
  Bicgstab(const Space& space, const Expr& r, const Expr& d) : space_(space), r_(r), d_(d) {
    const Expr p_hat = space.is_preconditioned() ? space.vector() : p_;
    const Expr r_hat = space.is_preconditioned() ? space.vector() : r;
    const Expr t = space.vector();
    const Expr alpha = space.number();
    const Dense sums = space.numbers(2);
    const Expr first = number_in(sums, 0);
    const Expr second = number_in(sums, 1);
    const Expr gained = gain_.factor * t;
    // Exact arithmetic ends within `order` iterations. After twice as many without progress, the
    // solver does better to start again from the best iterate.
    const Expr is_lost = space.idle_iterations() > Expr::scalar(2 * space.system().order);

    search_ = routine({space.preconditioned({{p_, r + beta_ * (p_ - omega_ * v_)}}, p_, p_hat),
                       space.product(p_hat, v_)});
    descend_ = routine({
        space.pass({}, {inner(shadow_, v_)}, sums.slice(0, 1), down,
                   {
                       {alpha, rho_ / first},
                       {space.stop, first_of({{!is_finite(first), not_finite},
                                              {!is_finite(alpha), breakdown}})},
                   }),
        space.preconditioned({{r, r - alpha * v_}}, r, r_hat),
        space.product(r_hat, t),
        // t is zero if the first half has solved the system.
        space.pass({}, {inner(gained, r), inner(gained, gained)}, sums, down,
                   {
                       {omega_, where(second, first / second * gain_.factor, 0)},
                       {space.stop, first_of({{!is_finite(omega_), not_finite}})},
                       {space.iterations, space.iterations + !space.stop},
                   }),
        space.pass({{d, d + alpha * p_hat + omega_ * r_hat}, {r, r - omega_ * t}},
                   {inner(r, r), inner(shadow_, r)}, sums, up,
                   space.conclusion(
                       call("sqrt", {real(first)}),
                       {
                           {beta_, second / rho_ * (alpha / omega_)},
                           {rho_, second},
                           {space.stop, first_of({{space.target >= space.residual, converged},
                                                  {!is_finite(space.residual), not_finite},
                                                  {either(!rho_, !is_finite(beta_)), breakdown},
                                                  {is_lost, breakdown}})},
                       })),
    });
    iteration_ = space.recorded({search_, descend_});
  }

  void begin(double norm, double /*target*/) override {
    for (const Expr& vector : {d_, p_, v_}) map_into(array_of(vector), 0);
    map_into(array_of(shadow_), r_);
    write(rho_, norm * norm);
    write(beta_, 0);
    write(omega_, 0);
    is_first_ = true;
  }

  void step() override {
    if (!std::exchange(is_first_, false)) return iteration_();
    search_();
    gain_.measure();
    descend_();
  }

  Standing look(std::vector<double>& estimates) override { return space_.standing(estimates); }

 private:
  const Space& space_;
  Expr r_;
  Expr d_;
  Expr shadow_ = space_.vector();
  Expr p_ = space_.vector();
  Expr v_ = space_.vector();
  Expr rho_ = space_.number();
  Expr beta_ = space_.number();
  Expr omega_ = space_.number();
  Gain gain_{space_, v_};
  Action search_;
  Action descend_;
  Action iteration_;
  bool is_first_ = true;
};

}  // namespace

std::unique_ptr<Method> bicgstab(const Space& space, const Expr& r, const Expr& d,
                                 int64_t /*restart*/) {
  return std::make_unique<Bicgstab>(space, r, d);
}

}  // namespace sparsum::krylov
