#pragma once

#include <span>
#include <vector>

#include "backend/triangular.hpp"
#include "core/function_ref.hpp"

namespace sparsum::cpu {

/// Consecutive steps of a sequential sweep, which one thread takes in order.
struct Run {
  int32_t first_step;
  int32_t steps;
  int64_t earlier_entries;  ///< The entries of all runs that are listed before this one.
};

/// A triangle's rows in runs, and the runs in stages. No run needs another run of its own stage.
class Stages {
 public:
  explicit Stages(const Triangle& triangle);

  /// All runs, stage by stage.
  std::span<const Run> runs() const { return std::span(runs_).first(runs_.size() - 1); }
  int64_t entries() const { return runs_.back().earlier_entries; }

  /// Gives each run to `visit`, once the runs that it needs are done. `visit` must not throw.
  void sweep(FunctionRef<void(std::span<const Run>)> visit) const;

 private:
  std::span<const Run> share_of(int64_t stage, int64_t share, int64_t shares) const;

  std::vector<Run> runs_;  ///< With one more at the end, which has no steps.
  std::vector<int32_t> stage_starts_;
  int64_t useful_threads_ = 1;
};

}  // namespace sparsum::cpu
