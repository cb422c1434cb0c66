// The assignment problem with the costs −log |aᵢⱼ|, by shortest augmenting paths (Duff and Koster,
// 2001). Each row and column has a potential. An entry's slack is its cost less the two potentials.
// No slack is negative, and matched entries have none, so the potentials are the scales' exponents.
#include "solve/order/matching.hpp"

#include <algorithm>
#include <cmath>

#include "core/interrupt.hpp"

namespace sparsum::krylov {
namespace {

constexpr int32_t unmatched = -1;
constexpr double far = std::numeric_limits<double>::infinity();

class Assignment {
 public:
  Assignment(const Compressed& a, Matching::Kind kind, Matching& result)
      : offsets_(a.csr.host_offsets()),
        columns_(a.csr.columns.as<const int32_t>()),
        costs_(a.csr.nnz),
        row_of_(result.rows),
        row_potentials_(result.row_exponents),
        column_potentials_(result.column_exponents),
        column_of_(a.csr.rows, unmatched),
        distances_(a.csr.rows, far),
        reached_from_(a.csr.rows),
        is_settled_(a.csr.rows) {
    const auto* const magnitudes = a.values->buffer.as<const double>();
    std::transform(magnitudes, magnitudes + a.csr.nnz, costs_.begin(), [=](double x) {
      return kind == Matching::rough ? -std::logb(x) : -std::log2(x);
    });
    row_of_.assign(a.csr.rows, unmatched);
    row_potentials_.assign(a.csr.rows, far);
    column_potentials_.assign(a.csr.rows, far);
    start_potentials();
    // The diagonal goes first, so that a matrix whose diagonal will do keeps its order.
    match_tight_entries(true);
    match_tight_entries(false);
  }

  bool is_matched(int32_t row) const { return column_of_[row] != unmatched; }

  /// Dijkstra's search for the nearest free column, along paths whose every second entry is
  /// matched.
  void augment_from(int32_t root) {
    Interrupts::poll();
    nearest_free_ = unmatched;
    relax(root, 0);
    for (size_t taken = 0;;) {
      if (taken == ready_.size() && !refill()) break;
      const int32_t column = ready_[taken++];
      if (distances_[column] >= distance_to_free()) break;
      if (std::exchange(is_settled_[column], 1) == 0) relax(row_of_[column], distances_[column]);
    }
    // The columns of a failed search lead to no free column, so they stay settled.
    if (nearest_free_ != unmatched) switch_path(root);
    for (const int32_t column : reached_) distances_[column] = far;
    reached_.clear();
    ready_.clear();
    heap_.clear();
  }

 private:
  int32_t size() const { return static_cast<int32_t>(row_of_.size()); }
  double slack(int32_t row, int64_t p) const {
    return costs_[p] - row_potentials_[row] - column_potentials_[columns_[p]];
  }
  double distance_to_free() const {
    return nearest_free_ != unmatched ? distances_[nearest_free_] : far;
  }

  void start_potentials() {
    for (int32_t row = 0; row < size(); ++row) {
      double& own = row_potentials_[row];
      for (int64_t p = offsets_[row]; p < offsets_[row + 1]; ++p) own = std::min(own, costs_[p]);
      if (own == far) own = 0;
      for (int64_t p = offsets_[row]; p < offsets_[row + 1]; ++p) {
        double& other = column_potentials_[columns_[p]];
        other = std::min(other, costs_[p] - own);
      }
    }
    std::ranges::replace(column_potentials_, far, 0);
  }

  void match_tight_entries(bool only_diagonal) {
    for (int32_t row = 0; row < size(); ++row) {
      for (int64_t p = offsets_[row]; p < offsets_[row + 1] && !is_matched(row); ++p) {
        const int32_t column = columns_[p];
        if ((only_diagonal && column != row) || row_of_[column] != unmatched) continue;
        if (slack(row, p) > 0) continue;
        column_of_[row] = column;
        row_of_[column] = row;
      }
    }
  }

  /// Moves the nearest column of the heap to the end of `ready_`, if there is one.
  bool refill() {
    if (heap_.empty()) return false;
    std::ranges::pop_heap(heap_, std::greater());
    ready_.push_back(heap_.back().second);
    heap_.pop_back();
    return true;
  }

  void relax(int32_t row, double distance) {
    const double start = distance - row_potentials_[row];
    double bound = distance_to_free();
    for (int64_t p = offsets_[row], end = offsets_[row + 1]; p < end; ++p) {
      const int32_t column = columns_[p];
      const double through = std::max(start + costs_[p] - column_potentials_[column], distance);
      if (through >= std::min(distances_[column], bound) || is_settled_[column] != 0) continue;
      if (std::exchange(distances_[column], through) == far) reached_.push_back(column);
      reached_from_[column] = row;
      if (row_of_[column] == unmatched) {
        nearest_free_ = column;
        bound = through;
      } else if (through == distance) {
        ready_.push_back(column);
      } else {
        heap_.emplace_back(through, column);
        std::ranges::push_heap(heap_, std::greater());
      }
    }
  }

  /// Takes the slack out of the path, and exchanges its matched and unmatched entries.
  void switch_path(int32_t root) {
    const double length = distance_to_free();
    row_potentials_[root] += length;
    for (const int32_t column : reached_) {
      if (std::exchange(is_settled_[column], 0) == 0) continue;
      row_potentials_[row_of_[column]] += length - distances_[column];
      column_potentials_[column] -= length - distances_[column];
    }
    for (int32_t column = nearest_free_; column != unmatched;) {
      row_of_[column] = reached_from_[column];
      column = std::exchange(column_of_[row_of_[column]], column);
    }
  }

  IndexView offsets_;
  const int32_t* columns_;
  std::vector<double> costs_;
  Order& row_of_;
  std::vector<double>& row_potentials_;
  std::vector<double>& column_potentials_;
  Order column_of_;

  // The state of a search, by column.
  std::vector<double> distances_;
  std::vector<int32_t> reached_from_;
  std::vector<uint8_t> is_settled_;
  std::vector<int32_t> reached_;
  std::vector<int32_t> ready_;  ///< Columns at the current distance, which need no heap.
  std::vector<std::pair<double, int32_t>> heap_;
  int32_t nearest_free_ = unmatched;
};

}  // namespace

Matching::Matching(const Compressed& magnitudes, Kind kind) {
  Assignment assignment(magnitudes, kind, *this);
  std::vector<int32_t> left_over;
  for (int32_t row = 0; row < magnitudes.csr.rows; ++row) {
    if (!assignment.is_matched(row)) assignment.augment_from(row);
    if (!assignment.is_matched(row)) left_over.push_back(row);
  }
  if (!left_over.empty()) unmatched_row = left_over.front();
  for (auto next = left_over.begin(); int32_t& row : rows) {
    if (row == unmatched) row = *next++;
  }
}

}  // namespace sparsum::krylov
