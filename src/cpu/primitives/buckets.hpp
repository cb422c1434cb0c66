// The first stage of a stable, parallel sort. One scatter over all keys would miss the cache at
// every item. So the items are distributed into buckets of neighbouring keys, and each bucket can
// then be sorted within the cache.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/parallel.hpp"
#include "cpu/primitives/rows.hpp"

namespace sparsum::cpu {

/// The buckets divide the range of keys evenly. If the items crowd into a few buckets, those are
/// divided further at keys taken from a sample. The sorted result does not depend on the buckets,
/// so the buckets may depend on the thread count.
class Buckets {
 public:
  /// `produce(begin, end, emit)` must call `emit(key, item)`, in order, for items [begin, end) of
  /// the `count` items. Keys run from 0 to `last_key`. `produce` is called more than once per item.
  /// `store(position, key, item)` puts an item in its bucket. It should prefetch the next cache
  /// line, since the hardware follows far fewer streams than there are buckets.
  template <class Produce, class Store>
  Buckets(int64_t count, int64_t last_key, int64_t wanted_buckets, const Produce& produce,
          const Store& store)
      : count_(count),
        grain_(std::max(balanced_grain(count), ceil_div(count, 8 * int64_t{thread_count()}))) {
    if (wanted_buckets < fewest_buckets && count <= default_grain) {
      first_keys_ = {0, last_key + 1};
      starts_ = {0, count};
      int64_t position = 0;
      produce(0, count,
              [store, &position](int64_t key, const auto& item) { store(position++, key, item); });
      return;
    }
    const int shift = bit_width(last_key / std::clamp<int64_t>(wanted_buckets, 1, max_buckets));
    for (int64_t b = 0; b <= (last_key >> shift) + 1; ++b) first_keys_.push_back(b << shift);
    const auto evenly = [shift](int64_t key) { return key >> shift; };
    if (is_tolerable(tally(produce, evenly))) {
      deal(produce, evenly, store);
      return;
    }
    const std::vector<int64_t> parts = divide_by_sample(produce);
    const auto by_sample = [shift, parts = parts.data(), keys = first_keys_.data()](int64_t key) {
      const int64_t first = parts[key >> shift];
      return first + partition_point(parts[(key >> shift) + 1] - first - 1,
                                     [&](int64_t i) { return keys[first + i + 1] <= key; });
    };
    tally(produce, by_sample);
    deal(produce, by_sample, store);
  }

  int64_t size() const { return std::ssize(first_keys_) - 1; }
  int64_t first_key(int64_t bucket) const { return first_keys_[bucket]; }
  int64_t first_item(int64_t bucket) const { return starts_[bucket]; }
  bool has_one_key(int64_t bucket) const { return first_key(bucket + 1) == first_key(bucket) + 1; }

  int64_t length(int64_t bucket) const { return starts_[bucket + 1] - starts_[bucket]; }

  /// Visits the buckets in parallel. A large bucket with a single key cannot be divided. Such
  /// buckets are visited last and one at a time, so that `visit` can use all threads on each.
  void for_each(FunctionRef<void(int64_t)> visit) const {
    const auto crowded = [&](int64_t b) { return has_one_key(b) && length(b) > grain_; };
    parallel_for(size(), [&](int64_t bucket) {
      if (!crowded(bucket)) visit(bucket);
    });
    for (int64_t bucket = 0; bucket < size(); ++bucket) {
      if (crowded(bucket)) visit(bucket);
    }
  }

 private:
  /// The cache lines being written, one per bucket, must fit in the second-level cache.
  static constexpr int64_t max_buckets = 2048;
  /// Items for fewer buckets than this fit the cache together, and are not worth distributing.
  static constexpr int64_t fewest_buckets = 6;

  /// Whether to keep a bucket of this size. Dividing by a sample costs a search for every item,
  /// which takes several times as long as sorting the item in a bucket that fits the cache.
  bool is_tolerable(int64_t largest) const {
    return largest <= std::max({2 * grain_, 2 * default_grain,
                                std::min<int64_t>(4 * count_ / thread_count(), 1 << 19)});
  }

  /// Finds where each piece of the input writes to each bucket. Returns the largest bucket's size.
  template <class Produce, class BucketOf>
  int64_t tally(const Produce& produce, const BucketOf bucket_of) {
    cursors_.assign(ceil_div(count_, grain_), {});
    parallel_ranges(count_, grain_, [&](int64_t begin, int64_t end) {
      cursors_[begin / grain_].resize(size());
      int64_t* const sizes = cursors_[begin / grain_].data();
      produce(begin, end, [=](int64_t key, const auto&) { ++sizes[bucket_of(key)]; });
    });
    starts_.assign(size() + 1, 0);
    int64_t largest = 0;
    for (int64_t bucket = 0, total = 0; bucket < size(); ++bucket) {
      for (auto& piece : cursors_) total += std::exchange(piece[bucket], total);
      starts_[bucket + 1] = total;
      largest = std::max(largest, total - starts_[bucket]);
    }
    return largest;
  }

  template <class Produce, class BucketOf, class Store>
  void deal(const Produce& produce, const BucketOf bucket_of, const Store store) {
    parallel_ranges(count_, grain_, [&](int64_t begin, int64_t end) {
      int64_t* const cursor = cursors_[begin / grain_].data();
      produce(begin, end,
              [=](int64_t key, const auto& item) { store(cursor[bucket_of(key)]++, key, item); });
    });
  }

  /// Splits the buckets at evenly spaced keys of a sorted sample. If a key is chosen twice, a split
  /// also follows that key. Returns, for each old bucket, the index of its first new bucket.
  template <class Produce>
  std::vector<int64_t> divide_by_sample(const Produce& produce) {
    constexpr int64_t spacing = 8;
    std::vector<int64_t> sample;
    for (uint64_t i = 0; i < spacing * max_buckets / 2; ++i) {
      // Steps of the golden ratio do not line up with any period in the input.
      const auto place = static_cast<int64_t>((i * 0x9e3779b97f4a7c15U >> 1U) % count_);
      produce(place, place + 1, [&](int64_t key, const auto&) { sample.push_back(key); });
    }
    std::ranges::sort(sample);
    std::vector<int64_t> parts = first_keys_;
    for (size_t i = spacing; i < sample.size(); i += spacing) {
      first_keys_.push_back(sample[i] + (sample[i] == sample[i - spacing] ? 1 : 0));
    }
    first_keys_.push_back(sample.front());
    std::ranges::sort(first_keys_);
    first_keys_.erase(std::ranges::unique(first_keys_).begin(), first_keys_.end());
    for (int64_t& key : parts) {
      key = std::ranges::lower_bound(first_keys_, key) - first_keys_.begin();
    }
    return parts;
  }

  int64_t count_;
  int64_t grain_;
  std::vector<int64_t> first_keys_;
  std::vector<int64_t> starts_;
  std::vector<std::vector<int64_t>> cursors_;
};

/// Writes an item of a bucket, and prefetches the memory that the bucket writes next.
template <class T>
[[gnu::always_inline]] inline void store_in_bucket(T* place, const T& item) {
  *place = item;
  __builtin_prefetch(reinterpret_cast<const char*>(place) + 64, 1, 2);
}

}  // namespace sparsum::cpu
