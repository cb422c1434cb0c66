#pragma once

#include <chrono>
#include <functional>

#include "sparsum/export.hpp"

namespace sparsum {

namespace detail {
struct Interrupts;
}

/// How far a long call is.
struct Progress {
  /// What it is doing, in a word for people. Null if it has not said.
  const char* stage = nullptr;
  /// Of that stage, from 0 to 1.
  double fraction = 0;
};

/// While it lives, this thread's long calls run `check` some twenty times a second, and end with
/// whatever it throws. Their inputs are then as they were, and `out` is unspecified. Work that a
/// GPU has been given runs on, but is no longer waited for. Scopes nest, and the innermost counts.
class SPARSUM_API InterruptScope {
 public:
  explicit InterruptScope(std::function<void()> check);
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

  /// For the check to show: what the thread's calls last said.
  Progress progress() const { return progress_; }

 private:
  friend detail::Interrupts;

  std::function<void()> check_;
  std::chrono::steady_clock::time_point due_{};
  Progress progress_;
  InterruptScope* outer_;
};

}  // namespace sparsum
