// Reverse Cuthill-McKee. Each component is searched breadth first, and a vertex lists its new
// neighbours by rising degree. The search starts at a pseudo-peripheral vertex (George and Liu,
// 1979): it is repeated from its own far end for as long as that makes it deeper.
#include <algorithm>

#include "core/interrupt.hpp"
#include "solve/order/adjacency.hpp"

namespace sparsum::krylov {

Order reverse_cuthill_mckee(const Adjacency& graph) {
  const auto rank = [&](int32_t v) { return std::pair(graph.degree(v), v); };
  std::vector<int32_t> depths(graph.size(), 0);  // Zero for a vertex that is not listed.
  Order order;
  order.reserve(graph.size());

  // Appends the root's component, and returns the vertex of least degree in its last level.
  const auto search = [&](int32_t root) {
    Interrupts::poll();
    int32_t farthest = root;
    depths[root] = 1;
    order.push_back(root);
    for (size_t next = order.size() - 1; next < order.size(); ++next) {
      const int32_t v = order[next];
      if (depths[v] > depths[farthest] || rank(v) < rank(farthest)) farthest = v;
      const auto first_new = std::ssize(order);
      for (const int32_t u : graph[v]) {
        if (depths[u] != 0) continue;
        depths[u] = depths[v] + 1;
        order.push_back(u);
      }
      std::ranges::sort(order.begin() + first_new, order.end(), {}, rank);
    }
    return farthest;
  };

  for (int32_t start = 0; start < graph.size(); ++start) {
    if (depths[start] != 0) continue;
    const size_t earlier = order.size();
    int32_t end = search(start);
    for (int32_t depth = 0; depths[end] > depth; end = search(end)) {
      depth = depths[end];
      for (const int32_t v : std::span(order).subspan(earlier)) depths[v] = 0;
      order.resize(earlier);
    }
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace sparsum::krylov
