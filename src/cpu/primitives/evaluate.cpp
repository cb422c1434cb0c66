// Evaluates an expression with the interpreter, in parallel batches. The results are stored in an
// array, packed into the bits of a subset, or compacted to the members of a subset.
#include "cpu/primitives/evaluate.hpp"

#include <atomic>

#include "algebra/interpreter.hpp"
#include "core/parallel.hpp"
#include "cpu/primitives/bits.hpp"
#include "cpu/primitives/simd.hpp"
#include "sparsum/device.hpp"

namespace sparsum::cpu {
namespace {

constexpr int64_t batch = Interpreter::batch;

/// The positions of one task, in whole batches. The fewer a task has, the more threads can share a
/// short array, but each task builds an interpreter. So only long expressions get short tasks.
int64_t grain_for(int64_t size, const Expr& expr) {
  constexpr int64_t least = default_grain / 16;
  if (size <= least || thread_count() == 1) return default_grain;
  const int64_t worthwhile = default_grain / std::ssize(steps_of(expr));
  const int64_t grain = std::max(worthwhile, size / (4 * int64_t{thread_count()}));
  return round_up(std::clamp(grain, least, default_grain), batch);
}

/// Calls `visit(interpreter, first, count)` for batches of the positions below `size`.
void for_each_batch(int64_t size, const Expr& expr,
                    FunctionRef<void(Interpreter&, int64_t, int64_t)> visit) {
  parallel_ranges(size, grain_for(size, expr), [&](int64_t begin, int64_t end) {
    Interpreter interpreter(expr, std::min(batch, end - begin));
    for (; begin < end; begin += batch) visit(interpreter, begin, std::min(batch, end - begin));
  });
}

FOR_EACH_PROCESSOR void pack(const bool* bools, int64_t count, uint32_t* words, int64_t* counts) {
  for (int64_t n = 0; n < count; n += 64) {
    const uint64_t bits = packed(bools + n, count - n);
    for (int64_t half = 0; half < 2 && n + 32 * half < count; ++half) {
      *words = static_cast<uint32_t>(bits >> 32 * half);
      *counts++ = std::popcount(*words++);
    }
  }
}

FOR_EACH_PROCESSOR int count_ones(const uint8_t* bytes, int64_t count) {
  int ones = 0;
  for (int64_t n = 0; n < count; ++n) ones += bytes[n];
  return ones;
}

template <class T>
FOR_EACH_PROCESSOR void pick(const T* items, int64_t count, const uint32_t* words, T* to) {
  for (int64_t n = 0; n < count; n += 64, words += 2) {
    for (size_t line = 0; line < 64; line += 64 / sizeof(T)) fetch_ahead(items + n + line);
    const uint64_t bits = words[0] | (n + 32 < count ? uint64_t{words[1]} << 32 : 0);
    for_each_bit(bits, [&](int place) { *to++ = items[n + place]; });
  }
}

}  // namespace

void evaluate(const Dense& to, const Expr& expr) {
  const int64_t rows = to.shape[0];
  const int64_t cols = to.shape[1];
  const int64_t down = to.strides[0];
  const int64_t height = std::min(batch, rows);
  // All columns of one range of rows are done in succession, since they may share cache lines.
  parallel_ranges(ceil_div(rows, height) * cols, grain_for(to.size(), expr) / height,
                  [&](int64_t begin, int64_t end) {
                    Interpreter interpreter(expr, height);
                    for (int64_t piece = begin; piece < end; ++piece) {
                      const int64_t row = piece / cols * height;
                      const int64_t column = piece % cols;
                      const int64_t count = std::min(height, rows - row);
                      dispatch(to.dtype, [&]<class T>() {
                        T* const first = to.buffer.as<T>() + row * down + column * to.strides[1];
                        const void* const results =
                            interpreter.run_at(row, column, count, down == 1 ? first : nullptr);
                        for (int64_t n = 0; down != 1 && n < count; ++n) {
                          first[n * down] = static_cast<const T*>(results)[n];
                        }
                      });
                    }
                  });
}

void mark(const Subset& subset, const Expr& expr) {
  auto* const words = subset.words.buffer.as<uint32_t>();
  auto* const counts = subset.ranks.buffer.as<int64_t>();
  counts[subset.size / 32] = words[subset.size / 32] = 0;
  for_each_batch(subset.size, expr, [&](Interpreter& interpreter, int64_t first, int64_t count) {
    pack(static_cast<const bool*>(interpreter.run_at(first, 0, count)), count, words + first / 32,
         counts + first / 32);
  });
}

int64_t count_where(int64_t size, const Expr& expr) {
  std::atomic<int64_t> total = 0;
  parallel_ranges(size, grain_for(size, expr), [&](int64_t begin, int64_t end) {
    Interpreter interpreter(expr, std::min(batch, end - begin));
    int64_t own = 0;
    for (; begin < end; begin += batch) {
      const int64_t count = std::min(batch, end - begin);
      own += count_ones(static_cast<const uint8_t*>(interpreter.run_at(begin, 0, count)), count);
    }
    total += own;
  });
  return total;
}

int64_t first_without(int64_t size, const Expr& expr) {
  std::atomic<int64_t> first = size;
  for_each_batch(size, expr, [&](Interpreter& interpreter, int64_t begin, int64_t count) {
    if (begin >= first.load(std::memory_order_relaxed)) return;
    const auto* const holds = static_cast<const char*>(interpreter.run_at(begin, 0, count));
    const size_t place = std::string_view(holds, count).find('\0');
    if (place == std::string_view::npos) return;
    const int64_t found = begin + static_cast<int64_t>(place);
    for (int64_t known = first; found < known && !first.compare_exchange_weak(known, found);)
      continue;
  });
  return first;
}

void compact(const Dense& to, const Expr& expr, const Subset& subset) {
  const auto* const words = subset.words.buffer.as<const uint32_t>();
  const auto* const ranks = subset.ranks.buffer.as<const int64_t>();
  for_each_batch(subset.size, expr, [&](Interpreter& interpreter, int64_t first, int64_t count) {
    if (ranks[first / 32] == ranks[ceil_div(first + count, 32)]) return;
    dispatch(to.dtype, [&]<class T>() {
      pick(static_cast<const T*>(interpreter.run_at(first, 0, count)), count, words + first / 32,
           to.buffer.as<T>() + ranks[first / 32]);
    });
  });
}

}  // namespace sparsum::cpu
