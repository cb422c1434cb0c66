// Breadth-first search that chooses between push and pull at each level. The frontier is a queue
// for a push step and a bitmap for a pull step. Levels and parents are held as unsigned, so -1
// (unreached) is the highest value and visiting a vertex means taking a minimum.
#include "core/interrupt.hpp"
#include "cpu/graph/graph.hpp"
#include "cpu/graph/traversal.hpp"

namespace sparsum::cpu {
namespace {

class Searcher {
 public:
  Searcher(const Search& job, int64_t threads)
      : job_(job),
        threads_(threads),
        out_(job.edges),
        levels_(job.levels.as<uint32_t>()),
        parents_(job.parents.as<uint32_t>()),
        words_(ceil_div(job.edges.rows, 64)),
        bitmaps_(job.edges.runtime().allocate<uint64_t>(3 * words_)),
        open_(bitmaps_.as<uint64_t>()),
        front_(open_ + words_),
        next_(front_ + words_),
        queue_(job.edges) {}

  void run() {
    int64_t edges = 0;
    for (const int32_t source : job_.sources.vertices) {
      levels_[source] = 0;
      if (parents_ != nullptr) parents_[source] = source;
      edges += out_.degree(source);
    }
    queue_.append(job_.sources.vertices);
    bool in_queue = true;
    for (int64_t explored = 0, thin_levels = 0; edges > 0;) {
      Interrupts::poll();
      const Csr* const incoming = edges > job_.most_to_push(explored) ? job_.incoming() : nullptr;
      if (incoming != nullptr && in_queue) queue_to_bits();
      if (incoming == nullptr && !in_queue) bits_to_queue();
      in_queue = incoming == nullptr;
      explored += edges;
      thin_levels = in_queue && edges < threads_ * shared_edges ? thin_levels + 1 : 0;
      const int64_t shares = std::min(threads_, (queue_.size() - begin_) / Stride::least_share);
      if (thin_levels > Stride::patience && shares > 1) {
        edges = push_apart(shares);
      } else {
        edges = in_queue ? push(edges) : pull(*incoming);
        ++level_;
      }
    }
    if (lacks_parents_) find_parents();
  }

 private:
  static constexpr uint32_t unreached = UINT32_MAX;
  /// Fewer edges than this are pushed by one thread.
  static constexpr int64_t shared_edges = 1 << 13;
  static constexpr int64_t edges_in_a_task = 1 << 11;
  static constexpr int64_t words_in_a_task = 64;

  std::span<const int32_t> take_frontier() {
    return queue_.from(std::exchange(begin_, queue_.size()));
  }

  /// Like the other steps, this returns the number of edges that leave the new frontier.
  int64_t push(int64_t edges) {
    const std::span front = take_frontier();
    int64_t next_edges = 0;
    if (edges < shared_edges || threads_ == 1) {
      int32_t* last = queue_.data() + queue_.size();
      next_edges = push_from<true>(front, [&](int32_t vertex) { *last++ = vertex; });
      queue_.resize(last - queue_.data());
      return next_edges;
    }
    const int64_t grain = ceil_div(std::ssize(front) * edges_in_a_task, edges);
    parallel_ranges(std::ssize(front), grain, [&](int64_t begin, int64_t end) {
      std::vector<int32_t> found;
      found.reserve(edges_in_a_task);
      add_to(next_edges, push_from<false>(front.subspan(begin, end - begin),
                                          [&](int32_t vertex) { found.push_back(vertex); }));
      queue_.append(found);
    });
    return next_edges;
  }

  template <bool Alone, class Enqueue>
  int64_t push_from(std::span<const int32_t> front, const Enqueue& enqueue) const {
    const Adjacency out = out_;
    uint32_t* const levels = levels_;
    uint32_t* const parents = parents_;
    const uint32_t level = level_;
    int64_t edges = 0;
    for (size_t n = 0; n < front.size(); ++n) {
      out.fetch_after(front, n);
      const uint32_t from = front[n];
      // A locked instruction waits for its line, so the lines are requested beforehand.
      for (const int32_t to : Alone ? std::span<const int32_t>() : out[from]) {
        __builtin_prefetch(levels + to);
        if (parents != nullptr) __builtin_prefetch(parents + to);
      }
      for (const int32_t to : out[from]) {
        if (peek(levels[to]) < level) continue;
        if (parents != nullptr) lower<Alone>(parents[to], from);
        if (!lower<Alone>(levels[to], level)) continue;
        enqueue(to);
        edges += out.degree(to);
      }
    }
    return edges;
  }

  /// Pushes a whole stride of levels. The descendants of a vertex stay together in the queue, so
  /// each share of the queue is one region of the graph.
  int64_t push_apart(int64_t shares) {
    const std::span front = take_frontier();
    std::vector<std::vector<int32_t>> fronts(shares);
    std::vector<Stride::Tally> tallies(shares);
    parallel_for(shares, [&](int64_t share) {
      std::vector mine(front.begin() + std::ssize(front) * share / shares,
                       front.begin() + std::ssize(front) * (share + 1) / shares);
      tallies[share] = stride_from(mine);
      fronts[share] = std::move(mine);
    });
    level_ += stride_.length();
    stride_.adapt(tallies);
    lacks_parents_ = parents_ != nullptr;
    int64_t edges = 0;
    for (std::vector<int32_t>& vertices : fronts) {
      std::erase_if(vertices, [&](int32_t vertex) { return levels_[vertex] != level_ - 1; });
      for (const int32_t vertex : vertices) edges += out_.degree(vertex);
      queue_.append(vertices);
    }
    return edges;
  }

  /// Replaces `front` with the vertices that this thread finds at the end of the stride.
  Stride::Tally stride_from(std::vector<int32_t>& front) const {
    const Adjacency out = out_;
    uint32_t* const levels = levels_;
    Stride::Tally tally;
    std::vector<int32_t> next;
    next.reserve(2 * front.size());
    for (uint32_t level = level_, last = level + stride_.length(); level < last; ++level) {
      for (size_t n = 0; n < front.size(); ++n) {
        out.fetch_after(front, n);
        for (const int32_t to : out[front[n]]) {
          const uint32_t known = peek(levels[to]);
          if (known <= level || !lower<false>(levels[to], level)) continue;
          next.push_back(to);
          tally.arrivals += int64_t{known == unreached};
        }
      }
      tally.visits += std::ssize(next);
      front.swap(next);
      next.clear();
    }
    return tally;
  }

  void find_parents() const {
    parallel_ranges(job_.edges.rows, default_grain / 8, [&](int64_t begin, int64_t end) {
      const Adjacency out = out_;
      const uint32_t* const levels = levels_;
      uint32_t* const parents = parents_;
      for (auto from = static_cast<uint32_t>(begin); from < end; ++from) {
        if (levels[from] == unreached) continue;
        for (const int32_t to : out[from]) {
          if (levels[to] > levels[from]) lower<false>(parents[to], from);
        }
      }
    });
  }

  int64_t pull(const Csr& incoming) {
    int64_t edges = 0;
    parallel_ranges(words_, words_in_a_task, [&](int64_t begin, int64_t end) {
      add_to(edges, pull_into(Adjacency(incoming), begin, end));
    });
    std::swap(front_, next_);
    return edges;
  }

  FOR_EACH_PROCESSOR int64_t pull_into(const Adjacency in, int64_t begin, int64_t end) const {
    const uint64_t* const front = front_;
    int64_t edges = 0;
    for (int64_t word = begin; word < end; ++word) {
      for_each_bit(word + 1 < end ? open_[word + 1] : 0, [&](int bit) {
        __builtin_prefetch(in.targets() + in.first_edge(64 * (word + 1) + bit));
      });
      uint64_t found = 0;
      uint64_t hopeless = 0;
      for_each_bit(open_[word], [&](int bit) {
        const int64_t vertex = 64 * word + bit;
        const std::span row = in[vertex];
        hopeless |= uint64_t{row.empty()} << bit;
        for (const uint32_t from : row) {
          if ((front[from / 64] >> from % 64 & 1) == 0) continue;
          found |= uint64_t{1} << bit;
          levels_[vertex] = level_;
          if (parents_ != nullptr) parents_[vertex] = from;
          edges += out_.degree(vertex);
          break;
        }
      });
      next_[word] = found;
      open_[word] &= ~(found | hopeless);
    }
    return edges;
  }

  void queue_to_bits() const {
    parallel_ranges(words_, default_grain / 64, [&](int64_t begin, int64_t end) {
      for (int64_t word = begin; word < end; ++word) {
        const int64_t count = job_.edges.rows - 64 * word;
        front_[word] = bits_where_equal(levels_ + 64 * word, count, level_ - 1);
        open_[word] = bits_where_equal(levels_ + 64 * word, count, unreached);
      }
    });
  }

  void bits_to_queue() {
    begin_ = queue_.size();
    parallel_ranges(words_, default_grain / 16, [&](int64_t begin, int64_t end) {
      std::vector<int32_t> found;
      for (int64_t word = begin; word < end; ++word) {
        for_each_bit(front_[word],
                     [&](int bit) { found.push_back(static_cast<int32_t>(64 * word + bit)); });
      }
      queue_.append(found);
    });
  }

  const Search& job_;
  const int64_t threads_;
  const Adjacency out_;
  uint32_t* const levels_;
  uint32_t* const parents_;
  uint32_t level_ = 1;  ///< The level that is being found.
  Stride stride_;
  bool lacks_parents_ = false;  ///< A stride finds levels only.

  const int64_t words_;
  const Buffer bitmaps_;
  uint64_t* const open_;  ///< The vertices that may still be reached.
  uint64_t* front_;
  uint64_t* next_;
  /// No vertex enters the queue twice. The frontier is the part from `begin_` on.
  VertexQueue queue_;
  int64_t begin_ = 0;
};

}  // namespace

void search(const Search& job) {
  // The transpose is built before the threads part.
  if (job.sources.searches() > 1) job.incoming();
  for_each_search(job, [](const Search& one, int64_t threads) { Searcher(one, threads).run(); });
}

}  // namespace sparsum::cpu
