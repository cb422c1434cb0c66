// Brandes' dependencies. A dense vector holds the values of the levels that are done, and zeros for
// all other vertices. No edge skips a level, so each pull is a plain sum over a row.
#include <cmath>

#include "core/interrupt.hpp"
#include "cpu/graph/graph.hpp"
#include "cpu/graph/traversal.hpp"

namespace sparsum::cpu {
namespace {

/// A number with a wider range than a double. Where a double has the range, both have the same
/// bits.
struct Huge {
  static constexpr double unit = 0x1p512;
  static_assert(Dependencies::exponent_bits == 512);

  Huge() = default;
  explicit Huge(double value, int64_t exponent = 0) : mantissa(value), exponent(exponent) {}

  friend Huge operator+(Huge a, Huge b) {
    if (a.exponent == b.exponent || b.mantissa == 0) [[likely]]
      return Huge(a.mantissa + b.mantissa, a.exponent);
    if (a.mantissa == 0) return b;
    if (a.exponent < b.exponent) std::swap(a, b);
    return Huge(a.mantissa + (a.exponent - b.exponent == 1 ? b.mantissa / unit : 0), a.exponent);
  }
  friend Huge operator/(double a, Huge b) { return Huge(a / b.mantissa, -b.exponent); }
  friend double operator*(Huge a, Huge b) {
    const double product = a.mantissa * b.mantissa;
    const int64_t exponent = std::clamp<int64_t>(a.exponent + b.exponent, -4, 1);
    return exponent == 0
               ? product
               : std::ldexp(product, Dependencies::exponent_bits * static_cast<int>(exponent));
  }

  double mantissa = 0;
  int64_t exponent = 0;
};

bool is_zero(double count) { return count == 0; }
bool is_zero(Huge count) { return count.mantissa == 0; }

/// Brings a sum of paths into range, and returns false if its type cannot hold it.
bool normalise(const double& count) { return count < Huge::unit; }
bool normalise(Huge& count) {
  if (count.mantissa >= Huge::unit) count = Huge(count.mantissa / Huge::unit, count.exponent + 1);
  return true;
}

/// A sum in fixed point, which is the same in any order.
class ExactSum {
 public:
  void add(double value) {
    const auto whole = static_cast<int64_t>(value);
    add({whole, static_cast<int64_t>((value - static_cast<double>(whole)) * 0x1p62)});
  }
  void add(ExactSum other) {
    fraction_ += other.fraction_;
    whole_ += other.whole_ + (fraction_ >> 62);
    fraction_ &= (int64_t{1} << 62) - 1;
  }
  double value() const {
    return static_cast<double>(whole_) + static_cast<double>(fraction_) * 0x1p-62;
  }

  ExactSum(int64_t whole = 0, int64_t fraction = 0) : whole_(whole), fraction_(fraction) {}

 private:
  int64_t whole_;
  int64_t fraction_;
};

template <class Count>
class Brandes {
 public:
  Brandes(const Dependencies& job, int64_t threads)
      : out_(job.outgoing),
        in_(job.incoming),
        vertices_(job.outgoing.rows),
        edges_(job.outgoing.nnz),
        threads_(threads),
        order_(job.outgoing),
        memory_(job.outgoing.runtime().allocate(vertices_ * int64_t{2 * sizeof(Count) + 1})),
        known_(memory_.as<Count>()),
        counts_(known_ + vertices_),
        is_seen_(reinterpret_cast<uint8_t*>(counts_ + vertices_)) {
    forget(true);
  }

  /// Adds the source's dependencies to `sums`. If the numbers of paths overflow, it adds nothing
  /// and returns false.
  bool add_dependencies(int32_t source, ExactSum* sums) {
    const bool fits = count_paths(source);
    const bool is_dense = order_.size() > vertices_ / 16;
    forget(is_dense);
    if (!fits) return false;
    for (auto level = std::ssize(starts_) - 2; level > 0; --level) {
      const bool is_last = level == std::ssize(starts_) - 2;
      for_each_place(starts_[level], starts_[level + 1], out_, [&](int64_t place, int32_t vertex) {
        const double dependency = is_last ? 0 : counts_[place] * sum_over(out_[vertex]);
        if (dependency > 0) sums[vertex].add(dependency);
        counts_[place] = (1 + dependency) / counts_[place];
      });
      if (level > 1) publish(starts_[level], starts_[level + 1]);
    }
    forget(is_dense);
    return true;
  }

 private:
  static constexpr int64_t edges_in_a_task = 1 << 13;

  /// Lists the vertices by level, with their numbers of shortest paths.
  bool count_paths(int32_t source) {
    order_.resize(0);
    order_.append({&source, 1});
    is_seen_[source] = 1;
    counts_[0] = Count(1);
    starts_ = {0};
    bool fits = true;
    for (int64_t unexplored = edges_; fits && starts_.back() < order_.size();) {
      Interrupts::poll();
      const int64_t begin = starts_.back();
      const int64_t end = starts_.emplace_back(order_.size());
      const int64_t edges = publish(begin, end);
      unexplored -= edges;
      if (edges > std::max(unexplored / 4, vertices_ / 2)) {
        pull_unseen(fits);
        continue;
      }
      push(begin, end, edges);
      for_each_place(end, order_.size(), in_, [&](int64_t place, int32_t vertex) {
        counts_[place] = sum_over(in_[vertex]);
        if (!normalise(counts_[place])) poke(fits, false);
      });
    }
    return fits;
  }

  /// Appends the unseen successors of a level to `order_`.
  void push(int64_t begin, int64_t end, int64_t edges) {
    const Adjacency out = out_;
    uint8_t* const is_seen = is_seen_;
    const std::span front = order_.from(begin);
    if (threads_ == 1 || edges < edges_in_a_task) {
      int32_t* last = order_.data() + end;
      for (const int32_t from : front) {
        for (const int32_t to : out[from]) {
          if (is_seen[to] != 0) continue;
          is_seen[to] = 1;
          *last++ = to;
        }
      }
      return order_.resize(last - order_.data());
    }
    parallel_ranges(end - begin, ceil_div((end - begin) * edges_in_a_task, edges),
                    [&](int64_t first, int64_t last) {
                      std::vector<int32_t> found;
                      for (int64_t n = first; n < last; ++n) {
                        out.fetch_after(front, n);
                        for (const int32_t to : out[front[n]]) {
                          uint8_t seen = peek(is_seen[to]);
                          if (seen == 0 && swap_if(is_seen[to], seen, uint8_t{1}))
                            found.push_back(to);
                        }
                      }
                      order_.append(found);
                    });
  }

  /// Finds the next level and its counts at once, by a sum for each unseen vertex.
  void pull_unseen(bool& fits) {
    for_each_range(vertices_, [&](int64_t begin, int64_t end) {
      std::array<int32_t, 256> found;
      std::array<Count, 256> counts;
      for (int64_t first = begin; first < end; first += std::ssize(found)) {
        size_t count = 0;
        for (int64_t vertex = first; vertex < std::min(first + std::ssize(found), end); ++vertex) {
          if (is_seen_[vertex] != 0) continue;
          found[count] = static_cast<int32_t>(vertex);
          counts[count] = sum_over(in_[vertex]);
          if (!normalise(counts[count])) poke(fits, false);
          is_seen_[vertex] = uint8_t{!is_zero(counts[count])};
          count += is_seen_[vertex];
        }
        std::copy_n(counts.begin(), count, counts_ + order_.append({found.data(), count}));
      }
    });
  }

  [[gnu::always_inline]] Count sum_over(std::span<const int32_t> row) const {
    const Count* const known = known_;
    Count even{};
    Count odd{};
    size_t n = 0;
    for (; n + 1 < row.size(); n += 2) {
      even = even + known[row[n]];
      odd = odd + known[row[n + 1]];
    }
    return (n < row.size() ? even + known[row[n]] : even) + odd;
  }

  /// Copies a level's values to `known_`, and returns the number of edges that leave the level.
  int64_t publish(int64_t begin, int64_t end) {
    int64_t edges = 0;
    for_each_range(end - begin, [&](int64_t first, int64_t last) {
      int64_t sum = 0;
      for (int64_t place = begin + first; place < begin + last; ++place) {
        known_[order_.data()[place]] = counts_[place];
        sum += out_.degree(order_.data()[place]);
      }
      add_to(edges, sum);
    });
    return edges;
  }

  void forget(bool everywhere) {
    if (everywhere) {
      return parallel_ranges(vertices_, threads_ > 1 ? default_grain : vertices_,
                             [&](int64_t begin, int64_t end) {
                               std::fill(known_ + begin, known_ + end, Count{});
                               std::fill(is_seen_ + begin, is_seen_ + end, 0);
                             });
    }
    for (const int32_t vertex : order_.from(0)) {
      known_[vertex] = {};
      is_seen_[vertex] = 0;
    }
  }

  template <class Visit>
  void for_each_range(int64_t count, const Visit& visit) const {
    const int64_t grain = ceil_div(edges_in_a_task * vertices_, edges_ + vertices_);
    threads_ == 1 || count <= grain ? visit(0, count) : parallel_ranges(count, grain, visit);
  }

  /// Calls `visit(place, vertex)` for a part of `order_`, and prefetches the vertices' `rows`.
  template <class Visit>
  void for_each_place(int64_t begin, int64_t end, const Adjacency rows, const Visit& visit) const {
    const std::span<const int32_t> vertices(order_.data(), end);
    for_each_range(end - begin, [&](int64_t first, int64_t last) {
      for (int64_t place = begin + first; place < begin + last; ++place) {
        rows.fetch_after(vertices, place);
        visit(place, vertices[place]);
      }
    });
  }

  const Adjacency out_;
  const Adjacency in_;
  const int64_t vertices_;
  const int64_t edges_;
  const int64_t threads_;
  VertexQueue order_;
  std::vector<int64_t> starts_;  ///< Of the levels in `order_`.
  const Buffer memory_;
  Count* const known_;   ///< By vertex.
  Count* const counts_;  ///< By place. The way back replaces each with (1 + dependency) / count.
  uint8_t* const is_seen_;
};

/// The number of sources to search side by side, on one thread each. Each needs memory for all
/// vertices. The alternative is to share each level, which suits graphs with wide levels.
int64_t sources_at_once(const Dependencies& job) {
  constexpr int64_t most_vertices = 1 << 25;
  const Csr& edges = job.outgoing;
  const int64_t count = std::min(
      {int64_t{thread_count()}, std::ssize(job.sources), ceil_div(most_vertices, edges.rows)});
  return count == thread_count() || edges.nnz < 8 * edges.rows ? count : 1;
}

}  // namespace

void sum_dependencies(const Dependencies& job) {
  const int64_t lanes = sources_at_once(job);
  const int64_t threads = lanes > 1 ? 1 : threads_for(job.outgoing);
  const int64_t vertices = job.outgoing.rows;
  const Buffer memory = job.outgoing.runtime().allocate<ExactSum>(lanes * vertices);
  auto* const sums = memory.as<ExactSum>();
  int64_t next = 0;
  parallel_for(lanes, [&](int64_t lane) {
    std::uninitialized_fill_n(sums + lane * vertices, vertices, ExactSum());
    int64_t source = add_to<int64_t>(next, 1);
    const auto go_on_with = [&](auto brandes) {
      while (source < std::ssize(job.sources) &&
             brandes.add_dependencies(job.sources[source], sums + lane * vertices)) {
        source = add_to<int64_t>(next, 1);
      }
    };
    try {
      go_on_with(Brandes<double>(job, threads));
      if (source < std::ssize(job.sources)) go_on_with(Brandes<Huge>(job, threads));
    } catch (...) {
      poke<int64_t>(next, std::ssize(job.sources));  // An interruption stops the other threads too.
      throw;
    }
  });
  parallel_ranges(vertices, default_grain / 4, [&](int64_t begin, int64_t end) {
    for (int64_t vertex = begin; vertex < end; ++vertex) {
      ExactSum sum;
      for (int64_t lane = 0; lane < lanes; ++lane) sum.add(sums[lane * vertices + vertex]);
      job.sums.as<double>()[vertex] = sum.value();
    }
  });
}

}  // namespace sparsum::cpu
