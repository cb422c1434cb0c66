// MINRES (Paige and Saunders, 1975). The Lanczos process builds a tridiagonal matrix, and Givens
// rotations keep it triangular. The method minimises the residual in the preconditioner's norm, so
// the plain residual is updated too. An iteration is one product and three passes.
#include "solve/krylov/method.hpp"

namespace sparsum::krylov {
namespace {

using enum StopReason;
using enum Space::Direction;

class Minres final : public Method {
 public:
  Minres(const Space& space, const Expr& r, const Expr& d) : space_(space), r_(r), d_(d) {
    const System& system = space.system();
    // The Lanczos vectors are u / β, and v is M times the current one.
    const Expr v = space.vector();
    const Expr q = space.vector();
    Expr z = system.preconditioner ? space.vector() : u_;
    if (system.inverse_diagonal) z = each(*system.inverse_diagonal) * u_;
    const Dense sums = space.numbers(1);
    const Expr sum = real(number_in(sums, 0));
    const auto extend = [&](const Stores& stores, const Stores& epilogue) {
      if (!system.preconditioner) return space.pass(stores, {inner(u_, z)}, sums, up, epilogue);
      return routine({space.preconditioned(stores, u_, z),
                      space.pass({}, {inner(u_, z)}, sums, up, epilogue)});
    };

    const Expr sign = space.real_number();  // That of M.
    const Expr beta = space.real_number();
    const Expr phi_bar = space.real_number();
    const Expr root = call("sqrt", {call("abs", {sum})});
    const Store next_v = {v, where(beta, sign / beta, 0) * z};
    start_ = routine({extend({}, {{sign, where(0 > sum, -1, 1)}, {beta, root}, {phi_bar, root}}),
                      space.pass({next_v})});

    // The new column of the triangular factor is (old_epsilon, delta, gamma).
    const Expr alpha = space.real_number();
    const Expr old_epsilon = space.real_number();
    const Expr delta = space.real_number();
    const Expr gamma = space.real_number();
    const Expr gamma_bar = space.real_number();
    const Expr phi = space.real_number();
    const Expr rounding = Expr::scalar(4 * epsilon_of(space.dtype())).as(sum.dtype());
    const Stores rotation = {
        {ratio_, root / beta},
        {beta, root},
        {size_, call("max", {size_, call("abs", {alpha}) + beta})},
        {old_epsilon, epsilon_},
        {delta, cosine_ * delta_bar_ + sine_ * alpha},
        {gamma_bar, sine_ * delta_bar_ - cosine_ * alpha},
        {epsilon_, sine_ * beta},
        {delta_bar_, 0 - cosine_ * beta},
        {gamma, call("hypot", {gamma_bar, beta})},
        {cosine_, gamma_bar / gamma},
        {sine_, beta / gamma},
        {phi, cosine_ * phi_bar},
        {phi_bar, sine_ * phi_bar},
        {space.stop, first_of({{!is_finite(gamma), not_finite},
                               {0 > sign * sum, indefinite},
                               {rounding * size_ >= gamma, breakdown}})},
        {space.iterations, space.iterations + !space.stop},
    };
    const Expr inverse_gamma = 1 / gamma;
    iteration_ = space.recorded({
        space.product(v, q),
        space.pass({{q, q - ratio_ * old_u_}}, {inner(v, q)}, sums, down, {{alpha, sum}}),
        extend({{old_u_, u_}, {u_, q - alpha / beta * old_u_}}, rotation),
        space.pass({{q, (v - old_epsilon * old_w_ - delta * w_) * inverse_gamma},
                    {old_w_, w_},
                    {w_, q},
                    {d, d + phi * w_},
                    {r, sine_ * sine_ * r - phi * inverse_gamma * u_},
                    next_v},
                   {inner(r, r)}, sums, down,
                   space.conclusion(
                       root, {{space.stop, first_of({{space.target >= space.residual, converged},
                                                     {!beta, breakdown}})}})),
    });
  }

  void begin(double /*norm*/, double /*target*/) override {
    for (const Expr& vector : {d_, old_u_, w_, old_w_}) map_into(array_of(vector), 0);
    map_into(array_of(u_), r_);
    for (const Expr& number : {ratio_, size_, epsilon_, delta_bar_, sine_}) write(number, 0);
    write(cosine_, -1);
    start_();
  }

  void step() override { iteration_(); }

  Standing look(std::vector<double>& estimates) override { return space_.standing(estimates); }

 private:
  using Store = FusedPass::Store;

  const Space& space_;
  Expr r_;
  Expr d_;
  Expr u_ = space_.vector();
  Expr old_u_ = space_.vector();
  Expr w_ = space_.vector();  ///< The search direction.
  Expr old_w_ = space_.vector();
  Expr ratio_ = space_.real_number();  ///< Of the last two β.
  Expr size_ = space_.real_number();   ///< About the norm of the tridiagonal matrix.
  Expr epsilon_ = space_.real_number();
  Expr delta_bar_ = space_.real_number();
  Expr cosine_ = space_.real_number();
  Expr sine_ = space_.real_number();
  Action start_;
  Action iteration_;
};

}  // namespace

std::unique_ptr<Method> minres(const Space& space, const Expr& r, const Expr& d,
                               int64_t /*restart*/) {
  return std::make_unique<Minres>(space, r, d);
}

}  // namespace sparsum::krylov
