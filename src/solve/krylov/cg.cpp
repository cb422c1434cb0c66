// Conjugate gradients (Hestenes and Stiefel, 1952). An iteration is one product and three passes.
// The step along p is delayed until the pass that updates p, which saves one read of p.
#include "solve/krylov/method.hpp"

namespace sparsum::krylov {
namespace {

using enum StopReason;
using enum Space::Direction;

class Cg final : public Method {
 public:
  Cg(const Space& space, const Expr& r, const Expr& d)
      : space_(space), d_(d), p_(space.vector()), q_(space.vector()), alpha_(space.real_number()) {
    const System& system = space.system();
    const Expr beta = space.real_number();
    const Dense sums = space.numbers(space.is_preconditioned() ? 2 : 1);

    // z = M r needs memory only if M is a function. In that case z shares the memory of q.
    Expr z = system.preconditioner ? q_ : r;
    if (system.inverse_diagonal) z = each(*system.inverse_diagonal) * r;
    std::vector<Expr> products = {inner(r, r), inner(r, z)};
    products.resize(sums.size(), 0);
    const Stores descent = {{r, r - alpha_ * q_}};
    const Expr next_rho = real(number_in(sums, sums.size() - 1));
    const Stores conclusion =
        space.conclusion(call("sqrt", {real(number_in(sums, 0))}),
                         {
                             {beta, next_rho / rho_},
                             {rho_, next_rho},
                             {space.stop, first_of({{space.target >= space.residual, converged},
                                                    {!is_finite(rho_), not_finite},
                                                    {!rho_, breakdown}})},
                         });
    turn_ = system.preconditioner ? routine({space.preconditioned(descent, r, z),
                                             space.pass({}, products, sums, up, conclusion)})
                                  : space.pass(descent, products, sums, up, conclusion);

    // Step lengths keep their sign if A and M are definite, be they positive or negative.
    const Expr curvature = real(number_in(sums, 0));
    const Expr length = rho_ / curvature;
    const Expr changes_sign = both(alpha_, differ(length > 0, alpha_ > 0));
    iteration_ = space.recorded({
        space.pass({{d, d + alpha_ * p_}, {p_, z + beta * p_}}, {}, {}, down),
        space.product(p_, q_),
        space.pass({}, {inner(p_, q_)}, sums.slice(0, 1), down,
                   {
                       {space.stop, first_of({{!is_finite(curvature), not_finite},
                                              {!is_finite(length), breakdown},
                                              {changes_sign, indefinite}})},
                       {alpha_, where(space.stop, 0, length)},
                       {space.iterations, space.iterations + !space.stop},
                   }),
        turn_,
    });
  }

  /// A step of length zero sets up the first search direction.
  void begin(double /*norm*/, double /*target*/) override {
    for (const Expr& vector : {d_, p_, q_}) map_into(array_of(vector), 0);
    write(alpha_, 0);
    write(rho_, 1);
    turn_();
  }

  void step() override { iteration_(); }

  Standing look(std::vector<double>& estimates) override { return space_.standing(estimates); }

  void finish() override { map_into(array_of(d_), where(alpha_, d_ + alpha_ * p_, d_)); }

 private:
  const Space& space_;
  Expr d_;
  Expr p_;
  Expr q_;
  Expr alpha_;
  Expr rho_ = space_.real_number();
  Action iteration_;
  Action turn_;
};

}  // namespace

std::unique_ptr<Method> cg(const Space& space, const Expr& r, const Expr& d, int64_t /*restart*/) {
  return std::make_unique<Cg>(space, r, d);
}

}  // namespace sparsum::krylov
