// A thread beside the work, which shows its progress on a terminal and takes the signals.
#pragma once

#include <optional>
#include <string>

#include "sparsum/device.hpp"
#include "sparsum/interrupt.hpp"

namespace sparsum::cli {

/// Comes before any other thread starts. From then on, SIGINT, SIGTERM and SIGHUP erase the line
/// of progress and end the process, at once unless an activity has to be undone first.
void start_watching();

/// Clears the terminal's line for other output, until the next activity begins.
void erase_progress();

/// Names what the tool is doing while it lives. There is one at a time.
class Activity {
 public:
  enum class Kind {
    plain,
    /// Shows nothing, since it may share the terminal with typing or with another program's output.
    silent,
    /// Keeps a file that must not be left. A signal interrupts the library's call, and takes effect
    /// when the activity ends.
    drafting,
  };

  explicit Activity(std::string label, Kind kind = Kind::plain);
  /// Work that is timed. A GPU reports no progress, and asking it would add to the time.
  Activity(std::string label, Device device);
  ~Activity();
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;

 private:
  std::optional<InterruptScope> scope_;
};

}  // namespace sparsum::cli
