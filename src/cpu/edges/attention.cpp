// Attention walks each row once, with a running maximum and a running sum (Milakov and Gimelshein,
// 2018). Its gradient computes each weight again from those two (Dao and others, 2022).
#include "cpu/edges/edge_rows.hpp"
#include "cpu/edges/edges.hpp"

namespace sparsum::cpu {
namespace {

/// The scores and the dropout of the edges. `Key` is the type of the queries and the keys.
template <class Key, class Real = Widened<Key>>
struct Scoring {
  /// The score before the slope. `place` is the number of the edge and its head.
  [[gnu::always_inline]] Real linear(const Key* q, const Key* k, int64_t place) const {
    const Real pair = job.is_additive ? wide(*q) + wide(*k) : dot_of(q, k, depth);
    return scale * pair + (bias == nullptr ? 0 : bias[place]);
  }

  [[gnu::always_inline]] Real slope_at(Real score) const { return score > 0 ? 1 : slope; }

  /// The hash is SplitMix64, as in gpu/edges/scores.cl.
  [[gnu::always_inline]] Real kept(int64_t place) const {
    if (dropout.bar == 0) return 1;
    uint64_t bits = *seed + static_cast<uint64_t>(place) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return static_cast<int64_t>(bits >> 32) < dropout.bar ? 0 : static_cast<Real>(dropout.boost);
  }

  const Attention& job;
  int64_t depth;
  Real scale = static_cast<Real>(job.scale);
  Real slope = static_cast<Real>(job.slope);
  const Real* bias = items_of<Real>(job.bias);
  Dropout dropout{job};
  const uint64_t* seed = items_of<uint64_t>(job.seed);
};

template <class Stored, class Key>
struct Attender {
  using Real = Widened<Stored>;

  FOR_WIDEST_VECTORS void run(int64_t first, int64_t end, Real* sums) const {
    const int64_t heads = a.heads;
    for (int64_t row = first; row < end; ++row) {
      Real* const own = normalizers + 2 * row * heads;
      for (int64_t head = 0; head < heads; ++head) {
        own[2 * head] = std::numeric_limits<Real>::lowest();
        own[2 * head + 1] = 0;
      }
      for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
        a.fetch_after(entry, k, heads * depth);
        a.fetch_after(entry, v, heads * width);
        for (int64_t head = 0; head < heads; ++head) {
          add_edge(row * heads + head, a.columns[entry] * heads + head,
                   a.edge(entry) * heads + head, sums + head * width);
        }
      }
      for (int64_t head = 0; head < heads; ++head) {
        Real& total = own[2 * head + 1];
        total = total == 0 ? 0 : 1 / total;
        flush(out + (row * heads + head) * width, sums + head * width, total, width);
      }
    }
  }

  [[gnu::always_inline]] void add_edge(int64_t own, int64_t other, int64_t place,
                                       Real* sums) const {
    Real score = scoring.linear(q + own * depth, k + other * depth, place);
    score *= scoring.slope_at(score);
    Real& largest = normalizers[2 * own];
    Real& total = normalizers[2 * own + 1];
    Real weight = 1;
    if (score > largest) {
      const Real shrink = total == 0 ? 0 : std::exp(largest - score);
      for (int64_t n = 0; n < width; ++n) sums[n] *= shrink;
      total *= shrink;
      largest = score;
    } else {
      weight = std::exp(score - largest);
    }
    total += weight;
    add_multiple(sums, weight * scoring.kept(place), v + other * width, width);
  }

  const EdgeRows& a;
  const Attention& job;
  int64_t depth;
  int64_t width;
  Scoring<Key> scoring{job, depth};
  const Key* q = items_of<Key>(job.q);
  const Key* k = items_of<Key>(job.k);
  const Stored* v = items_of<Stored>(job.v);
  Stored* out = items_of<Stored>(job.out);
  Real* normalizers = items_of<Real>(job.normalizers);
};

template <class Stored, class Key>
struct Differentiator {
  using Real = Widened<Stored>;

  FOR_WIDEST_VECTORS void run(int64_t first, int64_t end, Real* scoring_sums) const {
    const int64_t heads = a.heads;
    Real* const carried_sums = scoring_sums + heads * depth;
    for (int64_t row = first; row < end; ++row) {
      for (int64_t own = row * heads; !pass.is_by_columns && own < (row + 1) * heads; ++own)
        deltas[own] = dot_of(own_carried + own * width, out + own * width, width);
      for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
        a.fetch_after(entry, other_scoring, heads * depth);
        a.fetch_after(entry, other_carried, heads * width);
        if (pass.is_by_columns) {
          a.fetch_after(entry, normalizers, 2 * heads);
          a.fetch_after(entry, deltas, heads);
        }
        for (int64_t head = 0; head < heads; ++head) {
          add_edge(row * heads + head, a.columns[entry] * heads + head,
                   a.edge(entry) * heads + head, scoring_sums + head * depth,
                   carried_sums + head * width);
        }
      }
      flush(scoring_gradient + row * heads * depth, scoring_sums, scoring.scale, heads * depth);
      if (pass.is_by_columns)
        flush(static_cast<Stored*>(further) + row * heads * width, carried_sums, Real{1},
              heads * width);
    }
  }

  [[gnu::always_inline]] void add_edge(int64_t own, int64_t other, int64_t place,
                                       Real* scoring_sums, Real* carried_sums) const {
    const int64_t query = pass.is_by_columns ? other : own;
    const Real score =
        scoring.linear(own_scoring + own * depth, other_scoring + other * depth, place);
    const Real slope = scoring.slope_at(score);
    const Real weight =
        std::exp(score * slope - normalizers[2 * query]) * normalizers[2 * query + 1];
    const Real kept = scoring.kept(place);
    const Real pull =
        kept * dot_of(own_carried + own * width, other_carried + other * width, width);
    const Real gradient = weight * (pull - deltas[query]) * slope;
    if (pass.job.is_additive) {
      *scoring_sums += gradient;
    } else {
      add_multiple(scoring_sums, gradient, other_scoring + other * depth, depth);
    }
    if (pass.is_by_columns) {
      add_multiple(carried_sums, weight * kept, other_carried + other * width, width);
    } else if (further != nullptr) {
      static_cast<Real*>(further)[place] = gradient;
    }
  }

  const EdgeRows& a;
  const AttentionPass& pass;
  int64_t depth;
  int64_t width;
  Scoring<Key> scoring{pass.job, depth};
  const Key* own_scoring = items_of<Key>(pass.own_scoring);
  const Key* other_scoring = items_of<Key>(pass.other_scoring);
  const Stored* own_carried = items_of<Stored>(pass.own_carried);
  const Stored* other_carried = items_of<Stored>(pass.other_carried);
  const Stored* out = items_of<Stored>(pass.job.out);
  const Real* normalizers = items_of<Real>(pass.job.normalizers);
  Real* deltas = items_of<Real>(pass.deltas);
  Key* scoring_gradient = items_of<Key>(pass.scoring_gradient);
  void* further = items_of<void>(pass.further_gradient);
};

template <template <class, class> class Walker, class Work>
void walk(const Edges& edges, const Attention& job, const Work& work) {
  const EdgeRows a(edges);
  const int64_t depth = width_of(job.q, edges);
  const int64_t width = width_of(job.v, edges);
  const int64_t sums = edges.heads * (depth + width);
  dispatch_real(job.v.dtype(), [&]<class Stored>() {
    using Real = Widened<Stored>;
    const auto run = [&](const auto& rows) {
      a.share_out<Real>(2 * sums, sums, [&](int64_t first, int64_t end, Real* scratch) {
        rows.run(first, end, scratch);
      });
    };
    job.is_additive ? run(Walker<Stored, Real>{a, work, depth, width})
                    : run(Walker<Stored, Stored>{a, work, depth, width});
  });
}

}  // namespace

void attend(const Edges& edges, const Attention& job) { walk<Attender>(edges, job, job); }

void differentiate(const Edges& edges, const AttentionPass& pass) {
  walk<Differentiator>(edges, pass.job, pass);
}

}  // namespace sparsum::cpu
