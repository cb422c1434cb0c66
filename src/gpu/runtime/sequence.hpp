#pragma once

#include <deque>

#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {

/// Work that is recorded once and then replayed: see `Runtime::recorded`.
///
/// The first run executes the work and notes its launches. Later runs repeat that list. If the runs
/// go on, the list becomes a graph, where the vendor has graphs. The list is still used while
/// launches are traced, recorded by SPARSUM_CAPTURE or captured in the caller's CUDA graph.
class Sequence {
 public:
  Sequence(GpuRuntime& device, std::function<void()> work)
      : device_(device), work_(std::move(work)) {}

  void run();

  /// The sequence that this thread is recording, if any.
  static Sequence* recording();
  void note(Module& module, const char* kernel, Grid grid, std::span<const Argument> arguments);
  /// Notes that the work does more than launch kernels, and so cannot be replayed.
  void give_up() { is_replayable_ = false; }

 private:
  struct Launch {
    Module* module;
    const char* kernel;
    Grid grid;
    std::vector<Argument> arguments;
  };

  void record();
  void make_graph();

  GpuRuntime& device_;
  std::function<void()> work_;
  int64_t runs_ = 0;
  bool is_replayable_ = true;
  std::vector<Launch> launches_;
  std::deque<Buffer> buffers_;  ///< The launches' arguments point to these.
  std::vector<Argument> used_;  ///< One buffer of each allocation.
  LaunchGraph graph_;
};

}  // namespace sparsum::gpu
