// Connected components by lock-free union-find. A parent is always less than its child, so a root
// is the smallest vertex of its tree.
#include "cpu/graph/graph.hpp"
#include "cpu/graph/traversal.hpp"

namespace sparsum::cpu {
namespace {

/// Finds the root, and halves the path on the way. Even when threads race, a vertex's parent is
/// always one of its ancestors.
int32_t root_of(int32_t* parents, int32_t vertex) {
  for (int32_t parent = 0; (parent = peek(parents[vertex])) != vertex;) {
    const int32_t grandparent = peek(parents[parent]);
    if (grandparent == parent) return parent;
    poke(parents[vertex], grandparent);
    vertex = grandparent;
  }
  return vertex;
}

void join(int32_t* parents, int32_t a, int32_t b) {
  while ((a = root_of(parents, a)) != (b = root_of(parents, b))) {
    if (a < b) std::swap(a, b);
    if (int32_t expected = a; swap_if(parents[a], expected, b)) return;
  }
}

/// The commonest label in a sample of the vertices that have edges.
int32_t commonest_label(const Csr& edges, const int32_t* labels) {
  if (edges.nnz == 0) return 0;
  std::array<int32_t, 63> sample;
  for (int64_t n = 0; n < std::ssize(sample); ++n) {
    sample[n] = labels[edges.columns.as<const int32_t>()[edges.nnz * n / std::ssize(sample)]];
  }
  return std::ranges::max(sample, {},
                          [&](int32_t label) { return std::ranges::count(sample, label); });
}

/// Whether all the vertices have their bits set.
[[gnu::always_inline]] inline bool are_all_in(const uint64_t* bits,
                                              std::span<const int32_t> vertices) {
  uint64_t all = 1;
  for (const uint32_t vertex : vertices) all &= bits[vertex / 64] >> vertex % 64;
  return all != 0;
}

class Joiner {
 public:
  explicit Joiner(const WeakComponents& job)
      : job_(job), out_(job.edges), parents_(job.labels.as<int32_t>()) {}

  void run() {
    for_each_range([this](int32_t begin, int32_t end) { plant_trees(begin, end); });
    for_each_range([this](int32_t begin, int32_t end) { join_samples(begin, end); });
    for_each_range([this](int32_t begin, int32_t end) { point_at_roots(begin, end); });

    const int32_t giant = commonest_label(job_.edges, parents_);
    in_giant_.resize(ceil_div(job_.edges.rows, 64));
    for_each_range([&](int32_t begin, int32_t end) {
      for (int64_t first = begin; first < end; first += 64) {
        in_giant_[first / 64] = bits_where_equal(parents_ + first, end - first, giant);
      }
    });
    for_each_range([this](int32_t begin, int32_t end) { join_the_rest(begin, end); });
    if (has_joined_)
      for_each_range([this](int32_t begin, int32_t end) { point_at_roots(begin, end); });
  }

 private:
  void for_each_range(FunctionRef<void(int32_t, int32_t)> visit) const {
    const int64_t degree = job_.edges.nnz / job_.edges.rows;
    const int64_t grain = round_up(std::max<int64_t>(default_grain / (4 + degree / 4), 1), 64);
    parallel_ranges(job_.edges.rows, grain, [&](int64_t begin, int64_t end) {
      visit(static_cast<int32_t>(begin), static_cast<int32_t>(end));
    });
  }

  /// Each vertex starts as a child of its smallest neighbour, if that neighbour is smaller. This
  /// needs no atomic, and leaves few trees.
  void plant_trees(int32_t begin, int32_t end) const {
    const Adjacency out = out_;
    for (int32_t vertex = begin; vertex < end; ++vertex) {
      if (vertex < end - 24) __builtin_prefetch(out.targets() + out.first_edge(vertex + 24));
      const int32_t parent =
          out.degree(vertex) > 0 ? std::min(vertex, out[vertex].front()) : vertex;
      parents_[vertex] = parent >= begin && parent < vertex ? parents_[parent] : parent;
    }
  }

  void join_samples(int32_t begin, int32_t end) const {
    const Adjacency out = out_;
    for (int32_t vertex = begin; vertex < end; ++vertex) {
      if (vertex < end - 24) __builtin_prefetch(out.targets() + out.first_edge(vertex + 24));
      if (vertex < end - 12 && out.degree(vertex + 12) > 1) {
        __builtin_prefetch(parents_ + out[vertex + 12][1]);
      }
      const std::span row = out[vertex];
      for (const int32_t to :
           row.first(std::min<size_t>(row.size(), WeakComponents::sampled_neighbours))) {
        join(parents_, vertex, to);
      }
    }
  }

  /// Each vertex writes only its own parent, so no other thread can undo the result.
  void point_at_roots(int32_t begin, int32_t end) const {
    int32_t* const parents = parents_;
    for (int32_t vertex = begin; vertex < end; ++vertex) {
      int32_t root = peek(parents[vertex]);
      for (int32_t above = 0; (above = peek(parents[root])) != root;) root = above;
      poke(parents[vertex], root);
    }
  }

  FOR_EACH_PROCESSOR void join_the_rest(int32_t begin, int32_t end) {
    const Adjacency out = out_;
    const uint64_t* const in_giant = in_giant_.data();
    bool has_joined = false;
    for (int64_t first = begin; first < end; first += 64) {
      const uint64_t word = in_giant[first / 64];
      const uint64_t all = ~uint64_t{0} >> std::max<int64_t>(first + 64 - end, 0);
      for_each_bit(job_.is_symmetric ? all & ~word : all, [&](int bit) {
        const auto vertex = static_cast<int32_t>(first + bit);
        const std::span row = out[vertex];
        if (row.size() <= WeakComponents::sampled_neighbours) return;
        if ((word >> bit & 1) != 0 && are_all_in(in_giant, row)) return;
        has_joined = true;
        for (const int32_t to : row) join(parents_, vertex, to);
      });
    }
    if (has_joined) poke(has_joined_, true);
  }

  const WeakComponents& job_;
  const Adjacency out_;
  int32_t* const parents_;
  std::vector<uint64_t> in_giant_;  ///< The vertices of the largest tree after the samples.
  bool has_joined_ = false;
};

}  // namespace

void label_components(const WeakComponents& job) { Joiner(job).run(); }

}  // namespace sparsum::cpu
