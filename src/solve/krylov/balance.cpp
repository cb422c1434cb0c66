// Scales a system to keep the Krylov methods within the range of their type. The geometric mean of
// the rows' sizes gives a power of two for the whole operator. The inverse of each row's size gives
// that row's weight.
#include "solve/krylov/balance.hpp"

#include "core/handles.hpp"
#include "solve/krylov/probes.hpp"

namespace sparsum::krylov {
namespace {

/// after(function(before(x))), where both work element by element.
template <class Before, class After>
LinearFunction composed(const Space& space, Before before, LinearFunction function, After after) {
  return [=, room = array_of(space.vector())](const Array& x, const Array& y) {
    map_into(room, before(each(unwrap(x))));
    Dense input = room;
    input.read_only = true;
    function(wrap(input), y);
    map_into(unwrap(y), after(each(unwrap(y))));
  };
}

/// Scales a function by 2^exponent. Half of the exponent is applied to the input, so that the
/// function's own arithmetic stays in range too.
LinearFunction shifted(const Space& space, const LinearFunction& function, int exponent) {
  return composed(
      space, [=](const Expr& x) { return krylov::shifted(x, exponent / 2); }, function,
      [=](const Expr& y) { return krylov::shifted(y, exponent - exponent / 2); });
}

/// Replaces an infinity or NaN with the largest finite number.
Expr saturated(const Expr& x) {
  return call("min", {x, Expr::scalar(largest_of(x.dtype())).as(x.dtype())});
}

}  // namespace

Expr shifted(const Expr& expr, int exponent) {
  if (exponent == 0) return expr;
  const auto power = [&](int n) {
    return Expr::scalar(std::ldexp(1, n)).as(real_type(expr.dtype()));
  };
  return expr * power(exponent / 2) * power(exponent - exponent / 2);
}

int excess_of(int exponent, DType dtype) {
  const int most = std::ilogb(largest_of(dtype)) / 4;
  return exponent - std::clamp(exponent, -most, most);
}

Balance::Balance(const System& given) : system_(given) {
  const Space space(given);
  if (!given.row_sizes) uncertainty_ = 8;
  const Expr size = saturated(each(given.row_sizes ? *given.row_sizes : estimate_row_sizes(space)));
  system_.row_sizes.reset();

  // A few huge rows hardly move the geometric mean.
  const Dense sums = space.numbers(2);
  const Expr order = where(size, call("logb", {size}), 0);
  space.pass({}, {order.as(space.dtype()), (size > 0).as(space.dtype())}, sums)();
  const auto totals = read(sums);
  const double rows = std::max(totals[1].real(), 1.0);
  const auto typical = static_cast<int>(std::floor(totals[0].real() / rows));
  is_lopsided_ = std::ldexp(Norm(space, size.as(space.dtype()))() / std::sqrt(rows), -typical) >
                 1 / std::sqrt(epsilon_of(space.dtype()));

  if (excess_of(typical, space.dtype()) != 0) {
    exponent_ = typical;
    rescale(space);
  }
  weights_ = evaluated(*given.runtime, given.rows,
                       where(size, saturated(1 / shifted(size, -exponent_)), 0));
}

void Balance::rescale(const Space& space) {
  system_.product = shifted(space, system_.product, -exponent_);
  if (auto& diagonal = system_.inverse_diagonal) {
    diagonal = evaluated(*system_.runtime, system_.rows, shifted(each(*diagonal), exponent_));
  }
  if (!system_.preconditioner) return;
  // A preconditioner's scale usually matches that of A's inverse, which refinement needs. No other
  // method depends on it, so one that does not match is measured.
  const Expr probe = space.vector();
  const Expr image = space.vector();
  map_into(array_of(probe), random_elements(space.dtype(), 1));
  const auto size_of_image = [&](const LinearFunction& function) {
    Dense input = array_of(probe);
    input.read_only = true;
    function(wrap(input), wrap(array_of(image)));
    return Norm(space, image)();
  };
  const LinearFunction given = system_.preconditioner;
  system_.preconditioner = shifted(space, given, exponent_);
  const double size = size_of_image(system_.preconditioner);
  if (std::isnormal(size) && excess_of(std::ilogb(size), space.dtype()) == 0) return;
  system_.preconditioner =
      shifted(space, given, std::ilogb(scale_for(size_of_image(given), space.dtype())));
}

/// W A M W⁻¹ has the eigenvalues of A M, so a preconditioner stays as good as it was.
System Balance::with_weighted_rows() const {
  const Space space(system_);
  const Expr weight = where(weights(), weights(), 1);
  const auto unweighted = [=](const Expr& x) { return x / weight; };
  System system = system_;
  system.product = [product = system_.product, weight](const Array& x, const Array& y) {
    product(x, y);
    map_into(unwrap(y), weight * each(unwrap(y)));
  };
  if (auto& diagonal = system.inverse_diagonal) {
    diagonal = evaluated(*system.runtime, system.rows, unweighted(each(*diagonal)));
  } else if (system.preconditioner) {
    system.preconditioner =
        composed(space, unweighted, system.preconditioner, [](const Expr& y) { return y; });
  }
  return system;
}

System Balance::with_preconditioner() const {
  System system = system_;
  if (!system.preconditioner && !system.inverse_diagonal) {
    system.inverse_diagonal = evaluated(*system.runtime, system.rows, weights().as(system.dtype));
  }
  return system;
}

}  // namespace sparsum::krylov
