// What the CPU's graph traversals share.
#pragma once

#include <span>
#include <vector>

#include "backend/graph.hpp"
#include "core/parallel.hpp"
#include "cpu/primitives/atomics.hpp"
#include "cpu/primitives/bits.hpp"

namespace sparsum::cpu {

/// The rows of a pattern. A loop should hold a copy, which stays in registers.
class Adjacency {
 public:
  explicit Adjacency(const Csr& edges)
      : offsets_(edges.host_offsets()), targets_(edges.columns.as<const int32_t>()) {}

  int64_t first_edge(int64_t vertex) const { return offsets_[vertex]; }
  int64_t degree(int64_t vertex) const { return offsets_[vertex + 1] - offsets_[vertex]; }
  const int32_t* targets() const { return targets_; }
  std::span<const int32_t> operator[](int64_t vertex) const {
    return {targets_ + offsets_[vertex], targets_ + offsets_[vertex + 1]};
  }

  void fetch_offsets(int64_t vertex) const { __builtin_prefetch(offsets_.address(vertex)); }
  void fetch_row(int64_t vertex) const {
    for (const int skip : {0, 16}) __builtin_prefetch(targets_ + offsets_[vertex] + skip);
  }
  /// Prefetches for a loop that is at place `n` of a list of vertices.
  [[gnu::always_inline]] void fetch_after(std::span<const int32_t> vertices, size_t n) const {
    if (n + 16 < vertices.size()) fetch_offsets(vertices[n + 16]);
    if (n + 8 < vertices.size()) fetch_row(vertices[n + 8]);
  }

 private:
  IndexView offsets_;
  const int32_t* targets_;
};

/// A list that threads append to, with room for each vertex once.
class VertexQueue {
 public:
  explicit VertexQueue(const Csr& edges) : memory_(edges.runtime().allocate<int32_t>(edges.rows)) {}

  int32_t* data() const { return memory_.as<int32_t>(); }
  int64_t size() const { return size_; }
  void resize(int64_t size) { size_ = size; }
  std::span<const int32_t> from(int64_t first) const { return {data() + first, data() + size_}; }

  /// Returns the place of the first of the vertices.
  int64_t append(std::span<const int32_t> vertices) {
    const auto first = add_to<int64_t>(size_, std::ssize(vertices));
    std::ranges::copy(vertices, data() + first);
    return first;
  }

 private:
  Buffer memory_;
  int64_t size_ = 0;
};

/// A level of a road network or a mesh is too little work to share out. So each thread follows its
/// own part of the frontier for several levels, and corrects any vertex that another thread has
/// reached by a longer way. This class chooses the number of levels.
class Stride {
 public:
  /// The traversal is taken to have a large diameter after this many thin levels in a row.
  static constexpr int64_t patience = 16;
  /// Each thread needs this many vertices of the frontier.
  static constexpr int64_t least_share = 64;

  /// One thread's work in one stride.
  struct Tally {
    int64_t visits = 0;
    int64_t arrivals = 0;  ///< The vertices that were reached for the first time.
  };

  int32_t length() const { return length_; }

  /// Lengthens the stride until it is worth the threads' meeting, and shortens it if many vertices
  /// are visited twice.
  void adapt(std::span<const Tally> tallies) {
    Tally all;
    for (const Tally& tally : tallies)
      all = {all.visits + tally.visits, all.arrivals + tally.arrivals};
    if (2 * all.visits > 3 * all.arrivals || all.visits > 4 * wanted_visits * std::ssize(tallies)) {
      length_ = std::max(length_ / 2, 4);
    } else if (all.visits < wanted_visits * std::ssize(tallies)) {
      length_ = std::min(length_ * 2, 128);
    }
  }

 private:
  static constexpr int64_t wanted_visits = 4096;

  int32_t length_ = 8;
};

/// Sets a bit for each of the first `count` items, or the first 64, that equals `value`.
template <class T>
[[gnu::always_inline]] inline uint64_t bits_where_equal(const T* items, int64_t count, T value) {
  std::array<bool, 64> equal;
  count = std::min<int64_t>(count, 64);
  for (int64_t n = 0; n < count; ++n) equal[n] = items[n] == value;
  return packed(equal.data(), count);
}

/// The number of threads that one traversal of this graph can use.
inline int64_t threads_for(const Csr& edges) { return edges.nnz < 1 << 14 ? 1 : thread_count(); }

/// Calls `run(search, threads)` for each search of a job. Where there are enough searches, they run
/// side by side on one thread each.
template <class Job, class Run>
void for_each_search(const Job& job, const Run& run) {
  const int64_t searches = job.sources.searches();
  const int64_t threads = threads_for(job.edges);
  if (2 * searches > threads && searches > 1) {
    return parallel_for(searches, [&](int64_t n) { run(job.of_searches(n, 1), 1); });
  }
  for (int64_t n = 0; n < searches; ++n) run(job.of_searches(n, 1), threads);
}

}  // namespace sparsum::cpu
