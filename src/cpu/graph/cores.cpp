// Core numbers by peeling. A vertex is removed by lowering the degrees of its neighbours, but never
// below the current k. The thread that lowers a degree to k removes that vertex too.
#include <numeric>

#include "core/interrupt.hpp"
#include "cpu/graph/graph.hpp"
#include "cpu/graph/traversal.hpp"

namespace sparsum::cpu {
namespace {

class Peeler {
 public:
  explicit Peeler(const Peeling& job)
      : out_(job.edges),
        mean_degree_(job.edges.nnz / job.edges.rows + 1),
        is_alone_(thread_count() == 1 || job.edges.rows < few_vertices),
        degrees_(job.degrees.buffer.as<int32_t>()),
        remaining_(ceil_div(job.edges.rows, piece_size)),
        queue_(job.edges) {
    parallel_ranges(job.edges.rows, piece_size, [&](int64_t begin, int64_t end) {
      std::vector<int32_t>& vertices = remaining_[begin / piece_size];
      vertices.resize(end - begin);
      std::iota(vertices.begin(), vertices.end(), static_cast<int32_t>(begin));
    });
  }

  void run() {
    while (raise_k()) {
      for (int64_t begin = 0; begin < queue_.size();) {
        Interrupts::poll();
        const std::span front = queue_.from(std::exchange(begin, queue_.size()));
        const int64_t grain = ceil_div(edges_in_a_task, std::max<int64_t>(k_, mean_degree_));
        if (is_alone_ || std::ssize(front) <= grain) {
          remove<true>(front);
          continue;
        }
        parallel_ranges(std::ssize(front), grain, [&](int64_t first, int64_t end) {
          remove<false>(front.subspan(first, end - first));
        });
      }
    }
  }

 private:
  /// With fewer vertices, threads would spend their time taking the degrees from each other.
  static constexpr int64_t few_vertices = 1 << 16;
  static constexpr int64_t piece_size = 1 << 13;
  static constexpr int64_t edges_in_a_task = 1 << 12;

  /// Raises k to the least degree that remains, and queues the vertices with that degree. Returns
  /// false if no vertex remains.
  bool raise_k() {
    int32_t least = INT32_MAX;
    std::vector<int32_t> least_of(remaining_.size());
    parallel_for(std::ssize(remaining_), [&](int64_t piece) {
      std::vector<int32_t>& vertices = remaining_[piece];
      int32_t lowest = INT32_MAX;
      size_t kept = 0;
      for (const int32_t vertex : vertices) {
        const bool stays = degrees_[vertex] > k_;
        lowest = std::min(lowest, stays ? degrees_[vertex] : INT32_MAX);
        vertices[kept] = vertex;
        kept += size_t{stays};
      }
      vertices.resize(kept);
      least_of[piece] = lowest;
      lower<false>(least, lowest);
    });
    if (least == INT32_MAX) return false;
    k_ = least;
    queue_.resize(0);
    parallel_for(std::ssize(remaining_), [&](int64_t piece) {
      if (least_of[piece] != k_) return;
      std::vector<int32_t> found;
      std::ranges::copy_if(remaining_[piece], std::back_inserter(found),
                           [&](int32_t vertex) { return degrees_[vertex] == k_; });
      queue_.append(found);
    });
    return true;
  }

  /// Removes the vertices, and goes on with those that this frees. After a task's worth of edges,
  /// the rest are queued for all threads.
  template <bool Alone>
  void remove(std::span<const int32_t> first) {
    const Adjacency out = out_;
    int32_t* const degrees = degrees_;
    const int32_t k = k_;
    std::vector vertices(first.begin(), first.end());
    size_t n = 0;
    for (int64_t edges = 0;
         n < vertices.size() && (n < first.size() || edges < 4 * edges_in_a_task); ++n) {
      out.fetch_after(vertices, n);
      const std::span row = out[vertices[n]];
      edges += std::ssize(row);
      if (n + 2 < vertices.size()) {
        const std::span later = out[vertices[n + 2]];
        for (const int32_t to : later.first(std::min<size_t>(later.size(), 64)))
          __builtin_prefetch(degrees + to);
      }
      for (const int32_t to : row) {
        int32_t degree = peek(degrees[to]);
        if (Alone) degrees[to] = degree - int32_t{degree > k};
        while (!Alone && degree > k && !swap_if(degrees[to], degree, degree - 1)) {
        }
        if (degree == k + 1) vertices.push_back(to);
      }
    }
    queue_.append(std::span(vertices).subspan(n));
  }

  const Adjacency out_;
  const int64_t mean_degree_;
  const bool is_alone_;
  int32_t* const degrees_;
  int32_t k_ = -1;
  std::vector<std::vector<int32_t>> remaining_;
  VertexQueue queue_;
};

}  // namespace

void peel(const Peeling& job) { Peeler(job).run(); }

}  // namespace sparsum::cpu
