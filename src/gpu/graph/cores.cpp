#include "gpu/graph/frontier.hpp"
#include "gpu/graph/graph.hpp"

namespace sparsum::gpu {

void peel(const Peeling& job) {
  Frontier frontier(job.edges, Program{"frontier", "flood", "cores"});
  // A vertex without neighbours has nothing to lower.
  for (int32_t k = 0; (k = least_above(job.degrees, k, INT32_MAX)) != INT32_MAX;) {
    frontier.step("open_core", threads(job.edges.rows), job.degrees.buffer, k);
    frontier.flood("peel", 2, job.degrees.buffer, k);
  }
}

}  // namespace sparsum::gpu
