#include "bindings.hpp"

namespace sparsum::python {

void bind_graph(nb::module_& module) {
  using Matrix = const SparseMatrix&;
  using Vertices = std::vector<int64_t>;
  module.def(
      "bfs",
      [](Matrix a, int64_t source, bool parents) {
        const graph::BfsResult result = graph::bfs(a, source, {parents});
        return std::pair(result.levels, result.parents);
      },
      unlocked);
  module.def(
      "sssp",
      [](Matrix a, const Vertices& sources, bool parents, MaybeType dtype) {
        const auto result = graph::shortest_paths(a, sources, {parents, dtype});
        return std::pair(result.distances, result.parents);
      },
      unlocked);
  module.def(
      "distances",
      [](Matrix a, const Vertices& sources, MaybeType dtype) {
        return graph::distances(a, sources, {dtype});
      },
      unlocked);
  module.def(
      "pagerank",
      [](Matrix a, double damping, std::optional<double> tolerance,
         std::optional<int64_t> iterations, const MaybeArray& personalization, bool weighted,
         DType dtype) {
        return graph::pagerank(a,
                               {damping, tolerance, iterations, personalization, weighted, dtype});
      },
      unlocked);
  module.def(
      "triangles",
      [](Matrix a, bool per_vertex) {
        const graph::TrianglesResult result = graph::triangles(a, {per_vertex});
        return std::pair(result.total, result.per_vertex);
      },
      unlocked);
  module.def("clustering", graph::clustering, unlocked);
  module.def(
      "components", [](Matrix a, bool strong) { return graph::components(a, {strong}); }, unlocked);
  module.def("core_numbers", graph::core_numbers, unlocked);
  module.def(
      "betweenness",
      [](Matrix a, const std::optional<Vertices>& sources, std::optional<int64_t> samples,
         int64_t seed,
         bool normalized) { return graph::betweenness(a, {sources, samples, seed, normalized}); },
      unlocked);
  module.def("spanning_forest", graph::spanning_forest, unlocked);
  module.def(
      "label_propagation",
      [](Matrix a, int64_t iterations) { return graph::label_propagation(a, {iterations}); },
      unlocked);
  module.def(
      "modularity",
      [](Matrix a, const Array& labels, double resolution, bool weighted) {
        return graph::modularity(a, labels, {resolution, weighted});
      },
      unlocked);
  module.def(
      "communities",
      [](Matrix a, double resolution, bool weighted, int64_t seed) {
        return graph::communities(a, {resolution, weighted, seed});
      },
      unlocked);
}

}  // namespace sparsum::python
