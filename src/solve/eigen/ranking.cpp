// A Schur form is sorted by exchanging neighbouring blocks (Bai and Demmel, 1993). Each exchange
// solves a Sylvester equation for the lower block's invariant subspace, and rotates that subspace
// to the front.
#include "solve/eigen/ranking.hpp"

#include <Eigen/Jacobi>
#include <algorithm>
#include <numeric>

namespace sparsum::spectral {
namespace {

int64_t block_at(const Small& t, int64_t first) {
  return first + 1 < t.rows() && t(first + 1, first) != 0.0 ? 2 : 1;
}

/// The eigenvalue of a block, or of its two the one with the positive imaginary part.
Complex value_at(const Small& t, int64_t first) {
  if (block_at(t, first) == 1) return t(first, first);
  const double unit = t.block(first, first, 2, 2).cwiseAbs().maxCoeff();
  const Eigen::Matrix2d block = t.block(first, first, 2, 2).real() / unit;
  const double half_gap = (block(0, 0) - block(1, 1)) / 2;
  return unit *
         (block.trace() / 2 + std::sqrt(Complex(half_gap * half_gap + block(0, 1) * block(1, 0))));
}

/// Multiplies up to four columns by a square matrix, in place.
template <class Columns>
void rotate_columns(Columns columns, const Small& rotation) {
  const auto rotate_by = [&](const auto& factors) {
    std::array<Complex, 4> row;
    for (int64_t i = 0; i < columns.rows(); ++i) {
      for (int64_t j = 0; j < columns.cols(); ++j) row[j] = std::exchange(columns(i, j), 0);
      for (int64_t j = 0; j < columns.cols(); ++j) {
        for (int64_t n = 0; n < columns.cols(); ++n) columns(i, j) += row[n] * factors(n, j);
      }
    }
  };
  is_real(rotation) ? rotate_by(rotation.real()) : rotate_by(rotation);
}

/// Two single values need only a plane rotation, which is always accurate.
void exchange_values(Schur& form, int64_t first) {
  Small& t = form.t;
  Eigen::JacobiRotation<Complex> rotation;
  rotation.makeGivens(t(first, first + 1), t(first + 1, first + 1) - t(first, first));
  t.rightCols(t.cols() - first).applyOnTheLeft(first, first + 1, rotation.adjoint());
  t.topRows(first + 2).applyOnTheRight(first, first + 1, rotation);
  form.q.applyOnTheRight(first, first + 1, rotation);
  t(first + 1, first) = 0;
}

/// Exchanges the block of size `upper` at `first` with the next one. Returns false, and changes
/// nothing, if their values are too close for that to be accurate.
bool exchange_blocks(Schur& form, int64_t first, int64_t upper, int64_t lower) {
  const int64_t size = upper + lower;
  if (size == 2) {
    exchange_values(form, first);
    return true;
  }
  Small both = form.t.block(first, first, size, size);
  both *= 1 / both.cwiseAbs().maxCoeff();
  Small equations = Small::Zero(upper * lower, upper * lower);
  for (int64_t j = 0; j < lower; ++j) {
    equations.block(j * upper, j * upper, upper, upper) = both.topLeftCorner(upper, upper);
    for (int64_t i = 0; i < lower; ++i)
      equations.block(j * upper, i * upper, upper, upper).diagonal().array() -=
          both(upper + i, upper + j);
  }
  const Small coupling = both.topRightCorner(upper, lower);
  Small subspace(size, lower);
  subspace.bottomRows(lower).setIdentity();
  subspace.topRows(upper) = -solved(equations, coupling.reshaped()).reshaped(upper, lower);
  if (!subspace.allFinite()) return false;

  const Small rotation = unitary_factor(subspace, size);
  const Small rotated = rotation.adjoint().lazyProduct(Small(both.lazyProduct(rotation)));
  constexpr double rounding = 100 * std::numeric_limits<double>::epsilon();
  if (!(rotated.bottomLeftCorner(upper, lower).norm() <= rounding)) return false;
  const int64_t end = first + size;
  rotate_columns(form.q.middleCols(first, size), rotation);
  rotate_columns(form.t.block(0, first, end, size), rotation);
  rotate_columns(form.t.block(first, first, size, form.t.cols() - first).transpose(),
                 rotation.conjugate());
  form.t.block(first + lower, first, upper, lower).setZero();
  return true;
}

/// Sorts the blocks by insertion.
void sort_blocks(Schur& form, const Ranking& ranking) {
  const Small& t = form.t;
  for (int64_t next = 0; next < t.rows();) {
    int64_t place = next;
    const int64_t size = block_at(t, place);
    next += size;
    while (place > 0) {
      const int64_t upper = place > 1 ? block_at(t, place - 2) : 1;
      if (ranking.score(value_at(t, place)) <= ranking.score(value_at(t, place - upper))) break;
      if (!exchange_blocks(form, place - upper, upper, size)) break;
      place -= upper;
    }
  }
}

}  // namespace

double Ranking::score(Complex value) const {
  if (near) return -std::abs(value - *near);
  if (which == Which::magnitude) return std::abs(value);
  return which == Which::largest ? value.real() : -value.real();
}

std::vector<int64_t> Ranking::order_of(const Numbers& values) const {
  std::vector<int64_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int64_t n) {
    return std::tuple(score(values[n]), values[n].real(), values[n].imag());
  });
  return order;
}

SmallPairs Ranking::best(const SmallPairs& pairs, int64_t count) const {
  std::vector<int64_t> order = order_of(pairs.values);
  order.resize(count);
  return {pairs.values(order), pairs.vectors(Eigen::all, order)};
}

RankedSchur::RankedSchur(const SmallPairs& pairs, const Ranking& ranking) {
  SmallPairs sorted = ranking.best(pairs, pairs.values.size());
  q = std::move(sorted.vectors);
  values = std::move(sorted.values);
  t = values.asDiagonal();
}

RankedSchur::RankedSchur(const Small& a, const Ranking& ranking)
    : Schur(schur_of(a)), has_blocks_(true) {
  sort_blocks(*this, ranking);
  values.resize(a.rows());
  for (int64_t n = 0; n < a.rows(); n += block_at(t, n)) {
    values[n] = value_at(t, n);
    if (block_at(t, n) == 2) values[n + 1] = std::conj(values[n]);
  }
}

int64_t RankedSchur::whole_blocks(int64_t count) const {
  return count > 0 && has_blocks_ ? count - 1 + block_at(t, count - 1) : count;
}

}  // namespace sparsum::spectral
