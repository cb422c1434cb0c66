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
  const Attended& result;
  int64_t depth;
  int64_t width;
  Scoring<Key> scoring{job, depth};
  const Key* q = items_of<Key>(job.q);
  const Key* k = items_of<Key>(job.k);
  const Stored* v = items_of<Stored>(job.v);
  Stored* out = items_of<Stored>(result.out);
  Real* normalizers = items_of<Real>(result.normalizers);
};

/// What an edge needs to know of its row.
template <class Key, class Real = Widened<Key>>
struct Summary {
  Real largest;
  Real inverse;
  Real delta;  ///< The dot product of the output and its gradient.
  /// An additive query is copied here, so that an edge reads one place less. Zeros follow a narrow
  /// one, since PyTorch sees the whole summary.
  std::array<Key, std::is_same_v<Key, Real> ? 1 : 2> query;
};

template <class Stored, class Key>
struct Summarizer {
  using Real = Widened<Stored>;
  static_assert(sizeof(Summary<Key>) == 4 * sizeof(Real));

  /// Each head of each row is an item.
  FOR_WIDEST_VECTORS void run(int64_t first, int64_t end) const {
    for (int64_t own = first; own < end; ++own) {
      summaries[own] = {normalizers[2 * own],
                        normalizers[2 * own + 1],
                        dot_of(pulls + own * width, out + own * width, width),
                        {q[own * depth]}};
    }
  }

  const Attention& job;
  const Attended& result;
  const Pull& given;
  int64_t depth;
  int64_t width;
  const Key* q = items_of<Key>(job.q);
  const Stored* out = items_of<Stored>(result.out);
  const Real* normalizers = items_of<Real>(result.normalizers);
  const Stored* pulls = items_of<Stored>(given.of_out);
  Summary<Key>* summaries = items_of<Summary<Key>>(given.summaries);
};

/// The gradient walks the columns, where the keys and the values get theirs. It leaves the gradient
/// of each pair, from which the queries get theirs.
template <class Stored, class Key>
struct Differentiator {
  using Real = Widened<Stored>;

  FOR_WIDEST_VECTORS void run(int64_t first, int64_t end, Real* key_sums) const {
    const int64_t heads = a.heads;
    Real* const value_sums = key_sums + heads * depth;
    for (int64_t row = first; row < end; ++row) {
      for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
        if (!job.is_additive) a.fetch_after(entry, q, heads * depth);
        a.fetch_after(entry, pulls, heads * width);
        a.fetch_after(entry, summaries, heads);
        __builtin_prefetch(of_pairs + a.edge(std::min(entry + 8, a.csr.nnz - 1)) * heads, 1);
        for (int64_t head = 0; head < heads; ++head) {
          add_edge(row * heads + head, a.columns[entry] * heads + head,
                   a.edge(entry) * heads + head, key_sums + head * depth,
                   value_sums + head * width);
        }
      }
      flush(of_k + row * heads * depth, key_sums, Real{1}, heads * depth);
      flush(of_v + row * heads * width, value_sums, Real{1}, heads * width);
    }
  }

  [[gnu::always_inline]] void add_edge(int64_t own, int64_t other, int64_t place, Real* key_sums,
                                       Real* value_sums) const {
    const Summary<Key>& summary = summaries[other];
    const Key* const query = job.is_additive ? summary.query.data() : q + other * depth;
    const Real score = scoring.linear(query, k + own * depth, place);
    const Real slope = scoring.slope_at(score);
    const Real weight = std::exp(score * slope - summary.largest) * summary.inverse;
    const Real kept = scoring.kept(place);
    const Real pull = kept * dot_of(v + own * width, pulls + other * width, width);
    const Real of_score = weight * (pull - summary.delta) * slope;
    const Real of_pair = of_pairs[place] = scoring.scale * of_score;
    if (of_bias != nullptr) of_bias[place] = of_score;
    if (job.is_additive) {
      *key_sums += of_pair;
    } else {
      add_multiple(key_sums, of_pair, query, depth);
    }
    add_multiple(value_sums, weight * kept, pulls + other * width, width);
  }

  const EdgeRows& a;
  const Attention& job;
  const Pull& given;
  const AttentionGradients& gradients;
  int64_t depth;
  int64_t width;
  Scoring<Key> scoring{job, depth};
  const Key* q = items_of<Key>(job.q);
  const Key* k = items_of<Key>(job.k);
  const Stored* v = items_of<Stored>(job.v);
  const Stored* pulls = items_of<Stored>(given.of_out);
  const Summary<Key>* summaries = items_of<Summary<Key>>(given.summaries);
  Key* of_k = items_of<Key>(gradients.k);
  Stored* of_v = items_of<Stored>(gradients.v);
  Real* of_pairs = items_of<Real>(gradients.pairs);
  Real* of_bias = items_of<Real>(gradients.bias);
};

/// Adds up the numbers of each row's edges.
template <class Real>
void sum_pairs(const EdgeRows& a, const Real* pairs, Real* result) {
  a.share_out<Real>(a.heads, a.heads, [&](int64_t first, int64_t end, Real* sums) {
    for (int64_t row = first; row < end; ++row) {
      for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry)
        add_multiple(sums, Real{1}, pairs + a.edge(entry) * a.heads, a.heads);
      flush(result + row * a.heads, sums, Real{1}, a.heads);
    }
  });
}

/// Calls `use` with the types of the values and of the keys.
template <class Use>
void dispatch_scores(const Attention& job, const Use& use) {
  dispatch_real(job.v.dtype(), [&]<class Stored>() {
    job.is_additive ? use.template operator()<Stored, Widened<Stored>>()
                    : use.template operator()<Stored, Stored>();
  });
}

template <class Walker>
void walk(const Walker& rows) {
  using Real = Walker::Real;
  const int64_t sums = rows.a.heads * (rows.depth + rows.width);
  rows.a.template share_out<Real>(2 * sums, sums, [&](int64_t first, int64_t end, Real* scratch) {
    rows.run(first, end, scratch);
  });
}

}  // namespace

void attend(const Edges& edges, const Attention& job, const Attended& result) {
  const EdgeRows a(edges);
  dispatch_scores(job, [&]<class Stored, class Key>() {
    walk(Attender<Stored, Key>{a, job, result, width_of(job.q, edges), width_of(job.v, edges)});
  });
}

void summarize(const Edges& edges, const Attention& job, const Attended& result, const Pull& pull) {
  const EdgeRows a(edges);
  dispatch_scores(job, [&]<class Stored, class Key>() {
    using Real = Widened<Stored>;
    const Summarizer<Stored, Key> rows{job, result, pull, width_of(job.q, edges),
                                       width_of(job.v, edges)};
    a.share_out<Real>(rows.width, 0, [&](int64_t first, int64_t end, Real*) {
      rows.run(first * a.heads, end * a.heads);
    });
  });
}

void differentiate(const Edges& edges, const Edges& transposed, const Attention& job,
                   const Pull& pull, const AttentionGradients& gradients) {
  const EdgeRows by_rows(edges);
  const EdgeRows by_columns(transposed);
  dispatch_scores(job, [&]<class Stored, class Key>() {
    const Differentiator<Stored, Key> columns{
        by_columns, job, pull, gradients, width_of(job.q, edges), width_of(job.v, edges)};
    walk(columns);
    if (job.is_additive)
      sum_pairs(by_rows, columns.of_pairs, items_of<Widened<Stored>>(gradients.q));
  });
}

}  // namespace sparsum::cpu
