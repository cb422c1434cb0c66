#include "solve/order/adjacency.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/handles.hpp"
#include "ops/structure/transpose.hpp"

namespace sparsum::krylov {

Adjacency::Adjacency(const Csr& a) {
  const Csr rows = a.runtime().is_cpu() ? a : unwrap(wrap(a, {}).to(Device())).pattern->csr();
  const Csr mirrored = transpose(rows).csr;
  const auto row_of = [](const Csr& csr, int32_t row) {
    const auto* const columns = csr.columns.as<const int32_t>();
    const IndexView starts = csr.host_offsets();
    return std::span(columns + starts[row], columns + starts[row + 1]);
  };
  offsets.reserve(a.rows + 1);
  neighbours.reserve(a.nnz);
  for (int32_t v = 0; v < a.rows; ++v) {
    std::ranges::set_union(row_of(rows, v), row_of(mirrored, v), std::back_inserter(neighbours));
    neighbours.erase(std::remove(neighbours.begin() + offsets.back(), neighbours.end(), v),
                     neighbours.end());
    offsets.push_back(std::ssize(neighbours));
  }
}

Order inverted(const Order& order) {
  Order places(order.size());
  for (int32_t place = 0; place < std::ssize(order); ++place) places[order[place]] = place;
  return places;
}

/// Each vertex in turn takes the lowest colour that no earlier neighbour has.
Order by_colors(const Adjacency& graph) {
  std::vector<int32_t> colors(graph.size());
  std::vector<int32_t> forbidden_for(graph.size(), -1);
  for (int32_t v = 0; v < graph.size(); ++v) {
    for (const int32_t u : graph[v]) {
      if (u < v) forbidden_for[colors[u]] = v;
    }
    while (forbidden_for[colors[v]] == v) ++colors[v];
  }
  Order order(graph.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int32_t v) { return colors[v]; });
  return order;
}

Order order_of(const Adjacency& graph, Ordering method) {
  switch (method) {
    case Ordering::rcm:
      return reverse_cuthill_mckee(graph);
    case Ordering::amd:
      return Elimination(graph).order;
    case Ordering::color:
      return by_colors(graph);
  }
  fail(ErrorKind::value, "{} is {}, which is none of its constants",
       mention::option("method", "method"), static_cast<int>(method));
}

}  // namespace sparsum::krylov
