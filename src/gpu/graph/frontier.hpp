// The host's side of frontier.cl.
#pragma once

#include "backend/graph.hpp"
#include "gpu/elementwise/reduce.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {

/// A chain of steps, each of which may read the queue that the one before it filled.
class Frontier {
 public:
  /// The most steps between two calls of `wait`.
  static constexpr int longest_run = 128;

  /// The most copies of a graph that a frontier can hold with moderate memory.
  static int64_t most_copies(const Csr& edges) {
    return std::max<int64_t>((1 << 26) / (edges.rows + edges.nnz / 8), 1);
  }

  Frontier(const Csr& edges, Program program, int64_t copies = 1);

  int64_t vertices() const { return vertices_; }
  /// A step with no more edges than this leaves most of the device idle.
  int64_t thin_edges() const { return 512 * module_.runtime().traits().compute_units; }

  Module& module() const { return module_; }

  /// Enough threads to fill the device, for a kernel that loops FOR_EACH_EDGE.
  Grid each_edge() const { return groups(groups_); }

  /// What the kernels call FRONTIER_PARAMETERS.
  static constexpr std::string_view parameters =
      "GLOBAL const Offset* offsets, GLOBAL const i32* targets, i32 rows, i64 vertices, "
      "i32 piece_length, GLOBAL const i32* queue, GLOBAL i32* next_queue, GLOBAL Tally* tallies";

  /// Queues a kernel whose parameter list starts with `parameters`.
  template <class... Args>
  void step(const char* kernel, Grid grid, const Args&... args) {
    module_.launch(kernel, grid, edges_.offsets, edges_.columns, static_cast<int32_t>(edges_.rows),
                   vertices_, piece_length_, queues_[steps_ % 2], queues_[1 - steps_ % 2],
                   tally_at(steps_), args...);
    ++steps_;
  }

  /// Queues a kernel that takes `parameters` and FLOOD_PARAMETERS, until it leaves no vertex to
  /// visit. The first wait comes after `expected_steps`.
  template <class... Args>
  void flood(const char* kernel, int64_t expected_steps, const Args&... args) {
    int64_t run = expected_steps;
    do {
      run = std::min<int64_t>(run + run / 4 + 2, longest_run - 1);
      for (int64_t n = 0; n < run; ++n)
        step(kernel, each_edge(), stamps(), steps_ + 1, 8 * thin_edges(), args...);
    } while (wait());
  }

  /// Waits for the steps, and returns whether the last one left anything in its queue. If not, the
  /// step count goes back to the last step that did.
  bool wait();

  int32_t steps() const { return steps_; }
  /// The approximate number of edges that leave the newest queue, and all queues so far, as of the
  /// last `wait`.
  int64_t edges() const { return newest_.edges(); }
  int64_t all_edges() const { return all_edges_; }

 private:
  struct Tally {
    int64_t edges() const { return 4 * (int64_t{short_rows} + long_edges); }

    uint32_t short_rows = 0;
    uint32_t pieces = 0;
    uint32_t long_edges = 0;
    uint32_t unused = 0;
  };

  Buffer tally_at(int32_t step) const { return tallies_ + (step - first_) * sizeof(Tally); }
  void renew_tallies();
  const Buffer& stamps();

  const Csr& edges_;
  int64_t vertices_;
  Module& module_;
  int32_t piece_length_;
  int64_t groups_;
  std::array<Buffer, 2> queues_;
  Buffer stamps_;
  Buffer tallies_;  ///< One tally per step, from step `first_` on. Future ones are zero.
  int32_t first_ = 0;
  int32_t awaited_ = 0;
  int32_t steps_ = 0;
  Tally newest_;
  int64_t all_edges_ = 0;
};

/// The vertices of the sources, on the device.
Buffer uploaded(Runtime& runtime, const Sources& sources);

/// Returns the least element that is above `bound`, or else `none`, which no element exceeds.
template <class T>
T least_above(const Dense& items, T bound, T none) {
  const auto number = [&](T value) { return Expr::scalar(Element::of(value), items.dtype); };
  const Dense least = Dense::allocate(items.runtime(), {1}, items.dtype);
  reduce(least, binary("min", items.dtype),
         where(each(items) > number(bound), each(items), number(none)), items.size());
  return fetch<T>(least.buffer);
}

/// Calls `run` for parts of a job that have no more searches than a frontier can hold.
template <class Job, class Run>
void for_each_batch_of_searches(const Job& job, const Run& run) {
  const int64_t most = Frontier::most_copies(job.edges);
  for (int64_t first = 0; first < job.sources.searches(); first += most) {
    run(job.of_searches(first, std::min(most, job.sources.searches() - first)));
  }
}

}  // namespace sparsum::gpu
