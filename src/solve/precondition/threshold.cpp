// ILUT (Saad, 1994), on the host. Each row is eliminated in a dense array, by the earlier rows of U
// in rising order. A row may use the part of the cap on fill that earlier rows have left, because
// the last rows of a good ordering are far longer than the first.
#include "solve/precondition/threshold.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "algebra/arithmetic.hpp"
#include "core/interrupt.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/structure/compressed.hpp"

namespace sparsum::krylov {
namespace {

template <class T>
class ThresholdLu {
 public:
  ThresholdLu(const Compressed& a, double tolerance, double fill)
      : a_(a), tolerance_(tolerance), fill_(fill), row_(a.csr.rows), owners_(a.csr.rows, -1) {
    for (int32_t i = 0; i < a.csr.rows; ++i) {
      if (i % 64 == 0) Interrupts::poll();
      eliminate(i);
      store(i);
    }
  }

  ThresholdFactors on(Runtime& runtime) const {
    const auto moved = [&](const auto& items) {
      return copy_to(unwrap(Array::borrow(std::span(items))), runtime);
    };
    return {{csr_of(a_.csr.rows, moved(offsets_), moved(columns_)), moved(values_)}, replaced_};
  }

 private:
  /// A cheap measure that is within a factor of √2 of the magnitude.
  static double size_of_entry(T value) {
    return std::abs(std::real(value)) + std::abs(std::imag(value));
  }

  T& entry(int32_t i, int32_t column) {
    if (std::exchange(owners_[column], i) != i) {
      row_[column] = 0;
      if (column < i) pending_.push(column);
      if (column > i) kept_.push_back(column);
    }
    return row_[column];
  }

  /// Leaves the row's columns in `kept_`, except for the diagonal. Below the diagonal, the array
  /// holds the entries of L D, whose sizes compare with those of U.
  void eliminate(int32_t i) {
    kept_.clear();
    const IndexView offsets = a_.csr.host_offsets();
    entry(i, i);
    for (int64_t p = offsets[i]; p < offsets[i + 1]; ++p) {
      entry(i, a_.csr.columns.template as<const int32_t>()[p]) =
          a_.values->buffer.template as<const T>()[p];
    }
    while (!pending_.empty()) {
      const int32_t k = pending_.top();
      pending_.pop();
      const T multiplier = quotient(row_[k], values_[pivots_[k]]);
      if (size_of_entry(row_[k]) < tolerance_ && size_of_entry(multiplier) < tolerance_) continue;
      kept_.push_back(k);
      for (int64_t q = pivots_[k] + 1; q < offsets_[k + 1]; ++q) {
        entry(i, columns_[q]) -= times(multiplier, values_[q]);
      }
    }
  }

  void store(int32_t i) {
    // A pivot below the rounding error of the row says nothing.
    constexpr double rounding = std::numeric_limits<decltype(std::abs(T()))>::epsilon();
    if (size_of_entry(row_[i]) <= rounding) {
      row_[i] = cast<T>(std::max(tolerance_, std::sqrt(rounding)));
      ++replaced_;
    }
    const double least = tolerance_ * std::min(size_of_entry(row_[i]), 1.0);
    std::erase_if(kept_, [&](int32_t j) {
      const double size = size_of_entry(row_[j]);
      return std::isnan(size) || (j > i && size < least);
    });
    const double allowed = fill_ * static_cast<double>(a_.csr.host_offsets()[i + 1]);
    const double room = std::max(allowed - static_cast<double>(values_.size() + 1), 0.0);
    if (room < static_cast<double>(kept_.size())) {
      const auto end = kept_.begin() + static_cast<int64_t>(room);
      std::ranges::nth_element(kept_, end, {},
                               [&](int32_t j) { return std::pair(-size_of_entry(row_[j]), j); });
      kept_.erase(end, kept_.end());
    }
    kept_.push_back(i);
    std::ranges::sort(kept_);
    for (const int32_t j : kept_) {
      if (j == i) pivots_.push_back(std::ssize(values_));
      columns_.push_back(j);
      values_.push_back(j < i ? quotient(row_[j], values_[pivots_[j]]) : row_[j]);
    }
    offsets_.push_back(std::ssize(values_));
  }

  const Compressed& a_;
  double tolerance_;
  double fill_;

  std::vector<int64_t> offsets_{0};
  std::vector<int64_t> pivots_;
  std::vector<int32_t> columns_;
  std::vector<T> values_;
  int64_t replaced_ = 0;

  std::vector<T> row_;
  std::vector<int32_t> owners_;  ///< The row that last wrote each element of `row_`.
  std::priority_queue<int32_t, std::vector<int32_t>, std::greater<>> pending_;
  std::vector<int32_t> kept_;
};

}  // namespace

ThresholdFactors factor_by_threshold(const Compressed& a, double tolerance, double fill) {
  Runtime& runtime = a.csr.runtime();
  const Compressed host = runtime.is_cpu() ? a : stored(unwrap(wrap(a.csr, a.values).to(Device())));
  return dispatch_floating(a.values->dtype, [&]<class T>() {
    return ThresholdLu<T>(host, tolerance, fill).on(runtime);
  });
}

}  // namespace sparsum::krylov
