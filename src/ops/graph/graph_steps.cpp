#include "ops/graph/graph_steps.hpp"

#include "cpu/graph/graph.hpp"
#include "gpu/graph/graph.hpp"
#include "ops/base/backend.hpp"

namespace sparsum {

void run(const Search& job) { ON_BACKEND(job.edges.runtime(), search(job)); }

void run(const ShortestPaths& job) { ON_BACKEND(job.edges.runtime(), settle(job)); }

void run(const StrongComponents& job) { ON_BACKEND(job.outgoing.runtime(), label_components(job)); }

void run(const TriangleCount& job) { ON_BACKEND(job.edges.runtime(), count_triangles(job)); }

void run(const Peeling& job) { ON_BACKEND(job.edges.runtime(), peel(job)); }

void run(const Dependencies& job) { ON_BACKEND(job.outgoing.runtime(), sum_dependencies(job)); }

int64_t run(const Relabelling& job) { return ON_BACKEND(job.edges.runtime(), relabel(job)); }

Compressed run(const Contraction& job) { return cpu::contract(job); }

Dense component_labels(const Csr& edges, bool is_symmetric) {
  Dense labels = Dense::allocate(edges.runtime(), {edges.rows}, DType::int32);
  ON_BACKEND(edges.runtime(), label_components(WeakComponents{edges, is_symmetric, labels.buffer}));
  return labels;
}

}  // namespace sparsum
