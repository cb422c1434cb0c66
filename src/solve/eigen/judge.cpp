#include "solve/eigen/judge.hpp"

#include <cfloat>

namespace sparsum::spectral {
namespace {

/// Values count as copies of one if they are closer than this many times their goal.
constexpr double cluster_width = 1e3;
/// The best value that a round does not lock is settled once its residual is this share of its
/// distance from the locked values.
constexpr double settled_share = 1e-3;
/// A value is left to a later round only if it is this many times smaller than the round's largest.
constexpr double least_range = 30;
/// With an inverse, an error of rounding grows by up to the norm of A in the final residual. The
/// goals must then be this far above rounding.
constexpr double hidden_rounding = 1e4;

}  // namespace

/// The Ritz vectors of equal values are arbitrary mixtures, so one rough copy would spoil them
/// all. This rotates each such group so that its last vectors take all of its residuals.
void Judge::separate_copies(Standing& standing) const {
  RankedSchur& form = standing.form;
  for (int64_t first = 0, count = 1; first < form.values.size(); first += count) {
    const double width = iteration_.goal(form.values[first], largest_) / 2;
    count = 1;
    while (first + count < form.values.size() &&
           std::abs(form.values[first + count] - form.values[first]) <= width)
      ++count;
    if (count <= block_) continue;
    auto residuals = standing.residuals.middleCols(first, count);
    const Small rotation =
        unitary_factor(residuals.adjoint() * (1 / std::max(largest_, DBL_MIN)), count)
            .rowwise()
            .reverse();
    residuals = product(residuals, rotation);
    form.q.middleCols(first, count) = product(form.q.middleCols(first, count), rotation);
    auto group = form.t.block(first, first, count, count);
    group = product(rotation.adjoint(), product(group, rotation));
  }
}

Standing Judge::operator()(const Small& h, const Numbers& locked) {
  Standing standing{form_of(h.topRows(h.cols()), hermitian_pairs)};
  const Numbers& values = standing.form.values;
  standing.residuals = product(h.bottomRows(block_), standing.form.q);
  const double top = values.cwiseAbs().maxCoeff();
  largest_ = std::max(largest_, top);
  const auto goal = [&](int64_t n) { return iteration_.goal(values[n], largest_); };
  const auto excess = [&](int64_t n, double allowed) {
    const double residual = standing.residuals.col(n).stableNorm();
    return residual > 0 ? residual / allowed : 0;
  };
  if (iteration_.is_hermitian) separate_copies(standing);
  // To enter the result at place n, a value must beat the locked one that it would push out.
  const auto lead = [&](int64_t n) {
    const int64_t rival = k_ - 1 - n;
    return rival >= locked.size() ? INFINITY
                                  : ranking_.score(values[n]) - ranking_.score(locked[rival]);
  };
  const int64_t most = std::min<int64_t>(k_, h.cols());
  int64_t wanted = 0;
  while (wanted < most && lead(wanted) > goal(wanted)) ++wanted;

  const double noise = 4 * epsilon_ * top;
  const double safe_goal = iteration_.smooths ? hidden_rounding * noise : noise;
  int64_t ready = 0;
  standing.goal = INFINITY;
  for (; ready < wanted; ++ready) {
    if (ready > 0 && goal(ready) < safe_goal && least_range * std::abs(values[ready]) < top) break;
    standing.goal = std::max(std::min(standing.goal, goal(ready)), noise);
  }
  standing.wanted = standing.form.whole_blocks(wanted);
  standing.ready = standing.form.whole_blocks(ready);
  for (int64_t n = 0; n < standing.ready; ++n)
    standing.excess = std::max(standing.excess, excess(n, standing.goal));
  if (ready == wanted && wanted < most) {
    const double allowed = std::max({goal(wanted), noise, -settled_share * lead(wanted)});
    standing.excess = std::max(standing.excess, excess(wanted, allowed));
  }
  return standing;
}

bool Judge::may_lack_copies(const Standing& standing, const Numbers& locked) const {
  const Numbers found = standing.form.values.head(standing.ready);
  return std::ranges::any_of(found, [&](Complex value) {
    const double goal = iteration_.goal(value, largest_);
    return ranking_.score(value) > ranking_.score(locked[k_ - 1]) + goal &&
           ((found.array() - value).abs() <= cluster_width * goal).count() >= block_;
  });
}

}  // namespace sparsum::spectral
