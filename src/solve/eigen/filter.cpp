// A filter is a Chebyshev polynomial p that stays within ±1 on the unwanted part of a spectrum, and
// grows quickly beyond. Lanczos on p(A) needs about as many products with A as Lanczos on A does,
// but far fewer steps. It therefore pays where the products cost less than the orthogonalisation.
#include "solve/eigen/filter.hpp"

#include "ops/primitives/evaluate.hpp"
#include "solve/eigen/ranking.hpp"

namespace sparsum::spectral {
namespace {

/// A run is judged once it has multiplied this many times the vectors of its basis. It is slow if
/// it has then gained less than this share of the digits that it needs.
constexpr double trial_length = 2;
constexpr double slow_progress = 0.3;
/// A filter's products should cost this many times as much as a step's other work.
constexpr double product_share = 3;
constexpr double least_degree = 5;
constexpr double most_degree = 63;
/// The ends of the spectrum are taken to lie this share of its width beyond the Ritz values.
constexpr double end_margin = 0.03;
/// At the last wanted value, |p| should be at least the hyperbolic cosine of this.
constexpr double least_lift = 0.7;

class Filter {
 public:
  /// Returns a filter if the outlook shows slow progress, and a filter is likely to be faster.
  static std::optional<Filter> if_it_pays(const Side& side, const Request& request,
                                          const Ranking& ranking, double nnz,
                                          const Outlook& outlook);

  /// The iteration on p(A) that gives the same vectors, with the same residuals, as this one on A.
  Iteration applied_to(const Side& side, const Iteration& plain, int64_t block) const;

 private:
  /// Beyond the interval, |p| is the hyperbolic cosine of the degree times this.
  double angle_of(double value) const;

  double centre_ = 0;
  double radius_ = 0;
  double largest_ = 0;  ///< The largest magnitude in the spectrum.
  int64_t degree_ = 1;  ///< It is odd, so p keeps the two ends of the spectrum apart.
  Which which_ = Which::magnitude;
};

double Filter::angle_of(double value) const {
  return std::acosh(std::max(std::abs(value - centre_) / radius_, 1.0));
}

std::optional<Filter> Filter::if_it_pays(const Side& side, const Request& request,
                                         const Ranking& ranking, double nnz,
                                         const Outlook& outlook) {
  const auto vectors = static_cast<double>(request.krylov_vectors);
  const bool is_due =
      static_cast<double>(outlook.steps * request.block()) >= trial_length * vectors;
  if (!is_due || request.progress(outlook.excess) > slow_progress) return std::nullopt;
  const double entries = nnz / static_cast<double>(side.order);
  double degree = std::min(product_share * (vectors + 20) / (entries + 6), most_degree);
  if (degree < least_degree) return std::nullopt;

  // Ritz values lie within the spectrum, so every wanted eigenvalue is beyond the cut.
  const double width = outlook.highest - outlook.lowest;
  const double lift = width * std::pow(least_lift / degree / 2, 2);
  const double cut =
      std::min(ranking.score(outlook.first_dropped), ranking.score(outlook.last_wanted) - lift);
  double low = outlook.lowest - end_margin * width;
  double high = outlook.highest + end_margin * width;
  Filter filter;
  filter.largest_ = std::max(-outlook.lowest, outlook.highest);
  filter.which_ = ranking.which;
  if (ranking.which == Which::magnitude && low > -cut) filter.which_ = Which::largest;
  if (ranking.which == Which::magnitude && high < cut) filter.which_ = Which::smallest;
  if (filter.which_ != Which::smallest) high = cut;
  if (filter.which_ != Which::largest) low = -cut;
  filter.centre_ = low / 2 + high / 2;
  filter.radius_ = high / 2 - low / 2;
  if (!(filter.radius_ > 0)) return std::nullopt;

  // The most wanted value must not grow so large that its rounding swamps the last one's goal.
  const double most_growth =
      std::log(std::max(request.rtol, request.rounding) / side.epsilon()) / 2;
  degree = std::min(degree, most_growth / std::max(filter.angle_of(outlook.highest),
                                                   filter.angle_of(outlook.lowest)));
  filter.degree_ = static_cast<int64_t>(degree) | 1;
  const bool stands_out = degree * filter.angle_of(outlook.last_wanted) >= least_lift / 2;
  return degree >= least_degree && stands_out ? std::optional(filter) : std::nullopt;
}

Iteration Filter::applied_to(const Side& side, const Iteration& plain, int64_t block) const {
  Iteration filtered{.which = which_, .cost = static_cast<double>(degree_) * plain.cost};
  filtered.apply = [*this, a = plain.apply, room = side.columns(2 * block)](const Dense& x,
                                                                            const Dense& y) {
    const auto number = [&](double value) { return Expr::scalar(value).as(real_type(x.dtype)); };
    // Term n of the recurrence lies in place (degree − n) mod 3, so the last one lies in y.
    const std::array places = {y, room.columns(0, x.shape[1]),
                               room.columns(x.shape[1], x.shape[1])};
    const auto term = [&](int64_t n) -> const Dense& {
      return n == 0 ? x : places[(degree_ - n) % 3];
    };
    for (int64_t n = 1; n <= degree_; ++n) {
      a(term(n - 1), term(n));
      const Expr shifted = each(term(n)) - number(centre_) * each(term(n - 1));
      map_into(term(n), n == 1 ? number(1 / radius_) * shifted
                               : number(2 / radius_) * shifted - each(term(n - 2)));
    }
  };
  // An error along the interval adds at least |p| − 1 to the residual for p(A), and at most the
  // interval's width to the residual for A.
  filtered.goal = [*this, goal = plain.goal](Complex image, double /*largest*/) {
    const double size = std::max(std::abs(image), std::cosh(least_lift / 2));
    const double distance = radius_ * std::cosh(std::acosh(size) / static_cast<double>(degree_));
    return goal(centre_ + std::copysign(distance, image.real()), largest_) * (size - 1) /
           (distance + radius_);
  };
  return filtered;
}

}  // namespace

Found lanczos(const Side& side, Iteration iteration, const Request& request, double nnz) {
  std::optional<Filter> filter;
  iteration.gives_up = [&](const Outlook& outlook) {
    filter = Filter::if_it_pays(side, request, {iteration.which}, nnz, outlook);
    return filter.has_value();
  };
  const Subspace subspace = krylov_schur(side, iteration, request);
  if (!filter) return {subspace, "lanczos"};
  Iteration filtered = filter->applied_to(side, iteration, request.block());
  filtered.start = subspace;
  // Further copies of a value can be found only from random vectors that have not been used yet.
  Request reseeded = request;
  reseeded.seed = ~request.seed;
  return {krylov_schur(side, filtered, reseeded), "filtered lanczos"};
}

}  // namespace sparsum::spectral
