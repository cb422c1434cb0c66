#pragma once

#include <algorithm>
#include <cstdint>

#include "core/function_ref.hpp"
#include "core/math.hpp"

namespace sparsum {

/// Runs `task(0)` ... `task(count - 1)` on the library's threads. If tasks throw, the exception of
/// the lowest-numbered one is rethrown, and later tasks may not run. The caller can be interrupted
/// only between tasks, so each task should be short.
///
/// Each thread starts on its own contiguous share, so that repeated passes find their data in the
/// same cache and memory node. A thread that finishes its share helps the others.
///
/// The tasks run in the caller's floating-point mode, on whichever thread.
///
/// If a `stage` name is given, the loop reports its progress.
void parallel_for(int64_t count, FunctionRef<void(int64_t)> task, const char* stage = nullptr);

/// Calls `body(begin, end)` on pieces of [0, count) of length `grain`, for any number of threads.
template <class Body>
void parallel_ranges(int64_t count, int64_t grain, const Body& body) {
  parallel_for(ceil_div(count, grain),
               [&](int64_t piece) { body(piece * grain, std::min(count, (piece + 1) * grain)); });
}

/// The number of elements of a simple loop that is worth giving to a thread.
constexpr int64_t default_grain = 1 << 16;

/// The `default_grain`, or less if that would give each thread only a few pieces of `count`
/// elements. It depends on the number of threads, so it suits only loops whose results do not
/// depend on their pieces.
int64_t balanced_grain(int64_t count);

/// The rows in each piece of such a loop over `rows` rows, which read `work` elements in all.
inline int64_t balanced_grain(int64_t rows, int64_t work) {
  const int64_t total = work + rows + 1;
  return std::max<int64_t>(ceil_div(rows, ceil_div(total, balanced_grain(total))), 1);
}

}  // namespace sparsum
