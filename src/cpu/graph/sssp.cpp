// Shortest paths by Δ-stepping. A bucket with many edges is shared among the threads, one round at
// a time. Where the buckets stay thin, each thread works through several of them on its own.
#include "core/dtype.hpp"
#include "core/interrupt.hpp"
#include "cpu/graph/graph.hpp"
#include "cpu/graph/offers.hpp"
#include "cpu/graph/traversal.hpp"
#include "cpu/primitives/values.hpp"

namespace sparsum::cpu {
namespace {

template <class T, class Weights>
class Settler {
 public:
  Settler(const ShortestPaths& job, Weights weights, int64_t threads)
      : job_(job),
        out_(job.edges),
        weights_(weights),
        distances_(job.distances.buffer.as<T>()),
        offers_(distances_, threads, job.width) {}

  void run() {
    for (const int32_t source : job_.sources.vertices) {
      distances_[source] = 0;
      offers_.file(offers_.lanes().front(), {0, source});
    }
    do {
      const int64_t before = relaxed_;
      int64_t bucket = 0;
      while (bucket < window && offers_.count() > 0 && settle(bucket)) ++bucket;
      if (bucket == window) offers_.widen(relaxed_ - before < window);
    } while (offers_.refile());
  }

 private:
  using Offer = Offers<T>::Offer;
  using Lane = Offers<T>::Lane;

  static constexpr int64_t window = Offers<T>::window;
  /// A bucket that takes this many rounds may be relaxing the same vertices over and over.
  static constexpr int64_t patience = 32;
  /// Fewer edges than this are relaxed by one thread.
  static constexpr int64_t shared_edges = 1 << 12;
  /// A thread returns to the others once it has relaxed this many edges on its own.
  static constexpr int64_t most_edges_apart = 1 << 17;

  /// Relaxes a bucket until it stays empty. Returns false early if the offers should be filed
  /// again. That happens when replaced offers must be dropped before they far outnumber the
  /// vertices, or when the bucket is too wide.
  bool settle(int64_t bucket) {
    const int64_t before = relaxed_;
    for (int64_t round = 1; offers_.count_in(bucket) > 0; ++round) {
      Interrupts::poll();
      relax_bucket(bucket);
      if (offers_.count() > 4 * job_.edges.rows) return false;
      // The buckets are narrowed only after enough work to pay for filing the offers again.
      if (round % patience == 0 && relaxed_ - before >= 4 * (offers_.count() + window) &&
          offers_.narrow(bucket, patience)) {
        return false;
      }
    }
    return true;
  }

  void relax_bucket(int64_t bucket) {
    const std::span lanes = offers_.lanes();
    const int64_t threads = std::ssize(lanes);
    const int64_t edges = threads > 1 ? edges_about(bucket) : 0;
    thin_rounds_ = edges < threads * shared_edges ? thin_rounds_ + 1 : 0;
    if (threads > 1 && thin_rounds_ > Stride::patience &&
        offers_.count() >= 4 * Stride::least_share) {
      relax_apart(bucket);
    } else if (edges >= shared_edges) {
      relax_together(bucket, edges);
    } else {
      for (Lane& lane : lanes) relax<true>(lane.take(bucket), lanes.front());
    }
    for (Lane& lane : lanes) {
      relaxed_ += std::exchange(lane.relaxed, 0);
      lane.tally = {};
    }
  }

  /// Estimates the number of edges that leave a bucket, from a sample of its offers.
  int64_t edges_about(int64_t bucket) {
    const int64_t step = ceil_div(offers_.count_in(bucket), 32);
    int64_t edges = 0;
    int64_t place = 0;
    for (const Lane& lane : offers_.lanes()) {
      const std::vector<Offer>& offers = lane.buckets[bucket];
      for (; place < std::ssize(offers); place += step) edges += out_.degree(offers[place].vertex);
      place -= std::ssize(offers);
    }
    return edges * step;
  }

  /// Each thread relaxes its own offers in the bucket, and then helps the others.
  void relax_together(int64_t bucket, int64_t edges) {
    const std::span lanes = offers_.lanes();
    const int64_t grain =
        std::min<int64_t>(ceil_div(offers_.count_in(bucket) * shared_edges / 2, edges), 512);
    for (Lane& lane : lanes) lane.take(bucket);
    parallel_for(std::ssize(lanes), [&](int64_t me) {
      for (size_t turn = 0; turn < lanes.size(); ++turn) {
        Lane& owner = lanes[(me + turn) % lanes.size()];
        const std::span<const Offer> taken = owner.taken;
        for (int64_t first = 0; peek(owner.begun) < std::ssize(taken) &&
                                (first = add_to(owner.begun, grain)) < std::ssize(taken);) {
          relax<false>(taken.subspan(first, std::min(grain, std::ssize(taken) - first)), lanes[me]);
        }
      }
    });
  }

  /// Each thread works through a stride of its own buckets.
  void relax_apart(int64_t first) {
    const std::span lanes = offers_.lanes();
    offers_.balance(first);
    const int64_t last = std::min(first + stride_.length(), window);
    parallel_for(std::ssize(lanes), [&](int64_t me) {
      Lane& lane = lanes[me];
      for (int64_t bucket = first; bucket < last; ++bucket) {
        while (!lane.buckets[bucket].empty()) {
          relax<false>(lane.take(bucket), lane);
          if (lane.relaxed > most_edges_apart) return;
        }
      }
    });
    std::vector<Stride::Tally> tallies;
    for (const Lane& lane : lanes) tallies.push_back(lane.tally);
    stride_.adapt(tallies);
  }

  /// Drops the replaced offers from each batch without a branch. The rows of the others can then be
  /// prefetched well ahead.
  template <bool Alone>
  void relax(std::span<const Offer> offers, Lane& lane) const {
    std::array<Offer, 256> standing;
    for (size_t first = 0; first < offers.size(); first += standing.size()) {
      size_t count = 0;
      for (const Offer& offer :
           offers.subspan(first, std::min(standing.size(), offers.size() - first))) {
        out_.fetch_offsets(offer.vertex);
        standing[count] = offer;
        count += size_t{offer.distance == peek(distances_[offer.vertex])};
      }
      relax_standing<Alone>({standing.data(), count}, lane);
    }
  }

  template <bool Alone>
  void relax_standing(std::span<const Offer> offers, Lane& lane) const {
    const Adjacency out = out_;
    const Weights weights = weights_;
    const int32_t* const targets = out.targets();
    T* const distances = distances_;
    const bool has_long_rows = job_.edges.nnz > 8 * job_.edges.rows;
    // Fewer distances stay in the cache, and need no prefetching.
    const bool are_distances_far = job_.edges.rows > 1 << 16;
    constexpr int64_t ahead = 6;
    int64_t edges = 0;
    int64_t arrivals = 0;
    for (int64_t n = -ahead, count = std::ssize(offers); n < count; ++n) {
      if (n + ahead < count) fetch_edges(out.first_edge(offers[n + ahead].vertex), has_long_rows);
      if (n < 0) continue;
      if (has_long_rows && are_distances_far && n + 1 < count) {
        const std::span next = out[offers[n + 1].vertex];
        for (const int32_t to : next.first(std::min<size_t>(next.size(), 32))) {
          __builtin_prefetch(distances + to);
        }
      }
      const auto [distance, from] = offers[n];
      const int64_t stop = out.first_edge(from + 1);
      const int64_t last_fetch = are_distances_far ? stop - 32 : 0;
      edges += stop - out.first_edge(from);
      for (int64_t edge = out.first_edge(from); edge < stop; ++edge) {
        if (edge < last_fetch) __builtin_prefetch(distances + targets[edge + 32]);
        const Offer offer = {distance + static_cast<T>(weights[edge]), targets[edge]};
        const T known = peek(distances[offer.vertex]);
        if (known <= offer.distance || !lower<Alone>(distances[offer.vertex], offer.distance))
          continue;
        offers_.file(lane, offer);
        arrivals += int64_t{known == INFINITY};
      }
    }
    lane.relaxed += edges;
    lane.tally = {lane.tally.visits + std::ssize(offers), lane.tally.arrivals + arrivals};
  }

  [[gnu::always_inline]] void fetch_edges(int64_t first, bool are_many) const {
    const auto fetch = [&](const auto* items) {
      __builtin_prefetch(items + first);
      constexpr int line = 64 / sizeof *items;
      for (int skip = line; are_many && skip <= 32; skip += line)
        __builtin_prefetch(items + first + skip);
    };
    fetch(out_.targets());
    if constexpr (std::is_pointer_v<Weights>) fetch(weights_);
  }

  const ShortestPaths& job_;
  const Adjacency out_;
  const Weights weights_;
  T* const distances_;
  Offers<T> offers_;
  int64_t relaxed_ = 0;  ///< The number of edges relaxed so far.
  int64_t thin_rounds_ = 0;
  Stride stride_;
};

template <class T>
void settle_in(const ShortestPaths& job, int64_t threads) {
  const auto run = [&]<class Weights>(Weights weights) {
    Settler<T, Weights>(job, weights, threads).run();
  };
  dispatch(job.weight_type, [&]<class Weight>() {
    if constexpr (!is_complex<Weight>) {
      job.weights.order ? run(ValueReader<Weight>(job.weights))
                        : run(job.weights.data.as<const Weight>());
    }
  });
}

}  // namespace

void settle(const ShortestPaths& job) {
  for_each_search(job,
                  job.distances.dtype == DType::float32 ? settle_in<float> : settle_in<double>);
}

}  // namespace sparsum::cpu
