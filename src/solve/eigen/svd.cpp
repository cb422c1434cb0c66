// The largest singular values. Let B be whichever of A and Aᴴ is tall. Each method finds
// orthonormal columns V on the short side. The QR decomposition B V = Q R and the SVD of the small
// R then give the triplets.
//
// The default method is block Lanczos on Bᴴ B. Unlike Golub-Kahan bidiagonalisation, it keeps no
// basis on the long side. Squaring costs no accuracy here: `krylov_schur` locks the large values
// before it turns to much smaller ones, and the final values come from B itself.
#include "solve/eigen/svd.hpp"

#include <cfloat>

#include "core/error.hpp"
#include "core/handles.hpp"
#include "core/interrupt.hpp"
#include "ops/primitives/copy.hpp"
#include "solve/eigen/basis.hpp"
#include "solve/eigen/filter.hpp"
#include "solve/eigen/operators.hpp"
#include "solve/krylov/balance.hpp"

namespace sparsum::spectral {
namespace {

constexpr int64_t oversampling = 10;
constexpr int64_t default_power_steps = 7;

/// The matrix B.
struct Tall {
  explicit Tall(const Standardized& matrix)
      : is_adjoint(matrix.left.order < matrix.right.order),
        long_side(is_adjoint ? matrix.right : matrix.left),
        short_side(is_adjoint ? matrix.left : matrix.right),
        forth(is_adjoint ? matrix.adjoint : matrix.a),
        back(is_adjoint ? matrix.a : matrix.adjoint) {
    const Dense x = short_side.columns(1);
    const Dense y = long_side.columns(1);
    short_side.randomize(x, -1);
    forth(x, y);
    const double size = long_side.norms(y)[0] / short_side.norms(x)[0];
    if (!std::isfinite(size)) fail(ErrorKind::value, "A has a value that is not finite");
    if (size > 0 && krylov::excess_of(2 * std::ilogb(size), x.dtype) != 0)
      exponent = std::ilogb(size);
  }

  /// Bᴴ B / 4^exponent, for up to `block` columns.
  Apply squared(int64_t block) const {
    const Dense room =
        Dense::allocate(*long_side.runtime, {long_side.rows * block}, long_side.dtype);
    return [=, this](const Dense& x, const Dense& y) {
      const Dense images{room.buffer, room.dtype, 2, {long_side.rows, x.shape[1]}, {x.shape[1], 1}};
      forth(x, images);
      if (exponent != 0) map_into(images, krylov::shifted(each(images), -2 * exponent));
      back(images, y);
    };
  }

  bool is_adjoint;
  const Side& long_side;
  const Side& short_side;
  const Apply& forth;
  const Apply& back;
  int exponent = 0;  ///< It keeps the squares within the range of the type.
};

/// All of the short side, in a basis that makes R nearly diagonal.
Found whole_side(const Tall& b) {
  const Side& side = b.short_side;
  const Dense v = side.identity();
  const int64_t block = std::min<int64_t>(side.order, 8);
  const Small gram = projection(side, b.squared(block), v, side.columns(block));
  side.combine(v, v, hermitian_pairs(gram).vectors.rowwise().reverse());
  return {{v}, "dense"};
}

/// Goes on until the residuals meet the tolerance, or reach the rounding of a matrix of this
/// `norm`. By default that is the norm of B.
Found run_lanczos(const Tall& b, const Standardized& matrix, const Request& request,
                  std::optional<double> norm) {
  // A residual r for σ² is a residual r / σ for σ.
  const auto goal = [&](Complex square, double largest) {
    const double value = std::sqrt(std::abs(square));
    const double size = norm ? std::ldexp(*norm, -b.exponent) : std::sqrt(largest);
    const double floor =
        request.rounding * std::max(size, std::ldexp(matrix.norm_of_means, -b.exponent)) / 4;
    return 0.5 * std::max(request.rtol * value, floor) * std::max(value, floor);
  };
  const double cost = 2 * scale_of(b.short_side, matrix.nnz).of_passes(matrix.nnz / 2);
  // The long side holds no basis, so its share of the memory can go to the short side's.
  Request roomy = request;
  roomy.allow_krylov_vectors(2 * request.most_krylov_vectors, b.short_side);
  Found found = lanczos(
      b.short_side,
      {.apply = b.squared(request.block()), .which = Which::largest, .goal = goal, .cost = cost},
      roomy, 2 * matrix.nnz);
  // The copy lets the basis go.
  const Dense v = b.short_side.columns(request.k);
  copy_into(v, std::exchange(found.vectors, v));
  return found;
}

/// A few huge columns make the norm of B huge, but add no rounding to its products with the other
/// singular vectors. So if the last value drowns in the rounding of that norm, this measures the
/// rounding of that value's product. If there is much less of it, the iteration runs again.
Found by_lanczos(const Tall& b, const Standardized& matrix, const Request& request) {
  Found found = run_lanczos(b, matrix, request, std::nullopt);
  const Dense x = b.short_side.columns(2);
  const Dense y = b.long_side.columns(2);
  Small picks = Small::Zero(request.k, 2);
  picks(0, 0) = picks(request.k - 1, 1) = 1;
  b.short_side.combine(x, found.vectors, picks);
  b.forth(x, y);
  const Reals values = b.long_side.norms(y);
  if (!found.has_converged || request.rounding * values[0] <= std::sqrt(request.rtol) * values[1])
    return found;

  // Three times a vector has other roundings.
  b.short_side.combine(x.columns(0, 1), x.columns(1, 1), Small::Constant(1, 1, 3));
  b.forth(x.columns(0, 1), y.columns(0, 1));
  b.long_side.combine(y.columns(0, 1), y.columns(1, 1), Small::Constant(1, 1, -3), 1);
  const double noise = b.long_side.norms(y.columns(0, 1))[0];
  const double norm = std::max(100 * noise / request.rounding, values[1]);
  if (noise == 0 || 100 * norm > values[0]) return found;
  const int64_t iterations = found.iterations;
  // The first run has met the tolerance, so this one has only to improve on it.
  Request brief = request;
  brief.max_iterations = std::min(request.max_iterations, 10 * iterations + 500);
  found = run_lanczos(b, matrix, brief, norm);
  found.has_converged = true;
  found.iterations += iterations;
  return found;
}

/// Subspace iteration from random vectors (Halko, Martinsson and Tropp, 2011).
Found by_sampling(const Tall& b, const Request& request, int64_t steps) {
  const int64_t width = request.k + oversampling;
  Basis right(b.short_side, width, request.seed);
  Basis left(b.long_side, width, request.seed);
  right.randomize(0, width);
  for (int64_t step = 0; step < steps; ++step) {
    Interrupts::poll({"iterating", static_cast<double>(step) / static_cast<double>(steps)});
    b.forth(right.columns(0, width), left.columns(0, width));
    left.orthonormalize();
    b.back(left.columns(0, width), right.columns(0, width));
    right.orthonormalize();
  }
  if (steps == 0) right.orthonormalize();
  return {{right.columns(0, width), steps}, "randomized"};
}

Found find_basis(const Tall& b, const Standardized& matrix, const Request& request,
                 const SvdOptions& options) {
  const bool samples = options.method == SvdMethod::randomized;
  if (b.short_side.order <= (samples ? request.k + oversampling : request.budget() - request.k))
    return whole_side(b);
  if (samples) return by_sampling(b, request, options.max_iterations.value_or(default_power_steps));
  return by_lanczos(b, matrix, request);
}

/// The norms of the columns of A x − y diag(values).
Reals misfits(const Side& side, const Apply& a, const Dense& x, const Dense& y, const Reals& values,
              int64_t block) {
  Reals norms(values.size());
  const Dense room = side.columns(block);
  in_runs(values.size(), block, [&](int64_t first, int64_t count) {
    const Dense images = room.columns(0, count);
    a(x.columns(first, count), images);
    side.combine(images, y.columns(first, count),
                 Small(Numbers(-values.segment(first, count)).asDiagonal()), 1);
    norms.segment(first, count) = side.norms(images);
  });
  return norms;
}

struct Triplets {
  Triplets(const Tall& b, const Dense& basis, const Request& request) {
    const int64_t width = basis.shape[1];
    Basis images(b.long_side, width, ~request.seed);
    b.forth(basis, images.columns(0, width));
    const SmallSvd svd = svd_of(images.orthonormalize());
    images.transform(0, svd.u.leftCols(request.k));
    u = images.columns(0, request.k);
    v = basis.columns(0, request.k);
    b.short_side.combine(v, basis, svd.v.leftCols(request.k));
    values = svd.values.head(request.k);
    residuals = misfits(b.long_side, b.forth, v, u, values, request.block())
                    .cwiseMax(misfits(b.short_side, b.back, u, v, values, request.block()));
    if (b.is_adjoint) std::swap(u, v);
  }

  Dense u;
  Dense v;
  Reals values;
  Reals residuals;
};

SvdResult result_of(const Standardized& matrix, const Triplets& triplets) {
  const DType dtype = matrix.left.dtype;
  const DType real = real_type(dtype);
  const int64_t k = triplets.values.size();
  const Small signs = matrix.right.signs(triplets.v).asDiagonal();
  const Dense u = Dense::allocate(*matrix.left.runtime, {matrix.left.rows, k}, dtype);
  const Dense vt = Dense::allocate(*matrix.left.runtime, {k, matrix.right.rows}, dtype);
  matrix.left.combine(u, triplets.u, signs);
  matrix.right.combine(vt.transposed(), triplets.v, signs);
  if (dtype != real) copy_into(vt, vt, true);

  SvdResult result{wrap(u), host_vector(triplets.values, real), wrap(vt),
                   host_vector(triplets.residuals, real)};
  if (matrix.scales) result.scale = wrap(*matrix.scales);
  if (!matrix.means) return result;
  result.mean = wrap(*matrix.means);
  const auto squares_over = [&](double norm) {
    return host_vector(Reals((triplets.values / (norm > 0 ? norm : INFINITY)).cwiseAbs2()), real);
  };
  result.explained_variance = squares_over(std::sqrt(static_cast<double>(matrix.left.order - 1)));
  result.explained_variance_ratio = squares_over(matrix.frobenius_norm);
  return result;
}

}  // namespace

SvdResult singular_triplets(Rectangle given, const Request& request, const SvdOptions& options) {
  const Standardized matrix(std::move(given), options, request.budget());
  const Tall b(matrix);
  const Found found = find_basis(b, matrix, request, options);
  const Triplets triplets(b, found.vectors, request);

  const double floor = request.rounding * std::max(triplets.values[0], matrix.norm_of_means);
  const Reals allowed = (request.rtol * triplets.values).cwiseMax(floor).cwiseMax(DBL_MIN);
  const Reals excess = triplets.residuals.cwiseQuotient(allowed);
  SvdResult result = result_of(matrix, triplets);
  result.converged = found.has_converged && (excess.array() <= 1).all();
  result.iterations = found.iterations;
  result.method = found.method;
  if (result.converged) return result;
  result.message = found.method == "randomized"
                       ? "The singular values fall too slowly for the randomized method. Allow "
                         "more iterations, or use the method lanczos."
                       : account_of_failure(request, found.iterations, excess);
  return result;
}

}  // namespace sparsum::spectral
