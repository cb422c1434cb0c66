// Pairwise reduction. Whole batches are first added to each other, and then the elements of the one
// remaining batch are added up. Any monoid therefore runs at the speed of the interpreter's loops.
// The tree of additions depends only on the length. So the result's bits do not depend on the
// threads, and the error of a sum grows only with the logarithm of its length.
#include "cpu/elementwise/reduce.hpp"

#include "algebra/arithmetic.hpp"
#include "algebra/interpreter.hpp"
#include "algebra/semiring.hpp"
#include "core/parallel.hpp"
#include "cpu/primitives/simd.hpp"

namespace sparsum::cpu {
namespace {

constexpr int64_t leaf_batches = 16;

/// A longer array comes from memory and is prefetched. Prefetches slow down one that is cached.
constexpr int64_t most_cached_bytes = 32 << 20;

/// Reduces whole batches of one or two arrays to one batch. The order of the additions is the
/// interpreter's.
using Leaf = void (*)(const void* x, const void* y, int64_t batches, bool fetches, void* sums);

template <class T, T (*Add)(T, T), bool Multiplies>
FOR_WIDEST_VECTORS void add_batches(const void* x, const void* y, int64_t batches, bool fetches,
                                    void* sums) {
  constexpr int64_t line = 64 / sizeof(T);
  constexpr int64_t step = 4 * line;
  const auto* left = static_cast<const T*>(x);
  const auto* right = static_cast<const T*>(y);
  const auto summand = [&](int64_t n) { return Multiplies ? left[n] * right[n] : left[n]; };
  alignas(64) std::array<T, Interpreter::batch> own;
  for (int64_t n = 0; n < Interpreter::batch; ++n) own[n] = summand(n);
  for (int64_t b = 1; b < batches; ++b) {
    left += Interpreter::batch;
    right += Interpreter::batch;
    for (int64_t first = 0; first < Interpreter::batch; first += step) {
      for (int64_t n = first; fetches && n < first + step; n += line) {
        fetch_ahead(left + n + Interpreter::batch);
        if (Multiplies && x != y) fetch_ahead(right + n + Interpreter::batch);
      }
#pragma omp simd
      for (int64_t n = first; n < first + step; ++n) own[n] = Add(own[n], summand(n));
    }
  }
  std::ranges::copy(own, static_cast<T*>(sums));
}

/// The sums, extremes and dot products of contiguous reals have compiled leaves.
struct CompiledLeaf {
  CompiledLeaf(const Expr& add, const Expr& expr) {
    const bool multiplies = expr->form == Expr::Form::call && expr->primitive->name == "times";
    for (int side = 0; side < 2; ++side) {
      const Expr& input = multiplies ? expr->inputs[side] : expr;
      if (input->form != Expr::Form::element || input->arrays[0].strides[0] != 1) return;
      arrays[side] = input->arrays[0].buffer.as<const std::byte>();
    }
    const auto choose = [&, name = primitive_of(add)]<class T>(T) -> Leaf {
      if (name == "plus")
        return multiplies ? add_batches<T, plus, true> : add_batches<T, plus, false>;
      if (name == "maximum" && !multiplies) return add_batches<T, max_or_nan, false>;
      return name == "minimum" && !multiplies ? add_batches<T, min_or_nan, false> : nullptr;
    };
    if (expr.dtype() == DType::float64) run = choose(double{});
    if (expr.dtype() == DType::float32) run = choose(float{});
  }

  std::array<const std::byte*, 2> arrays{};
  Leaf run = nullptr;
};

class PairwiseSum {
 public:
  PairwiseSum(const Expr& add, const Expr& expr, int64_t count, bool fetches)
      : fetches_(fetches),
        batch_(std::min(count, Interpreter::batch)),
        width_(size_of(expr.dtype())),
        add_(add, batch_),
        summands_(expr, batch_),
        leaf_(add, expr),
        levels_((bit_width((count - 1) / batch_ / leaf_batches) + 1) * batch_ * width_) {}

  void run(int64_t begin, int64_t end, void* total) {
    std::byte* const sums = levels_.data();
    by_batches(begin, end, sums);
    for (int64_t count = batch_; count > 1; count -= count / 2) {
      add_.run_on(sums, sums + (count - count / 2) * width_, count / 2, sums);
    }
    std::memcpy(total, sums, width_);
  }

 private:
  /// Reduces [begin, end) to one batch of sums in `sums`. The memory after that batch is used as
  /// scratch. Only the last batch of the input may be short.
  void by_batches(int64_t begin, int64_t end, std::byte* sums) {
    if (end - begin <= leaf_batches * batch_) {
      if (const int64_t whole = (end - begin) / Interpreter::batch;
          leaf_.run != nullptr && whole > 0) {
        leaf_.run(leaf_.arrays[0] + begin * width_, leaf_.arrays[1] + begin * width_, whole,
                  fetches_, sums);
        begin += (whole - 1) * batch_;
      } else {
        summands_.run_at(begin, 0, std::min(batch_, end - begin), sums);
      }
      while ((begin += batch_) < end) {
        const int64_t count = std::min(batch_, end - begin);
        add_.run_on(sums, summands_.run_at(begin, 0, count), count, sums);
      }
      return;
    }
    const int64_t middle = begin + ceil_div(end - begin, batch_) / 2 * batch_;
    std::byte* const later = sums + batch_ * width_;
    by_batches(begin, middle, sums);
    by_batches(middle, end, later);
    add_.run_on(sums, later, batch_, sums);
  }

  bool fetches_;
  int64_t batch_;
  int64_t width_;
  Interpreter add_;
  Interpreter summands_;
  CompiledLeaf leaf_;
  std::vector<std::byte> levels_;
};

}  // namespace

void reduce(const Dense& to, const Expr& add, const Expr& expr, int64_t count) {
  const int64_t pieces = ceil_div(count, default_grain);
  const Dense totals = pieces == 1 ? to : Dense::allocate(to.runtime(), {pieces}, to.dtype);
  parallel_ranges(count, default_grain, [&](int64_t begin, int64_t end) {
    PairwiseSum(add, expr, end - begin, count * size_of(to.dtype) > most_cached_bytes)
        .run(begin, end, totals.buffer.as<std::byte>() + begin / default_grain * size_of(to.dtype));
  });
  if (pieces > 1) reduce(to, add, each(totals), pieces);
}

}  // namespace sparsum::cpu
