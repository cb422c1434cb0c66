// Fused passes on the CPU. All stores and summands are evaluated on one batch before the next, so
// each vector is read from memory only once. Sums are computed in pieces of a fixed length,
// whichever thread takes them, and the pieces are added pairwise.
#include "cpu/primitives/fused_pass.hpp"

#include "algebra/interpreter.hpp"
#include "core/parallel.hpp"

namespace sparsum::cpu {
namespace {

constexpr int64_t piece_length = 16 * Interpreter::batch;

/// Sums of arrays of one type.
class Sums {
 public:
  explicit Sums(DType dtype)
      : plus_(find_primitive("plus")->on(dtype).loop), width_(size_of(dtype)) {}

  int64_t width() const { return width_; }

  /// Adds the items pairwise into `total`. The items are overwritten.
  void fold(std::byte* items, int64_t count, std::byte* total) const {
    for (; count > 1; count -= count / 2) {
      const std::array<const void*, 2> halves = {items, items + (count - count / 2) * width_};
      plus_(count / 2, halves.data(), items);
    }
    std::fill_n(total, width_, std::byte{});
    std::copy_n(items, count * width_, total);
  }

 private:
  Loop plus_;
  int64_t width_;
};

/// One thread's interpreters and running sums.
class Worker {
 public:
  explicit Worker(const FusedPass& fused)
      : fused_(fused),
        batch_(std::min(fused.count, Interpreter::batch)),
        sums_(fused.totals.dtype),
        running_(fused.summands.size() * batch_ * sums_.width()) {
    for (const FusedPass::Store& store : fused.stores) {
      values_.emplace_back(store.value, batch_);
      auto& index = indices_.emplace_back();
      if (store.index() != nullptr) index.emplace(*store.index(), 1);
    }
    const Expr so_far = Expr::variable(Variable::x, fused.totals.dtype);
    for (const Expr& summand : fused.summands) summands_.emplace_back(so_far + summand, batch_);
  }

  /// Leaves the sums in `totals`, `stride` bytes apart.
  void run(int64_t begin, int64_t end, std::byte* totals, int64_t stride) {
    std::ranges::fill(running_, std::byte{});
    for (int64_t first = begin; first < end; first += batch_) {
      const int64_t count = std::min(batch_, end - first);
      for (size_t n = 0; n < values_.size(); ++n) {
        const Dense& to = array_of(fused_.stores[n].to);
        auto& index = indices_[n];
        const int64_t place = index ? *static_cast<const int64_t*>(index->run_at(0, 0, 1)) : first;
        values_[n].run_at(first, 0, count, to.buffer.as<std::byte>() + place * size_of(to.dtype));
      }
      for (size_t n = 0; n < summands_.size(); ++n)
        summands_[n].run_at(first, 0, count, running(n));
    }
    for (size_t n = 0; n < summands_.size(); ++n) {
      sums_.fold(running(n), std::min(batch_, end - begin), totals + n * stride);
    }
  }

 private:
  std::byte* running(size_t sum) { return running_.data() + sum * batch_ * sums_.width(); }

  const FusedPass& fused_;
  int64_t batch_;
  Sums sums_;
  std::vector<std::byte> running_;  ///< A batch for each sum.
  std::vector<Interpreter> values_;
  std::vector<std::optional<Interpreter>> indices_;
  std::vector<Interpreter> summands_;
};

class SharedPass {
 public:
  explicit SharedPass(const FusedPass& fused)
      : fused_(fused),
        sums_(fused.totals.dtype),
        pieces_(ceil_div(fused.count, piece_length)),
        partials_(fused.summands.size() * pieces_ * sums_.width()) {}

  void run() {
    if (*fused_.stop_flag.buffer.as<const int64_t>() != 0) return;
    const int64_t shares = std::min<int64_t>(thread_count(), ceil_div(pieces_, 2));
    const int64_t stride = pieces_ * sums_.width();
    while (std::ssize(workers_) < shares) workers_.emplace_back(fused_);
    parallel_for(shares, [&](int64_t share) {
      const int64_t first = pieces_ * share / shares;
      const int64_t last = pieces_ * (share + 1) / shares - 1;
      for (int64_t turn = first; turn <= last; ++turn) {
        const int64_t p = fused_.backwards ? first + last - turn : turn;
        workers_[share].run(p * piece_length, std::min(fused_.count, (p + 1) * piece_length),
                            partials_.empty() ? nullptr : &partials_[p * sums_.width()], stride);
      }
    });
    for (size_t n = 0; n < fused_.summands.size(); ++n) {
      sums_.fold(partials_.data() + n * stride, pieces_,
                 fused_.totals.buffer.as<std::byte>() + n * sums_.width());
    }
  }

 private:
  FusedPass fused_;
  Sums sums_;
  int64_t pieces_;
  std::vector<std::byte> partials_;  ///< By sum, and then by piece.
  std::vector<Worker> workers_;
};

}  // namespace

PreparedPass prepare(const FusedPass& fused) {
  return [shared = std::make_shared<SharedPass>(fused)] { shared->run(); };
}

}  // namespace sparsum::cpu
