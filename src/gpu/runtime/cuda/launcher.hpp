#pragma once

#include "gpu/runtime/cuda/api.hpp"
#include "gpu/runtime/driver.hpp"

namespace sparsum::gpu::cuda {

/// Launches kernels one by one, or joins them into a graph. The device's context must be current.
///
/// From sm_90 on, a kernel may be started while the one before it still runs, which hides most of
/// the gap between them. NVIDIA calls this a programmatic dependent launch. The kernel then waits
/// at its first instruction until the earlier one has ended.
class Launcher {
 public:
  Launcher(int architecture, int64_t compute_units);

  bool starts_early() const { return most_early_groups_ > 0; }
  /// Returns the text with that wait at the start of each kernel, if kernels start early.
  std::string adapted(const std::string& source) const;

  void launch(Handle stream, const Command& command) const;
  /// Returns an executable graph, which the caller destroys.
  Handle instantiate(std::span<const Command> commands) const;

 private:
  int64_t most_early_groups_;
};

}  // namespace sparsum::gpu::cuda
