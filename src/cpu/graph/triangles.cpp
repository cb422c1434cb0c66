// Triangle counting. For each vertex u, the successors of u are marked in a bitmap. The successors
// of each marked vertex are then looked up in the bitmap, and each hit is a triangle.
#include <mutex>
#include <vector>

#include "cpu/graph/graph.hpp"
#include "cpu/graph/traversal.hpp"
#include "cpu/primitives/marks.hpp"

namespace sparsum::cpu {
namespace {

constexpr int64_t grain = 256;

class Counter {
 public:
  explicit Counter(const TriangleCount& job)
      : job_(job),
        offsets_(job.edges.host_offsets()),
        targets_(job.edges.columns.as<const int32_t>()),
        counts_(job.counts.as<int64_t>()),
        marks_(job.edges.runtime(), job.edges.rows) {}

  /// Allocates what `count` needs. `count` itself must not allocate, because GCC assumes that a
  /// function with clones never throws.
  void make_room(int64_t begin, int64_t end) {
    if (!job_.at_every_corner) return;
    size_t longest = 0;
    for (int64_t u = begin; u < end; ++u) longest = std::max(longest, successors(u).size());
    tallies_.reserve(longest);
    if (hits_.size() <= longest) hits_.resize(longest + 1);
  }

  FOR_EACH_PROCESSOR void count(int64_t begin, int64_t end) {
    const int32_t* const last = targets_ + offsets_[end];
    for (int64_t u = begin; u < end; ++u) {
      const std::span mine = successors(u);
      if (mine.size() < 2) continue;
      marks_.mark(mine);
      if (job_.at_every_corner) tallies_.assign(mine.size(), 0);
      int64_t total = 0;
      for (size_t n = 0; n < mine.size(); ++n) {
        if (last - &mine[n] > 8) fetch_rows(&mine[n]);
        total += job_.at_every_corner ? tally(n, successors(mine[n])) : marked(successors(mine[n]));
      }
      marks_.clear(mine);
      if (total == 0) continue;
      add_to(counts_[u], total);
      for (size_t n = 0; n < tallies_.size(); ++n) {
        if (tallies_[n] > 0) add_to(counts_[mine[n]], tallies_[n]);
      }
    }
  }

 private:
  std::span<const int32_t> successors(int64_t vertex) const {
    return {targets_ + offsets_[vertex], targets_ + offsets_[vertex + 1]};
  }

  /// Prefetches the rows that later edges lead to: first their offsets, and then their columns.
  [[gnu::always_inline]] void fetch_rows(const int32_t* edge) const {
    __builtin_prefetch(offsets_.address(edge[8]));
    for (const int skip : {0, 16}) __builtin_prefetch(targets_ + offsets_[edge[4]] + skip);
  }

  [[gnu::always_inline]] uint64_t is_marked(uint32_t vertex) const {
    return marks_.words()[vertex / 64] >> vertex % 64 & 1;
  }

  [[gnu::always_inline]] int64_t marked(std::span<const int32_t> vertices) const {
    int64_t count = 0;
#pragma GCC unroll 4
    for (const int32_t vertex : vertices) count += is_marked(vertex);
    return count;
  }

  /// Like `marked`, for the successors of u's successor `n`. Also credits each triangle to its two
  /// corners other than u.
  [[gnu::always_inline]] int64_t tally(size_t n, std::span<const int32_t> vertices) {
    int32_t* hit = hits_.data();
    for (const int32_t vertex : vertices) {
      *hit = vertex;
      hit += is_marked(vertex);
    }
    for (const int32_t vertex : std::span(hits_.data(), hit)) ++tallies_[marks_.place(vertex)];
    tallies_[n] += hit - hits_.data();
    return hit - hits_.data();
  }

  const TriangleCount& job_;
  const IndexView offsets_;
  const int32_t* const targets_;
  int64_t* const counts_;
  Marks marks_;
  std::vector<int64_t> tallies_;  ///< For each successor of u.
  std::vector<int32_t> hits_;     ///< Successors of u, plus a spare slot for any vertex.
};

/// Counts the triangles at `u` in a symmetric graph, by merging short rows. With `only_below`, it
/// counts those whose other corners are smaller.
[[gnu::always_inline]] inline int64_t triangles_at(const Adjacency out, int32_t u,
                                                   bool only_below) {
  const std::span mine = out[u];
  int64_t count = 0;
  // The middle corner v follows the smallest corner w in the row.
  for (size_t n = 1; n < mine.size() && (!only_below || mine[n] < u); ++n) {
    const int32_t v = mine[n];
    if (v == u) continue;
    const int32_t* candidate = mine.data();
    for (const int32_t w : out[v]) {
      if (w > mine[n - 1]) break;
      while (*candidate < w) ++candidate;
      count += int64_t{*candidate == w && w != u};
    }
  }
  return count;
}

}  // namespace

void count_triangles(const TriangleCount& job) {
  if (job.is_symmetric) {
    return parallel_ranges(job.edges.rows, 16 * grain, [&](int64_t begin, int64_t end) {
      const Adjacency out(job.edges);
      auto* const counts = job.counts.as<int64_t>();
      for (auto u = static_cast<int32_t>(begin); u < end; ++u) {
        if (const int64_t count = triangles_at(out, u, !job.at_every_corner)) counts[u] = count;
      }
    });
  }
  // Clearing a bitmap costs more than a task, so a task reuses the counter of an earlier task.
  std::mutex mutex;
  std::vector<std::unique_ptr<Counter>> idle;
  parallel_ranges(job.edges.rows, grain, [&](int64_t begin, int64_t end) {
    std::unique_lock lock(mutex);
    if (idle.empty()) idle.push_back(std::make_unique<Counter>(job));
    std::unique_ptr<Counter> counter = std::move(idle.back());
    idle.pop_back();
    lock.unlock();
    counter->make_room(begin, end);
    counter->count(begin, end);
    lock.lock();
    idle.push_back(std::move(counter));
  });
}

}  // namespace sparsum::cpu
