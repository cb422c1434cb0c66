#pragma once

#include "sparsum/interrupt.hpp"

namespace sparsum {

/// The library's side of this thread's `InterruptScope`.
struct detail::Interrupts {
  static bool are_possible();
  /// Runs the check if it is due. The first is, a while after the first call.
  static void poll();
  /// The same, with news for the check.
  static void poll(Progress progress);
};

using detail::Interrupts;

}  // namespace sparsum
