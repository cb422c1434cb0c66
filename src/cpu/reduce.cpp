// Pairwise reduction. The tree follows from the length alone, so the bits do not depend on the
// threads, and the error of a sum grows only with the logarithm of its length.
#include "cpu/reduce.hpp"

#include "algebra/operators.hpp"
#include "core/parallel.hpp"

namespace sparsum::cpu {
namespace {

constexpr int64_t leaf_length = 32;

template <class Term, class Combine>
auto fold_range(int64_t begin, int64_t end, const Term& term, const Combine& combine)
    -> decltype(term(begin)) {
  if (end - begin > leaf_length) {
    const int64_t middle = begin + (end - begin) / 2;
    return combine(fold_range(begin, middle, term, combine),
                   fold_range(middle, end, term, combine));
  }
  auto total = term(begin);
  for (int64_t i = begin + 1; i < end; ++i) total = combine(total, term(i));
  return total;
}

template <class Term, class Combine>
auto fold(int64_t count, const Term& term, const Combine& combine) {
  using T = decltype(term(0));
  if (count <= default_grain) return fold_range(0, count, term, combine);
  std::vector<Element> pieces(ceil_div(count, default_grain));
  parallel_ranges(count, default_grain, [&](int64_t begin, int64_t end) {
    pieces[begin / default_grain] = Element::of(fold_range(begin, end, term, combine));
  });
  return fold_range(0, std::ssize(pieces), [&](int64_t i) { return pieces[i].as<T>(); }, combine);
}

auto by(Operator op) {
  return [op](auto a, auto b) { return apply_operator(op, a, b); };
}

template <class T>
T norm(Reduction reduction, const T* x, const T* largest, int64_t count) {
  using Real = decltype(magnitude(T{}));
  const auto size = [x](int64_t i) { return magnitude(x[i]); };
  if (reduction == Reduction::norm_one) return fold(count, size, by(Operator::plus));
  if (reduction == Reduction::norm_infinity) {
    return fold(count, size, [](Real a, Real b) { return b > a || std::isnan(b) ? b : a; });
  }
  // A power of two brings the largest element near 1, and rounds nothing that matters.
  constexpr int limit = std::numeric_limits<Real>::max_exponent - 2;
  const int exponent = std::clamp(std::ilogb(std::real(*largest)), -limit, limit);
  const auto square = [x, scale = std::ldexp(Real{1}, -exponent)](int64_t i) {
    return std::norm(x[i] * scale);
  };
  return std::ldexp(std::sqrt(fold(count, square, by(Operator::plus))), exponent);
}

template <class T>
T reduce(Reduction reduction, const T* x, const T* y, int64_t count) {
  const auto element = [x](int64_t i) { return x[i]; };
  if (reduction == Reduction::sum) return fold(count, element, by(Operator::plus));
  if (reduction == Reduction::product) return fold(count, element, by(Operator::times));
  if constexpr (!is_complex<T>) {
    if (reduction == Reduction::min) return fold(count, element, by(Operator::min));
    if (reduction == Reduction::max) return fold(count, element, by(Operator::max));
  }
  if constexpr (!std::integral<T>) {
    if (reduction != Reduction::dot) return norm(reduction, x, y, count);
  }
  const auto product = [x, y](int64_t i) { return PlusTimes<T>::multiply(conjugate(x[i]), y[i]); };
  return fold(count, product, by(Operator::plus));
}

}  // namespace

void reduce(const Dense& to, Reduction reduction, const Dense& x, const Buffer& y) {
  dispatch(x.dtype, [&]<class T>() {
    *to.buffer.as<T>() = reduce(reduction, x.buffer.as<const T>(), y.as<const T>(), x.size());
  });
}

}  // namespace sparsum::cpu
