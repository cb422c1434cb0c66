// Only the nearest bucket has a queue. The next is found by a pass over all distances, which costs
// a GPU little more than a launch.
#include "gpu/graph/sssp.hpp"

#include "gpu/graph/frontier.hpp"
#include "gpu/graph/graph.hpp"
#include "gpu/primitives/wide_atomics.hpp"

namespace sparsum::gpu {
namespace {

/// Settles the buckets from distance `low` on. At zero, the search starts from the job's sources.
template <class T>
void settle_from(const ShortestPaths& job, T low) {
  using Limits = std::numeric_limits<T>;
  constexpr T unreached = Limits::has_infinity ? Limits::infinity() : Limits::max();
  constexpr double farthest = Limits::has_infinity ? Limits::max() : Limits::max() - 1;
  const Buffer& distances = job.distances.buffer;
  Program program{"wide_atomics", "frontier", "flood", "sssp"};
  with_atomics(program, distances, job.distances.dtype, "ask for float32 distances");
  program.type("Distance", job.distances.dtype)
      .type("Weight", job.weight_type)
      .type("Order", job.weights.order_type);
  program.constant("HAS_WEIGHTS", job.weights.data ? 1 : 0)
      .constant("HAS_ORDER", job.weights.order ? 1 : 0);
  Frontier frontier(job.edges, program, job.distances.size() / job.edges.rows);
  if (const int64_t sources = std::ssize(job.sources.vertices); low == 0) {
    frontier.step("start_paths", threads(sources), distances,
                  uploaded(distances.runtime(), job.sources), sources);
  }

  double width = job.width;
  // A bucket takes about as many steps as the last.
  for (int64_t steps = 2; low != unreached;) {
    const auto high = static_cast<T>(std::min(low + width, farthest));
    const int32_t steps_before = frontier.steps();
    const int64_t edges_before = frontier.all_edges();
    if (low > 0) frontier.step("open_bucket", threads(frontier.vertices()), distances, low, high);
    frontier.flood("relax", steps, job.weights.data, job.weights.order, distances, high);
    low = least_above(job.distances, high, unreached);

    // While the device has idle capacity, the work that a wide bucket wastes costs no time.
    steps = std::max(frontier.steps() - steps_before, 1);
    const int64_t edges = (frontier.all_edges() - edges_before) / steps;
    if (edges < frontier.thin_edges()) width *= 2;
    if (edges > 4 * frontier.thin_edges()) width = std::max(width / 2, job.width);
  }
}

}  // namespace

void settle(const ShortestPaths& job) {
  for_each_batch_of_searches(job, [](const ShortestPaths& batch) {
    batch.distances.dtype == DType::float32 ? settle_from(batch, 0.0F) : settle_from(batch, 0.0);
  });
}

void settle_levels(const Csr& edges, const Dense& levels, int32_t last_level) {
  constexpr double levels_in_a_bucket = 256;
  settle_from<uint32_t>({edges, {}, DType::int32, {}, levels_in_a_bucket, levels}, last_level);
}

}  // namespace sparsum::gpu
