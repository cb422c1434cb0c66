// Strongly connected components by one depth-first search (Tarjan, 1972), with an explicit stack.
#include "core/interrupt.hpp"
#include "cpu/graph/graph.hpp"
#include "cpu/graph/traversal.hpp"

namespace sparsum::cpu {
namespace {

/// A label below -1 marks a vertex that waits for its component. It encodes the vertex's place
/// among those that wait, and earlier places have lower labels.
class Descent {
 public:
  explicit Descent(const StrongComponents& job)
      : out_(job.outgoing), labels_(job.labels.as<int32_t>()) {}

  void search_from(int32_t root) {
    for (enter(root); !path_.empty();) {
      Frame& top = path_.back();
      const int32_t* const end = out_.targets() + out_.first_edge(top.vertex + 1);
      const int32_t* next = top.next;
      for (; next != end && labels_[*next] != open; ++next)
        top.lowest = std::min(top.lowest, labels_[*next]);
      top.next = next;
      next != end ? enter(*next) : leave();
    }
  }

  static constexpr int32_t open = -1;

 private:
  struct Frame {
    const int32_t* next;  ///< The next edge to follow.
    int32_t vertex;
    int32_t lowest;  ///< The lowest label that an edge from the vertex's subtree leads to.
  };

  void enter(int32_t vertex) {
    if (++entered_ % default_grain == 0) Interrupts::poll();
    labels_[vertex] = INT32_MIN + static_cast<int32_t>(waiting_.size());
    waiting_.push_back(vertex);
    path_.push_back({out_[vertex].data(), vertex, labels_[vertex]});
  }

  void leave() {
    const Frame left = path_.back();
    path_.pop_back();
    if (left.lowest < labels_[left.vertex]) {
      path_.back().lowest = std::min(path_.back().lowest, left.lowest);
      return;
    }
    for (; labels_[left.vertex] < 0; waiting_.pop_back()) labels_[waiting_.back()] = left.vertex;
  }

  const Adjacency out_;
  int32_t* const labels_;
  std::vector<Frame> path_;
  std::vector<int32_t> waiting_;
  int64_t entered_ = 0;
};

}  // namespace

void label_components(const StrongComponents& job) {
  auto* const labels = job.labels.as<int32_t>();
  const Adjacency out(job.outgoing);
  const Adjacency in(job.incoming);
  parallel_ranges(job.outgoing.rows, default_grain, [&](int64_t begin, int64_t end) {
    for (auto vertex = static_cast<int32_t>(begin); vertex < end; ++vertex) {
      if (out.degree(vertex) == 0 || in.degree(vertex) == 0) labels[vertex] = vertex;
    }
  });
  Descent descent(job);
  for (int32_t vertex = 0; vertex < job.outgoing.rows; ++vertex) {
    if (labels[vertex] == Descent::open) descent.search_from(vertex);
  }
}

}  // namespace sparsum::cpu
