#pragma once

#include "sparsum/interrupt.hpp"

namespace sparsum {

/// The library's side of this thread's `InterruptScope`.
struct detail::Interrupts {
  /// The least time between two checks. Only tests change it.
  static constinit inline std::chrono::milliseconds interval{50};

  static bool are_possible();
  /// Runs the check if it is due. The first call only starts the timer.
  static void poll();
  /// Records the progress for the check, and then polls.
  static void poll(Progress progress);
};

using detail::Interrupts;

}  // namespace sparsum
