// Block Gram-Schmidt with Cholesky QR. One pass reads the basis V and the block W twice. The first
// reading gives C = Vᴴ W and Wᴴ W. By Pythagoras, the Gram matrix of W − V C is Wᴴ W − Cᴴ C, and R
// is its Cholesky factor. The second reading sets W to (W − V C) R⁻¹. Passes are repeated until one
// has lost no digits to cancellation, which usually takes two.
#include "solve/eigen/basis.hpp"

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "ops/elementwise/squares.hpp"
#include "solve/krylov/balance.hpp"

namespace sparsum::spectral {
namespace {

/// A column is inaccurate if the pass magnifies its rounding by more than this factor.
constexpr double most_cancellation = 30;
/// A pass is the last if it magnifies its own rounding by at most this factor.
constexpr double most_growth = 4;
/// It must also shrink the errors that V already has, by this factor.
constexpr double most_overlap = 0.7;
constexpr int most_passes = 100;
/// Each draw counts the seed up by one. Seeds are spread out first, so that their draws never meet.
constexpr uint64_t seed_spacing = 0x9E3779B97F4A7C15;

/// The factor R of one pass.
struct Triangle {
  /// `gram` belongs to the projected columns, and `squares` to the given ones. An
  /// inaccurate column is only scaled. It is taken out of the later columns in the next pass.
  Triangle(Small gram, const Reals& squares, double epsilon)
      : r(Small::Zero(gram.rows(), gram.rows())),
        inverse(Small::Identity(gram.rows(), gram.rows())) {
    for (int64_t j = 0; j < gram.rows(); ++j) {
      const int64_t later = gram.rows() - j - 1;
      const double pivot = std::sqrt(std::max(gram(j, j).real(), 16 * epsilon * squares[j]));
      r(j, j) = pivot;
      inverse.col(j) *= 1 / pivot;
      const double own_growth = squares.cwiseSqrt().cwiseProduct(inverse.col(j).cwiseAbs()).norm();
      growth = std::max(growth, own_growth);
      if (!(own_growth <= most_cancellation)) {
        cancelled.push_back(j);
        continue;
      }
      r.row(j).tail(later) = gram.row(j).tail(later) * (1 / pivot);
      for (int64_t i = j + 1; i < gram.rows(); ++i) {
        gram.col(i).segment(j + 1, i - j) -= r.row(j).segment(j + 1, i - j).adjoint() * r(j, i);
        inverse.col(i).head(j + 1) -= inverse.col(j).head(j + 1) * r(j, i);
      }
    }
  }

  Small r;
  Small inverse;
  std::vector<int64_t> cancelled;  ///< The inaccurate columns.
  double growth = 0;               ///< The most by which the pass magnifies rounding.
};

}  // namespace

void refuse_mass() {
  fail(ErrorKind::value, "{} is not positive definite", mention::option("mass", "the mass matrix"));
}

Basis::Basis(const Side& side, int64_t capacity, int64_t seed, Apply mass, Dense scratch)
    : side_(side),
      room_(side.columns(capacity)),
      seed_(static_cast<uint64_t>(seed) * seed_spacing),
      mass_(std::move(mass)),
      scratch_(std::move(scratch)) {}

void Basis::randomize(int64_t first, int64_t count) {
  side_.randomize(columns(first, count), static_cast<int64_t>(seed_++));
}

void Basis::transform(int64_t first, const Small& factors) const {
  side_.combine(columns(first, factors.cols()), columns(first, factors.rows()), factors);
}

void Basis::rescale(int64_t first, Small& coefficients) {
  const Reals norms = side_.norms(columns(first, coefficients.cols()));
  if (!norms.allFinite()) fail(ErrorKind::value, "a value is not finite, or a product overflows");
  for (int64_t j = 0; j < norms.size(); ++j) {
    if (norms[j] == 0) {
      randomize(first + j, 1);
      coefficients.row(first + j).setZero();
      continue;
    }
    const int exponent = std::ilogb(norms[j]);
    const Dense column = room_.column(first + j);
    map_into(column, krylov::shifted(each(column), -exponent));
    coefficients.row(first + j) *= std::ldexp(1, exponent);
  }
}

Small Basis::orthonormalize(int64_t first, int64_t count, int64_t distant) {
  const Dense block = columns(first, count);
  const Dense weighted = mass_ ? scratch_.columns(0, count) : block;
  Small coefficients = Small::Zero(first + count, count);
  coefficients.bottomRows(count).setIdentity();
  bool was_rescaled = false;
  for (int pass = 0; pass < most_passes; ++pass) {
    Interrupts::poll();
    const int64_t earlier = first - distant;
    const Dense all = columns(distant, earlier + count);
    if (mass_) mass_(block, weighted);
    const Small sums = side_.inner(all, weighted);
    const Reals squares = sums.bottomRows(count).diagonal().real();
    const double least = was_rescaled ? 0 : least_safe_square(real_type(side_.dtype));
    if (!sums.allFinite() || squares.minCoeff() <= least) {
      if (std::exchange(was_rescaled, true)) refuse_mass();
      rescale(first, coefficients);
      continue;
    }
    was_rescaled = false;

    const Small overlap = sums.topRows(earlier);
    const Triangle triangle(sums.bottomRows(count) - product(overlap.adjoint(), overlap), squares,
                            side_.epsilon());
    Small factors(earlier + count, count);
    factors << -product(overlap, triangle.inverse), triangle.inverse;
    side_.combine(block, all, factors);
    const Small own = coefficients.bottomRows(count);
    coefficients.middleRows(distant, earlier) += product(overlap, own);
    coefficients.bottomRows(count) = product(triangle.r, own);

    // A column that has cancelled pass after pass holds nothing of the given ones.
    for (const int64_t j : triangle.cancelled) {
      const Reals sizes = coefficients.cwiseAbs().colwise().maxCoeff();
      const Reals shares = coefficients.row(first + j).cwiseAbs();
      if ((shares.array() > side_.epsilon() * sizes.array()).any()) continue;
      randomize(first + j, 1);
      coefficients.row(first + j).setZero();
    }
    if (!triangle.cancelled.empty()) continue;
    if (std::exchange(distant, 0) > 0) continue;
    if (triangle.growth <= most_growth && factors.topRows(earlier).norm() <= most_overlap)
      return coefficients;
  }
  if (mass_) refuse_mass();
  fail(ErrorKind::value, "the vectors could not be made orthogonal");
}

Small Basis::orthonormalize() {
  constexpr int64_t block = 64;
  const int64_t width = room_.shape[1];
  Small r = Small::Zero(width, width);
  in_runs(width, block, [&](int64_t first, int64_t count) {
    r.block(0, first, first + count, count) = orthonormalize(first, count);
  });
  return r;
}

}  // namespace sparsum::spectral
