#include "bindings.hpp"

namespace sparsum::python {

void bind_graph(nb::module_& module) {
  using Matrix = const SparseMatrix&;
  module.def(
      "bfs",
      [](Matrix a, int64_t source, bool parents) {
        const graph::BfsResult result = graph::bfs(a, source, {parents});
        return std::pair(result.levels, result.parents);
      },
      unlocked);
  module.def(
      "sssp",
      [](Matrix a, int64_t source, MaybeType dtype) { return graph::sssp(a, source, {dtype}); },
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
  module.def("components", graph::components, unlocked);
}

}  // namespace sparsum::python
