// The host launches runs of push steps without waiting for their results, so a small level costs
// only one launch. A run stops by itself at a frontier for which a pull step is better. If the
// levels stay thin, the search goes on as shortest paths, which take many levels in one launch.
#include "core/math.hpp"
#include "gpu/graph/frontier.hpp"
#include "gpu/graph/graph.hpp"
#include "gpu/graph/sssp.hpp"

namespace sparsum::gpu {
namespace {

/// After a run of this many thin levels, the graph is taken to have a large diameter.
constexpr int thin_run = 32;

void finish_thin_search(const Search& job, Frontier& frontier) {
  const int32_t level = frontier.steps() - 1;
  settle_levels(job.edges, Dense::vector(job.levels, frontier.vertices(), DType::uint32), level);
  if (!job.parents) return;
  frontier.step("queue_levels", threads(frontier.vertices()), job.levels, level);
  frontier.step("find_parents", frontier.each_edge(), job.levels, job.parents);
}

void search_batch(const Search& job) {
  Frontier frontier(job.edges,
                    Program{"frontier", "bfs"}.constant("HAS_PARENTS", job.parents ? 1 : 0),
                    job.sources.searches());
  const auto step = [&](const char* kernel, Grid grid, const auto&... more) {
    frontier.step(kernel, grid, job.levels, job.parents, frontier.steps(), more...);
  };
  const int64_t sources = std::ssize(job.sources.vertices);
  step("start_search", threads(sources), uploaded(job.edges.runtime(), job.sources), sources);
  bool may_pull = true;
  for (int run = 4;; run = std::min(2 * run, Frontier::longest_run)) {
    const int64_t explored = frontier.all_edges();
    const int64_t most = may_pull ? job.most_to_push(explored - frontier.edges()) : INT64_MAX;
    if (frontier.edges() <= most) {
      for (int n = 0; n < run; ++n) step("push_level", frontier.each_edge(), most);
      const bool goes_on = frontier.wait();
      if (!goes_on && frontier.edges() <= most) return;
      if (goes_on && run >= thin_run &&
          frontier.all_edges() - explored <= run * frontier.thin_edges()) {
        return finish_thin_search(job, frontier);
      }
    } else if (const Csr* const incoming = job.incoming()) {
      step("pull_level", warps(ceil_div(frontier.vertices(), warp_size)), incoming->offsets,
           incoming->offset_type == DType::int64, incoming->columns);
      if (!frontier.wait()) return;
      run = 2;
    } else {
      may_pull = false;
    }
  }
}

}  // namespace

void search(const Search& job) { for_each_batch_of_searches(job, search_batch); }

}  // namespace sparsum::gpu
