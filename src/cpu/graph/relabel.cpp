// A sweep of `Relabelling`. The vertices are cut into pieces, and each piece lists its vertices by
// turn. A turn is two parallel loops over the pieces: one chooses the moves, and one makes them.
#include <numeric>

#include "core/interrupt.hpp"
#include "cpu/graph/graph.hpp"
#include "cpu/graph/label_weights.hpp"
#include "cpu/graph/traversal.hpp"
#include "cpu/primitives/values.hpp"

namespace sparsum::cpu {
namespace {

using Sums = std::span<const LabelWeights::Sum>;

class Relabeller {
 public:
  explicit Relabeller(const Relabelling& job)
      : job_(job),
        out_(job.edges),
        turns_(job.turns.as<const int32_t>()),
        bounds_(job.bounds.as<const int32_t>()),
        degrees_(job.degrees.as<const int64_t>()),
        totals_(job.totals.as<int64_t>()),
        labels_(job.labels.as<int32_t>()),
        is_unsettled_(job.is_unsettled.as<int32_t>()),
        piece_size_(ceil_div(edges_in_a_task * job.turn_count * job.edges.rows,
                             job.edges.nnz + job.edges.rows)),
        pieces_(ceil_div(job.edges.rows, piece_size_)) {}

  int64_t run() {
    parallel_ranges(job_.edges.rows, piece_size_, [&](int64_t begin, int64_t end) {
      list(pieces_[begin / piece_size_], begin, end);
    });
    for (int32_t turn = 1; turn <= job_.turn_count; ++turn) {
      Interrupts::poll();
      parallel_for(std::ssize(pieces_), [&](int64_t piece) {
        job_.weights ? choose_all(pieces_[piece], turn, job_.weights.as<const int64_t>())
                     : choose_all(pieces_[piece], turn, Ones<int64_t>());
      });
      parallel_for(std::ssize(pieces_), [&](int64_t piece) { move_all(pieces_[piece], turn); });
    }
    int64_t gain = 0;
    for (const Piece& piece : pieces_) gain += piece.gain;
    return gain;
  }

 private:
  using Goal = Relabelling::Goal;

  static constexpr int64_t edges_in_a_task = 1 << 13;

  struct Piece {
    std::span<const int32_t> of_turn(int32_t turn) const {
      return {vertices.begin() + ends[turn - 1], vertices.begin() + ends[turn]};
    }

    std::vector<int32_t> vertices;
    std::vector<int32_t> ends;     ///< Of each turn's vertices.
    std::vector<int32_t> choices;  ///< For the vertices of the current turn.
    int64_t gain = 0;
  };

  struct Choice {
    double score;
    int32_t label;
  };

  void list(Piece& piece, int64_t begin, int64_t end) const {
    piece.ends.resize(job_.turn_count + 2);
    for (int64_t vertex = begin; vertex < end; ++vertex) {
      if (turns_[vertex] > 0) ++piece.ends[turns_[vertex] + 1];
    }
    std::partial_sum(piece.ends.begin(), piece.ends.end(), piece.ends.begin());
    piece.vertices.resize(piece.ends.back());
    for (auto vertex = static_cast<int32_t>(begin); vertex < end; ++vertex) {
      if (turns_[vertex] > 0) piece.vertices[piece.ends[turns_[vertex]]++] = vertex;
    }
  }

  template <class Weights>
  void choose_all(Piece& piece, int32_t turn, Weights weights) const {
    const Adjacency out = out_;
    const std::span vertices = piece.of_turn(turn);
    piece.choices.clear();
    if (vertices.empty()) return;
    LabelWeights& table = LabelWeights::of_this_thread();
    for (size_t n = 0; n < vertices.size(); ++n) {
      out.fetch_after(vertices, n);
      if (n + 2 < vertices.size()) fetch_labels(vertices[n + 2]);
      const int32_t vertex = vertices[n];
      const int32_t own = labels_[vertex];
      piece.choices.push_back(own);
      if (job_.goal == Goal::refinement && !is_alone(vertex)) continue;
      const Sums sums = tally(table, vertex, weights + out.first_edge(vertex));
      const auto [rise, label] =
          job_.goal == Goal::majority ? majority(sums, own) : best_move(sums, vertex, turn);
      if (label == own) continue;
      piece.choices.back() = label;
      piece.gain += static_cast<int64_t>(rise * job_.gain_scale);
      if (job_.goal == Goal::refinement) continue;
      poke(is_unsettled_[vertex], turn);
      for (const int32_t to : out[vertex]) {
        if (labels_[to] != label) poke(is_unsettled_[to], turn);
      }
    }
  }

  [[gnu::always_inline]] void fetch_labels(int32_t vertex) const {
    const std::span row = out_[vertex];
    for (const int32_t to : row.first(std::min<size_t>(row.size(), 64))) {
      __builtin_prefetch(labels_ + to);
      if (bounds_ != nullptr) __builtin_prefetch(bounds_ + to);
    }
  }

  template <class Weights>
  Sums tally(LabelWeights& table, int32_t vertex, Weights weights) const {
    const std::span row = out_[vertex];
    const int32_t* const labels = labels_;
    const int32_t* const bounds = bounds_;
    return table.sums_of(std::ssize(row), [&](const auto& add) {
      for (int64_t n = 0; n < std::ssize(row); ++n) {
        const int32_t to = row[n];
        if (to != vertex && (bounds == nullptr || bounds[to] == bounds[vertex]))
          add(labels[to], weights[n]);
      }
    });
  }

  static Choice majority(Sums sums, int32_t own) {
    std::pair<int64_t, int32_t> best = {0, -own};
    for (const auto& sum : sums) best = std::max(best, {sum.weight, -sum.label});
    return {1, -best.second};
  }

  /// Returns the best label, with the rise of the score.
  Choice best_move(Sums sums, int32_t vertex, int32_t turn) const {
    const int32_t own = labels_[vertex];
    const double cost = job_.penalty * static_cast<double>(degrees_[vertex]);
    int64_t inside = 0;
    for (const auto& sum : sums) {
      __builtin_prefetch(totals_ + sum.label);
      inside += sum.label == own ? sum.weight : 0;
    }
    const double staying =
        static_cast<double>(inside) - cost * static_cast<double>(totals_[own] - degrees_[vertex]);
    // No label is below -1, so a move must beat staying.
    Choice best = staying < 0 && totals_[vertex] == 0 ? Choice{0, vertex} : Choice{staying, -1};
    for (const auto& [weight, label] : sums) {
      const double score = static_cast<double>(weight) - cost * static_cast<double>(totals_[label]);
      if (score < best.score || (score == best.score && label > best.label) || label == own)
        continue;
      if (job_.goal != Goal::refinement || turns_[label] != turn || !is_alone(label))
        best = {score, label};
    }
    return {best.score - staying, best.label < 0 ? own : best.label};
  }

  bool is_alone(int32_t vertex) const { return totals_[vertex] == degrees_[vertex]; }

  void move_all(const Piece& piece, int32_t turn) const {
    const int32_t* choice = piece.choices.data();
    for (const int32_t vertex : piece.of_turn(turn)) {
      // The vertex has seen the moves of earlier turns.
      if (is_unsettled_[vertex] != turn) is_unsettled_[vertex] = 0;
      const int32_t label = *choice++;
      const int32_t old = std::exchange(labels_[vertex], label);
      if (label == old || totals_ == nullptr) continue;
      add_to(totals_[old], -degrees_[vertex]);
      add_to(totals_[label], degrees_[vertex]);
    }
  }

  const Relabelling& job_;
  const Adjacency out_;
  const int32_t* const turns_;
  const int32_t* const bounds_;
  const int64_t* const degrees_;
  int64_t* const totals_;
  int32_t* const labels_;
  int32_t* const is_unsettled_;  ///< The last turn in which the vertex or a neighbour moved.
  const int64_t piece_size_;
  std::vector<Piece> pieces_;
};

}  // namespace

int64_t relabel(const Relabelling& job) { return Relabeller(job).run(); }

}  // namespace sparsum::cpu
