#include "core/interrupt.hpp"

#include <utility>

namespace sparsum {
namespace {
thread_local InterruptScope* innermost = nullptr;
}  // namespace

InterruptScope::InterruptScope(std::function<void()> check)
    : check_(std::move(check)), outer_(std::exchange(innermost, this)) {}

InterruptScope::~InterruptScope() { innermost = outer_; }

bool Interrupts::are_possible() { return innermost != nullptr && innermost->check_; }

void Interrupts::poll(Progress progress) {
  if (innermost != nullptr && progress.stage != nullptr) innermost->progress_ = progress;
  poll();
}

void Interrupts::poll() {
  if (!are_possible()) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < innermost->due_) return;
  const bool is_first = std::exchange(innermost->due_, now + interval) == decltype(now){};
  if (!is_first) innermost->check_();
}

}  // namespace sparsum
