#include "gpu/graph/frontier.hpp"
#include "gpu/graph/graph.hpp"

namespace sparsum::gpu {

void label_components(const WeakComponents& job) {
  const Csr& edges = job.edges;
  const Buffer& labels = job.labels;
  Frontier frontier(edges, Program{"frontier", "components"}.constant(
                               "SAMPLED_NEIGHBOURS", WeakComponents::sampled_neighbours));
  const Buffer parents = edges.runtime().allocate<int32_t>(edges.rows);
  const Grid each_vertex = threads(edges.rows);
  Module& module = frontier.module();
  frontier.step("plant_trees", each_vertex, parents);
  module.launch("join_samples", each_vertex, edges.offsets, edges.columns, edges.rows, parents);
  module.launch("find_roots", each_vertex, edges.rows, parents, labels);
  frontier.step("join_the_rest", frontier.each_edge(), parents, labels);
  module.launch("find_roots", each_vertex, edges.rows, parents, labels);
}

}  // namespace sparsum::gpu
