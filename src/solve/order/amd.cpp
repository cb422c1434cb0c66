// Approximate minimum degree (Amestoy, Davis and Duff, 1996).
//
// Eliminating a vertex joins all its neighbours into a clique. The quotient graph stores that
// clique as one list, called an element, which has the eliminated vertex's number. A vertex that is
// left is called a variable. It lists its elements, and then the variables that it meets outside
// those. Variables with equal lists merge into one variable, whose weight counts them.
#include <algorithm>
#include <cmath>

#include "core/interrupt.hpp"
#include "solve/order/adjacency.hpp"

namespace sparsum::krylov {
namespace {

constexpr int32_t nobody = -1;

/// The variables, in one doubly linked list for each degree.
class DegreeLists {
 public:
  explicit DegreeLists(int32_t size) : heads_(size + 1, nobody), links_(size) {}

  void insert(int32_t v, int32_t degree) {
    links_[v] = {nobody, std::exchange(heads_[degree], v)};
    if (links_[v].next != nobody) links_[links_[v].next].previous = v;
    lowest_ = std::min(lowest_, degree);
  }

  void erase(int32_t v, int32_t degree) {
    const auto [previous, next] = links_[v];
    (previous != nobody ? links_[previous].next : heads_[degree]) = next;
    if (next != nobody) links_[next].previous = previous;
  }

  int32_t front() {
    while (heads_[lowest_] == nobody) ++lowest_;
    return heads_[lowest_];
  }

 private:
  struct Links {
    int32_t previous;
    int32_t next;
  };

  std::vector<int32_t> heads_;
  std::vector<Links> links_;
  int32_t lowest_ = 0;
};

class QuotientGraph {
 public:
  explicit QuotientGraph(const Adjacency& graph)
      : lists_(graph.neighbours), nodes_(graph.size()), by_degree_(graph.size()) {
    // A vertex that meets a large part of the graph would be scanned at nearly every step.
    const auto crowd = static_cast<int32_t>(std::max(16.0, 10 * std::sqrt(graph.size())));
    for (int32_t v = graph.size(); v-- > 0;) {
      const int32_t degree = graph.degree(v);
      nodes_[v] = {.start = graph.offsets[v], .length = degree, .degree = degree, .last_member = v};
      if (degree > crowd) {
        crowded_.push_back(v);
        continue;
      }
      nodes_[v].weight = 1;
      by_degree_.insert(v, degree);
      ++remaining_;
    }
  }

  Order eliminate_all() {
    for (int64_t step = 0; remaining_ > 0; ++step) {
      if (step % 1024 == 0) Interrupts::poll();
      const int32_t pivot = by_degree_.front();
      form_clique(pivot);
      measure_elements();
      shorten_lists(pivot);
      merge_equal_variables();
      close_element(pivot);
    }
    order_.insert(order_.end(), crowded_.rbegin(), crowded_.rend());
    return std::move(order_);
  }

 private:
  struct Node {
    int64_t start;
    int32_t length;
    int32_t elements = 0;  ///< How many of a variable's list are elements.
    int32_t weight = 0;    ///< Zero unless the node is a variable.
    /// For a variable, a bound on the weight of its neighbours. For an element, the weight of its
    /// variables, or zero once another element has absorbed it.
    int32_t degree;
    int32_t outside = 0;  ///< The weight of an element's variables outside the new clique.
    int64_t mark = 0;
    // The vertices that a variable stands for.
    int32_t next_member = nobody;
    int32_t last_member;
  };

  std::span<int32_t> list_of(int32_t v) {
    return std::span(lists_).subspan(nodes_[v].start, nodes_[v].length);
  }

  void eliminate(int32_t v) {
    remaining_ -= std::exchange(nodes_[v].weight, 0);
    for (; v != nobody; v = nodes_[v].next_member) order_.push_back(v);
  }

  /// Lists and marks the pivot's neighbours. The new element absorbs the pivot's elements.
  void form_clique(int32_t pivot) {
    by_degree_.erase(pivot, nodes_[pivot].degree);
    eliminate(pivot);
    clique_.clear();
    ++mark_;
    const auto gather = [&](std::span<const int32_t> variables) {
      for (const int32_t v : variables) {
        if (nodes_[v].weight == 0 || std::exchange(nodes_[v].mark, mark_) == mark_) continue;
        by_degree_.erase(v, nodes_[v].degree);
        clique_.push_back(v);
      }
    };
    for (const int32_t e : list_of(pivot).first(nodes_[pivot].elements)) {
      if (std::exchange(nodes_[e].degree, 0) > 0) gather(list_of(e));
    }
    gather(list_of(pivot).subspan(nodes_[pivot].elements));
  }

  void measure_elements() {
    for (const int32_t v : clique_) {
      for (const int32_t e : list_of(v).first(nodes_[v].elements)) {
        Node& element = nodes_[e];
        if (std::exchange(element.mark, mark_) != mark_) element.outside = element.degree;
        element.outside -= nodes_[v].weight;
      }
    }
  }

  /// Drops from each list what the clique covers, and adds the new element. Each list has lost the
  /// pivot or one of its elements, so there is room. The degrees now leave out the clique.
  void shorten_lists(int32_t pivot) {
    hashes_.clear();
    for (const int32_t v : clique_) {
      Node& node = nodes_[v];
      const std::span<int32_t> list = list_of(v);
      int64_t degree = 0;
      uint32_t hash = 0;
      int32_t kept = 0;
      const auto keep = [&](int32_t other, int32_t weight) {
        list[kept++] = other;
        degree += weight;
        hash += other;
      };
      for (const int32_t e : list.first(node.elements)) {
        nodes_[e].outside > 0 ? keep(e, nodes_[e].outside) : void(nodes_[e].degree = 0);
      }
      const int32_t elements = kept;
      for (const int32_t u : list.subspan(node.elements)) {
        if (nodes_[u].weight > 0 && nodes_[u].mark != mark_) keep(u, nodes_[u].weight);
      }
      if (degree == 0) {
        eliminate(v);  // It has only the pivot's neighbours, and so adds no fill.
        continue;
      }
      list[kept] = pivot;
      std::swap(list[kept], list[elements]);
      node.length = kept + 1;
      node.elements = elements + 1;
      node.degree = static_cast<int32_t>(std::min<int64_t>(node.degree, degree));
      hashes_.emplace_back(hash, v);
    }
  }

  void merge_equal_variables() {
    std::ranges::sort(hashes_);
    for (auto first = hashes_.begin(); first != hashes_.end(); ++first) {
      Node& node = nodes_[first->second];
      const auto shares_hash = [&](auto it) {
        return it != hashes_.end() && it->first == first->first;
      };
      if (node.weight == 0 || !shares_hash(first + 1)) continue;
      ++mark_;
      for (const int32_t listed : list_of(first->second)) nodes_[listed].mark = mark_;
      const auto is_listed = [&](int32_t u) { return nodes_[u].mark == mark_; };
      for (auto second = first + 1; shares_hash(second); ++second) {
        Node& twin = nodes_[second->second];
        if (twin.weight == 0 || twin.length != node.length ||
            !std::ranges::all_of(list_of(second->second), is_listed)) {
          continue;
        }
        node.weight += std::exchange(twin.weight, 0);
        nodes_[std::exchange(node.last_member, twin.last_member)].next_member = second->second;
      }
    }
  }

  void close_element(int32_t pivot) {
    std::erase_if(clique_, [&](int32_t v) { return nodes_[v].weight == 0; });
    int32_t weight = 0;
    for (const int32_t v : clique_) weight += nodes_[v].weight;
    for (const int32_t v : clique_) {
      Node& node = nodes_[v];
      node.degree = std::min(node.degree, remaining_ - weight) + weight - node.weight;
      by_degree_.insert(v, node.degree);
    }
    Node& element = nodes_[pivot];
    element.start = std::ssize(lists_);
    element.length = static_cast<int32_t>(clique_.size());
    element.degree = weight;
    lists_.insert(lists_.end(), clique_.begin(), clique_.end());
  }

  std::vector<int32_t> lists_;
  std::vector<Node> nodes_;
  DegreeLists by_degree_;
  int32_t remaining_ = 0;  ///< The weight of all variables.
  int64_t mark_ = 0;
  std::vector<int32_t> clique_;
  std::vector<std::pair<uint32_t, int32_t>> hashes_;
  Order crowded_;
  Order order_;
};

}  // namespace

Order minimum_degree(const Adjacency& graph) { return QuotientGraph(graph).eliminate_all(); }

}  // namespace sparsum::krylov
