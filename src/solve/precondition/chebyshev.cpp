// Chebyshev iteration of the fourth kind on D⁻¹ A (Lottes, 2023). Unlike the first kind, it needs
// only an upper bound on the eigenvalues.
#include <cmath>

#include "ops/primitives/indexing.hpp"
#include "ops/triangular/sweep.hpp"
#include "solve/krylov/probes.hpp"
#include "solve/operators.hpp"
#include "solve/precondition/named.hpp"

namespace sparsum::krylov {
namespace {

constexpr int lanczos_steps = 16;
/// Lanczos approaches the largest eigenvalue from below.
constexpr double lanczos_margin = 1.1;

/// A symmetric tridiagonal matrix. `beside[k]` joins rows k − 1 and k.
struct Tridiagonal {
  /// Bisects on whether x I − T is positive definite.
  double largest_eigenvalue(double high) const {
    double low = 0;
    for (int step = 0; step < 40; ++step) {
      const double x = (low + high) / 2;
      double pivot = 1;
      for (size_t k = 0; k < diagonal.size() && pivot > 0; ++k) {
        pivot = x - diagonal[k] - beside[k] * beside[k] / pivot;
      }
      (pivot > 0 ? high : low) = x;
    }
    return high;
  }

  std::vector<double> diagonal;
  std::vector<double> beside;
};

/// D⁻¹ A is Hermitian in the inner product with the weights |D|.
Tridiagonal lanczos(const LinearFunction& product, const Dense& diagonal) {
  Runtime& runtime = diagonal.runtime();
  const DType dtype = diagonal.dtype;
  const Expr weight = call("abs", {each(diagonal)});
  const auto dot = [&](const Dense& u, const Dense& v) {
    const Expr summand = real(inner(each(u), weight * each(v)));
    return read(reduced(runtime, u.size(), binary("plus", summand.dtype()), summand))
        .front()
        .real();
  };
  const auto times = [&](double factor, const Dense& v) {
    return Expr::scalar(factor).as(dtype) * each(v);
  };
  Dense previous = filled(runtime, {diagonal.size()}, dtype, 0);
  Dense current = evaluated(runtime, diagonal.size(),
                            (random_elements(dtype, 1) / call("sqrt", {weight})).as(dtype));
  const Dense image = Dense::allocate(runtime, {diagonal.size()}, dtype);
  Tridiagonal t;
  for (int step = 0; step < lanczos_steps; ++step) {
    const double norm = std::sqrt(dot(current, current));
    if (step > 0 && !(norm > std::sqrt(epsilon_of(dtype)))) break;
    map_into(current, times(1 / norm, current));
    product(wrap(current), wrap(image));
    t.beside.push_back(step > 0 ? norm : 0);
    t.diagonal.push_back(dot(current, image));
    map_into(previous, each(image) - times(t.diagonal.back(), current) - times(norm, previous));
    std::swap(previous, current);
  }
  return t;
}

}  // namespace

Inverse chebyshev(const Compressed& a, const Parameters& parameters, Analyses& /*analyses*/) {
  require_finite(a);
  Runtime& runtime = a.csr.runtime();
  const Dense diagonal = diagonal_of(a);
  const DType dtype = diagonal.dtype;
  require_one_sign(diagonal, "chebyshev");
  const Expr divided = each(*a.values) / at(diagonal, each(rows_of(a.csr)));
  const SparseMatrix jacobi_matrix = wrap(a.csr, evaluated(runtime, a.csr.nnz, divided));
  const LinearFunction product = multiplier(jacobi_matrix);

  const Dense sizes = row_sizes_of(jacobi_matrix, dtype);
  const double gershgorin =
      read(reduced(runtime, a.csr.rows, binary("max", sizes.dtype), each(sizes))).front().real();
  const double bound = std::min(
      gershgorin, lanczos_margin * lanczos(product, diagonal).largest_eigenvalue(gershgorin));

  const auto apply = [=, degree = parameters.at("degree").whole(),
                      inverses = evaluated(runtime, a.csr.rows, 1 / each(diagonal)),
                      rooms = std::array<Room, 2>()](const Array& r, const Array& y) {
    const Dense& x = unwrap(y);
    const Dense& step = rooms[0].like(x);
    const Dense& image = rooms[1].like(x);
    const auto ratio = [&](int64_t above, int64_t below, double divisor = 1) {
      return Expr::scalar(static_cast<double>(above) / static_cast<double>(below) / divisor)
          .as(dtype);
    };
    const Expr goal = along_rows(inverses, x) * each(unwrap(r));
    map_into(x, ratio(4, 3, bound) * goal);
    for (int64_t k = 1; k < degree; ++k) {
      product(y, wrap(image));
      map_into(step, ratio(2 * k - 1, 2 * k + 3) * each(k == 1 ? x : step) +
                         ratio(8 * k + 4, 2 * k + 3, bound) * (goal - each(image)));
      map_into(x, each(x) + each(step));
    }
  };
  return {.apply = apply, .nnz = a.csr.nnz};
}

}  // namespace sparsum::krylov
