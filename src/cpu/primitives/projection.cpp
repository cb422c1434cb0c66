// A fused pass reads one vector at a time. This loop reads a whole group at once, which keeps more
// loads in flight. Its sums are computed in pieces of a fixed length, whichever thread takes them.
#include "cpu/primitives/projection.hpp"

#include "algebra/arithmetic.hpp"
#include "core/math.hpp"
#include "core/parallel.hpp"

namespace sparsum::cpu {
namespace {

constexpr int64_t piece_length = 8192;
constexpr int group_size = Projection::group_size;

template <class T>
using Sums = std::array<T, group_size>;

template <class T>
FOR_WIDEST_VECTORS Sums<T> project(const Projection& projection, int64_t begin, int64_t end) {
  constexpr int64_t lanes = 64 / sizeof(T);
  T* const w = projection.w.buffer.as<T>();
  Sums<T> coefficients{};
  std::array<const T*, group_size> subtracted{};
  std::array<const T*, group_size> measured{};
  for (int k = 0; k < group_size; ++k) {
    coefficients[k] = *projection.coefficients[k].buffer.as<const T>();
    subtracted[k] = projection.subtracted[k].buffer.as<const T>();
    measured[k] = projection.measured[k].buffer.as<const T>();
  }
  std::array<std::array<T, lanes>, group_size> running{};
  const auto take = [&](int64_t i, int64_t lane) __attribute__((always_inline)) {
    T rest = w[i];
#pragma GCC unroll 4
    for (int k = 0; k < group_size; ++k) rest -= times(coefficients[k], subtracted[k][i]);
    w[i] = rest;
#pragma GCC unroll 4
    for (int k = 0; k < group_size; ++k) running[k][lane] += times(conjugate(measured[k][i]), rest);
  };
  for (; begin + lanes <= end; begin += lanes) {
#pragma omp simd
    for (int64_t lane = 0; lane < lanes; ++lane) take(begin + lane, lane);
  }
  for (; begin < end; ++begin) take(begin, 0);

  Sums<T> sums{};
  for (int k = 0; k < group_size; ++k) {
    for (const T& part : running[k]) sums[k] += part;
  }
  return sums;
}

template <class T>
void run(const Projection& projection, std::vector<Sums<T>>& partials) {
  const int64_t pieces = std::ssize(partials);
  const int64_t shares = std::min<int64_t>(thread_count(), pieces);
  parallel_for(shares, [&](int64_t share) {
    const int64_t first = pieces * share / shares;
    const int64_t last = pieces * (share + 1) / shares - 1;
    for (int64_t turn = first; turn <= last; ++turn) {
      const int64_t p = projection.backwards ? first + last - turn : turn;
      partials[p] = project<T>(projection, p * piece_length,
                               std::min(projection.w.size(), (p + 1) * piece_length));
    }
  });
  for (int64_t count = pieces; count > 1; count -= count / 2) {
    for (int64_t p = 0; p < count / 2; ++p) {
      for (int k = 0; k < group_size; ++k) partials[p][k] += partials[p + count - count / 2][k];
    }
  }
  std::ranges::copy(pieces > 0 ? partials.front() : Sums<T>(), projection.totals.buffer.as<T>());
}

}  // namespace

PreparedPass prepare(const Projection& projection) {
  return dispatch_floating(projection.w.dtype, [&]<class T>() -> PreparedPass {
    return [projection, partials = std::make_shared<std::vector<Sums<T>>>(ceil_div(
                            projection.w.size(), piece_length))] { run<T>(projection, *partials); };
  });
}

}  // namespace sparsum::cpu
