// Counts the entries of a Cholesky factor without forming it, in nearly linear time (Gilbert, Ng
// and Peyton, 1994). Row i of the factor is a subtree of the elimination tree, whose leaves are
// among the row's entries in A. A column's count is the number of such subtrees that contain it.
#include <numeric>

#include "solve/order/adjacency.hpp"

namespace sparsum::krylov {
namespace {

/// Each column's parent is the row of its first entry below the diagonal of the factor. The roots
/// get a parent past the last column.
std::vector<int32_t> elimination_tree(const Adjacency& graph, const Order& order) {
  const int32_t top = graph.size();
  const Order places = inverted(order);
  std::vector<int32_t> parents(top, top);
  std::vector<int32_t> shortcuts(top, top);
  for (int32_t row = 0; row < top; ++row) {
    for (const int32_t neighbour : graph[order[row]]) {
      for (int32_t node = places[neighbour]; node < row;) {
        if (shortcuts[node] == top) parents[node] = row;
        node = std::exchange(shortcuts[node], row);
      }
    }
  }
  return parents;
}

/// A tree in which each subtree has consecutive numbers, which end with its root.
struct PostorderedTree {
  /// Renumbers `order` too. The fill stays the same, and columns of equal pattern become adjacent.
  PostorderedTree(const std::vector<int32_t>& old_parents, Order& order)
      : parents(order.size()), firsts(order.size()) {
    const auto top = static_cast<int32_t>(order.size());
    std::vector<int32_t> sizes(top + 1, 1);
    for (int32_t node = 0; node < top; ++node) sizes[old_parents[node]] += sizes[node];
    std::vector<int32_t> numbers(top + 1, top);
    std::vector<int32_t> room_ends = numbers;  // Each node gives its children room from the end.
    const Order old_order = order;
    for (int32_t node = top; node-- > 0;) {
      const int32_t number = room_ends[old_parents[node]] - 1;
      room_ends[old_parents[node]] -= sizes[node];
      numbers[node] = room_ends[node] = number;
      order[number] = old_order[node];
      parents[number] = numbers[old_parents[node]];
      firsts[number] = number + 1 - sizes[node];
    }
  }

  std::vector<int32_t> parents;
  std::vector<int32_t> firsts;  ///< The lowest number in each subtree.
};

}  // namespace

Elimination::Elimination(const Adjacency& graph) : order(minimum_degree(graph)) {
  const auto [parents, firsts] = PostorderedTree(elimination_tree(graph, order), order);
  const Order places = inverted(order);
  const int32_t top = graph.size();

  // A row adds one at each of its leaves. It takes one away where two consecutive leaves meet, and
  // one above its own root. A column's count is then the sum over its subtree.
  std::vector<int64_t> counts(top + 1);
  std::vector<int32_t> last_leaves(top, -1);
  std::vector<int32_t> open_ancestors(top + 1);
  std::iota(open_ancestors.begin(), open_ancestors.end(), 0);
  for (int32_t column = 0; column < top; ++column) {
    if (firsts[column] == column) ++counts[column];
    for (const int32_t neighbour : graph[order[column]]) {
      const int32_t row = places[neighbour];
      if (row < column || last_leaves[row] >= firsts[column]) continue;
      ++counts[column];
      int32_t meeting = std::exchange(last_leaves[row], column);
      if (meeting < 0) continue;
      while (open_ancestors[meeting] != meeting) {
        meeting = open_ancestors[meeting] = open_ancestors[open_ancestors[meeting]];
      }
      --counts[meeting];
    }
    open_ancestors[column] = parents[column];
    counts[parents[column]] += counts[column] - 1;
    entries += counts[column];
    products += static_cast<double>(counts[column] * (counts[column] + 1)) / 2;
  }
}

}  // namespace sparsum::krylov
