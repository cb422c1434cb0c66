#include "gpu/graph/frontier.hpp"
#include "gpu/graph/graph.hpp"

namespace sparsum::gpu {

void peel(const Peeling& job) {
  Frontier frontier(job.edges, Program{"frontier", "flood", "cores"});
  // A vertex without neighbours has nothing to lower.
  // A core takes about as many steps as the last.
  for (int32_t k = 0, steps = 2; (k = least_above(job.degrees, k, INT32_MAX)) != INT32_MAX;) {
    frontier.step("open_core", threads(job.edges.rows), job.degrees.buffer, k);
    const int32_t before = frontier.steps();
    frontier.flood("peel", steps, job.degrees.buffer, k);
    steps = (steps + frontier.steps() - before + 1) / 2;
  }
}

}  // namespace sparsum::gpu
