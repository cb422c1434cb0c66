// The priority queue of Δ-stepping. An offer is a vertex with a lower distance that was found for
// it. Each thread files its offers by distance, in the buckets of its own lane. An offer that a
// better one has replaced stays in its bucket. Weights may have several scales, so the width of the
// buckets adapts to the offers.
#pragma once

#include "core/rows.hpp"
#include "cpu/graph/traversal.hpp"

namespace sparsum::cpu {

template <class T>
class Offers {
 public:
  /// The number of regular buckets. One more bucket holds all offers that lie beyond them.
  static constexpr int64_t window = 1024;

  struct Offer {
    T distance;
    int32_t vertex;
  };

  struct Lane {
    /// Empties a bucket into `taken`.
    std::span<const Offer> take(int64_t bucket) {
      taken.clear();
      taken.swap(buckets[bucket]);
      if (buckets[bucket].capacity() > 0) spare.push_back(std::exchange(buckets[bucket], {}));
      filed -= std::ssize(taken);
      begun = 0;
      return taken;
    }

    std::vector<std::vector<Offer>> buckets{window + 1};
    /// The memory of emptied buckets, which is still in the cache.
    std::vector<std::vector<Offer>> spare;
    int64_t filed = 0;
    int64_t relaxed = 0;
    Stride::Tally tally;
    // Other threads use these two.
    alignas(64) std::vector<Offer> taken;
    int64_t begun = 0;  ///< How many of `taken` a thread has begun to relax.
  };

  Offers(const T* distances, int64_t threads, double width)
      : distances_(distances), lanes_(threads) {
    set_width(width);
  }

  std::span<Lane> lanes() { return lanes_; }

  [[gnu::always_inline]] void file(Lane& lane, Offer offer) const {
    const double bucket = std::min<double>((offer.distance - start_) * buckets_per_unit_, window);
    std::vector<Offer>& offers = lane.buckets[static_cast<int64_t>(bucket)];
    if (offers.data() == nullptr && !lane.spare.empty()) [[unlikely]] {
      offers.swap(lane.spare.back());
      lane.spare.pop_back();
    }
    offers.push_back(offer);
    ++lane.filed;
  }

  int64_t count() const {
    int64_t count = 0;
    for (const Lane& lane : lanes_) count += lane.filed;
    return count;
  }

  int64_t count_in(int64_t bucket) const {
    int64_t count = 0;
    for (const Lane& lane : lanes_) count += std::ssize(lane.buckets[bucket]);
    return count;
  }

  /// Narrows the buckets, so that the offers in one of them would fill `parts` buckets. Returns
  /// false if those offers are all equal. Otherwise, call `refile`.
  bool narrow(int64_t bucket, int64_t parts) {
    const std::vector<Offer> offers = standing(bucket, bucket);
    if (offers.empty()) return false;
    const auto [nearest, farthest] = std::ranges::minmax(offers, {}, &Offer::distance);
    if (nearest.distance == farthest.distance) return false;
    set_width((double{farthest.distance} - nearest.distance) / static_cast<double>(parts));
    return true;
  }

  /// Widens the buckets after a whole window is done, so that the next window covers at least half
  /// of the waiting offers. Call `refile` next.
  void widen(bool was_nearly_empty) {
    if (was_nearly_empty) set_width(4 * width_);
    std::vector<Offer> offers = standing(window, window);
    if (offers.empty()) return;
    const auto middle = offers.begin() + std::ssize(offers) / 2;
    std::ranges::nth_element(offers, middle, {}, &Offer::distance);
    const T nearest = std::ranges::min(offers, {}, &Offer::distance).distance;
    set_width(std::max<double>(width_, (middle->distance - nearest) / (window - 1)));
  }

  /// Files all valid offers again, in a window that starts at the nearest of them. Returns false if
  /// there are none.
  bool refile() {
    const std::vector<Offer> offers = standing(0, window);
    if (offers.empty()) return false;
    for (Lane& lane : lanes_) lane = {};
    start_ = std::ranges::min(offers, {}, &Offer::distance).distance;
    for (const Offer& offer : offers) file(lanes_.front(), offer);
    return true;
  }

  /// If one lane has far more than its share of the offers, gives each lane an equal range of the
  /// vertices. No bucket before `first` has an offer.
  void balance(int64_t first) {
    const int64_t threads = std::ssize(lanes_);
    const int64_t most = std::ranges::max_element(lanes_, {}, &Lane::filed)->filed;
    if (4 * most * threads <= 5 * count()) return;
    const std::vector<Offer> offers = standing(first, window);
    for (Lane& lane : lanes_) {
      for (int64_t bucket = first; lane.filed > 0; ++bucket) lane.take(bucket);
    }
    if (offers.empty()) return;
    std::vector<int32_t> sample(16 * threads);
    for (size_t n = 0; n < sample.size(); ++n) {
      sample[n] = offers[n * offers.size() / sample.size()].vertex;
    }
    std::ranges::sort(sample);
    for (const Offer& offer : offers) {
      const auto is_past = [&](int64_t lane) { return offer.vertex >= sample[16 * (lane + 1)]; };
      file(lanes_[partition_point(threads - 1, is_past)], offer);
    }
  }

 private:
  /// Both the width and its reciprocal are kept finite.
  void set_width(double width) {
    width_ = std::clamp(width, 0x1p-1020, 0x1p1020);
    buckets_per_unit_ = 1 / width_;
  }

  /// The offers in some buckets that no better offer has replaced.
  std::vector<Offer> standing(int64_t first, int64_t last) const {
    std::vector<Offer> found;
    for (const Lane& lane : lanes_) {
      for (int64_t bucket = first, left = lane.filed; bucket <= last && left > 0; ++bucket) {
        left -= std::ssize(lane.buckets[bucket]);
        for (const Offer& offer : lane.buckets[bucket]) {
          if (offer.distance == distances_[offer.vertex]) found.push_back(offer);
        }
      }
    }
    return found;
  }

  const T* distances_;
  std::vector<Lane> lanes_;
  double start_ = 0;  ///< The distance at which the first bucket starts.
  double width_ = 1;
  double buckets_per_unit_ = 1;
};

}  // namespace sparsum::cpu
