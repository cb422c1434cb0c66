#include "cpu/triangular/inverse_factor.hpp"

#include "algebra/arithmetic.hpp"
#include "core/parallel.hpp"

namespace sparsum::cpu {
namespace {

constexpr int64_t rows_per_task = 512;

/// The factors of one row's block of A. D lies on the diagonal of L.
template <class T>
class Block {
 public:
  void factor(const Compressed& a, std::span<const int32_t> picks) {
    const IndexView offsets = a.csr.host_offsets();
    const auto* const columns = a.csr.columns.as<const int32_t>();
    const T* const values = a.values->buffer.as<const T>();
    for (size_t r = 0; r < picks.size(); ++r) {
      const int32_t* found = columns + offsets[picks[r]];
      const int32_t* const end = columns + offsets[picks[r] + 1];
      for (size_t k = 0; k <= r; ++k) {
        found = std::lower_bound(found, end, picks[k]);
        T sum = found != end && *found == picks[k] ? values[found - columns] : T{};
        for (size_t t = 0; t < k; ++t) sum -= times(unscaled_[t], conjugate(l_[k][t]));
        unscaled_[k] = sum;
        l_[r][k] = k < r ? quotient(sum, l_[k][k]) : sum;
      }
    }
  }

  /// Writes the last row of the inverse of L, and returns the last pivot.
  T invert(std::span<T> g) const {
    g.back() = 1;
    for (size_t k = g.size() - 1; k-- > 0;) {
      g[k] = 0;
      for (size_t r = k + 1; r < g.size(); ++r) g[k] -= times(g[r], l_[r][k]);
    }
    return l_[g.size() - 1][g.size() - 1];
  }

 private:
  std::array<std::array<T, longest_inverse_row>, longest_inverse_row> l_;
  std::array<T, longest_inverse_row> unscaled_;  ///< The current row of L D.
};

}  // namespace

void compute(const InverseFactor& factor) {
  const Csr& g = factor.g.csr;
  const IndexView offsets = g.host_offsets();
  dispatch_floating(factor.pivots.dtype, [&]<class T>() {
    parallel_ranges(g.rows, rows_per_task, [&](int64_t begin, int64_t end) {
      Block<T> block;
      for (int64_t row = begin; row < end; ++row) {
        const size_t length = offsets[row + 1] - offsets[row];
        block.factor(factor.a, {g.columns.as<const int32_t>() + offsets[row], length});
        factor.pivots.buffer.as<T>()[row] =
            block.invert({factor.g.values->buffer.as<T>() + offsets[row], length});
      }
    });
  });
}

}  // namespace sparsum::cpu
