#include "solve/krylov/probes.hpp"

#include "core/function_ref.hpp"
#include "ops/primitives/copy.hpp"

namespace sparsum::krylov {
namespace {

/// For random u and v, the difference between u·(A v) and (A u)·v is about ‖A − Aᴴ‖ in the
/// Frobenius norm, and each of the two products is about ‖A‖. Both vectors are multiplied by
/// `scale`.
bool equals_adjoint(const Space& space, FunctionRef<void(const Expr&, const Expr&)> apply,
                    const Expr& scale, double tolerance) {
  const std::array probes = {space.vector(), space.vector()};
  const std::array images = {space.vector(), space.vector()};
  for (const int n : {0, 1}) {
    map_into(array_of(probes[n]), scale * random_elements(space.dtype(), n + 1));
    apply(probes[n], images[n]);
  }
  const Expr forward = inner(probes[0], images[1]);
  const Dense sums = space.numbers(2);
  space.pass({}, {forward - inner(images[0], probes[1]), inner(forward, forward)}, sums)();
  const auto totals = read(sums);
  return !(std::abs(totals[0]) > tolerance * std::sqrt(totals[1].real()));
}

}  // namespace

Expr random_elements(DType dtype, int seed) {
  constexpr int64_t odd = 0x2545F4914F6CDD1D;
  // The high bits of a cubic modulo 2^64 are random enough, and take few steps to compute.
  const Expr start = (position() + Expr::scalar(int64_t{seed} << 20)) * odd;
  return (start * start * start).as(real_type(dtype)) * 0x1p-63;
}

Dense estimate_row_sizes(const Space& space) {
  const Expr probe = space.vector();
  const Expr image = space.vector();
  const Dense sizes =
      filled(*space.system().runtime, {space.system().rows}, real_type(space.dtype()), 0);
  // Two probes are used, since a single product would often be near zero in some row by chance.
  for (const int seed : {1, 2}) {
    map_into(array_of(probe), random_elements(space.dtype(), seed));
    space.product(probe, image)();
    map_into(sizes, each(sizes) + call("abs", {image}));
  }
  return sizes;
}

bool is_hermitian(const Space& space, const Expr& weights) {
  const Expr root = call("sqrt", {weights});
  // This lets a matrix pass that was assembled in single precision, or printed with few digits.
  const double tolerance = real_type(space.dtype()) == DType::float32 ? 1e-5 : 1e-6;
  const auto multiply = [&](const Expr& x, const Expr& y) { space.product(x, y)(); };
  if (!equals_adjoint(space, multiply, root, tolerance)) return false;
  // CG tolerates a preconditioner that is only nearly Hermitian, such as an inexact inner solve.
  const auto invert = [&](const Expr& x, const Expr& y) { space.preconditioned({}, x, y)(); };
  return !space.system().preconditioner || space.system().has_hermitian_preconditioner ||
         equals_adjoint(space, invert, where(root, 1 / root, 0), 1e-3);
}

}  // namespace sparsum::krylov
