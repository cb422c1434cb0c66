// Stable, parallel sorting in two stages. One scatter over all keys would miss the cache at every
// item. So the items are first dealt into buckets by the high bits of their keys, and each bucket
// is then sorted within the cache.
#pragma once

#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/csr.hpp"
#include "core/parallel.hpp"

namespace sparsum::cpu {

template <class Item>
class Buckets {
 public:
  /// `produce(begin, end, emit)` calls `emit(key, item)` for those of the `count` items, in order,
  /// with keys from 0 to `last_key`. It is run twice.
  template <class Produce>
  Buckets(Runtime& runtime, int64_t count, int64_t last_key, int64_t wanted_buckets,
          const Produce& produce)
      : shift_(bit_width(last_key / std::clamp<int64_t>(wanted_buckets, 1, max_buckets))),
        starts_((last_key >> shift_) + 2),
        items_(runtime.allocate<Item>(count + ahead)) {
    const int shift = shift_;
    const int64_t grain = std::max(default_grain, ceil_div(count, 8 * int64_t{thread_count()}));
    std::vector<std::vector<int64_t>> cursors(ceil_div(count, grain));
    parallel_ranges(count, grain, [&](int64_t begin, int64_t end) {
      cursors[begin / grain].resize(size());
      int64_t* const sizes = cursors[begin / grain].data();
      produce(begin, end, [=](int64_t key, const Item&) { ++sizes[key >> shift]; });
    });
    for (int64_t bucket = 0, total = 0; bucket < size(); ++bucket) {
      for (auto& piece : cursors) total += std::exchange(piece[bucket], total);
      starts_[bucket + 1] = total;
    }
    Item* const items = items_.as<Item>();
    parallel_ranges(count, grain, [&](int64_t begin, int64_t end) {
      int64_t* const cursor = cursors[begin / grain].data();
      produce(begin, end, [=](int64_t key, const Item& item) {
        Item* const place = items + cursor[key >> shift]++;
        *place = item;
        // The processor follows far fewer streams than there are buckets.
        __builtin_prefetch(place + ahead, 1, 2);
      });
    });
  }

  int64_t size() const { return std::ssize(starts_) - 1; }
  int64_t first_key(int64_t bucket) const { return bucket << shift_; }
  int64_t first_item(int64_t bucket) const { return starts_[bucket]; }

  std::span<Item> operator[](int64_t bucket) const {
    return {items_.as<Item>() + starts_[bucket], items_.as<Item>() + starts_[bucket + 1]};
  }

 private:
  /// The lines that are being written must stay in the second-level cache.
  static constexpr int64_t max_buckets = 2048;
  static constexpr int64_t ahead = 64 / sizeof(Item);

  int shift_;
  std::vector<int64_t> starts_;
  Buffer items_;
};

/// Sorts `count` payloads by keys below `keys`. `produce` is as for `Buckets`.
/// `place(position, payload)` receives the result, and `starts` the `keys + 1` positions at which
/// the keys begin.
template <class Payload, class Produce, class Place>
void counting_sort(Runtime& runtime, int64_t count, int64_t keys, const Produce& produce,
                   const Place& place, IndexView starts) {
  struct Item {
    int32_t key;
    Payload payload;
  };
  const Buckets<Item> buckets(
      runtime, count, keys, (count + keys) >> 14, [&](int64_t begin, int64_t end, auto emit) {
        produce(begin, end,
                [=](int32_t key, const Payload& payload) { emit(key, {key, payload}); });
      });
  parallel_for(buckets.size(), [&](int64_t bucket) {
    const int64_t first_key = buckets.first_key(bucket);
    std::vector<int64_t> cursor(std::min(buckets.first_key(bucket + 1), keys) - first_key);
    for (const Item& item : buckets[bucket]) ++cursor[item.key - first_key];
    std::exclusive_scan(cursor.begin(), cursor.end(), cursor.begin(), buckets.first_item(bucket));
    for (int64_t k = 0; k < std::ssize(cursor); ++k) starts.set(first_key + k, cursor[k]);
    for (const Item& item : buckets[bucket]) place(cursor[item.key - first_key]++, item.payload);
  });
  starts.set(keys, count);
}

/// A triplet: its position as a key, and its value's bits or its number.
struct Keyed {
  int64_t key;
  int64_t payload;
};

/// A stable sort, on one thread, by keys whose low `column_bits` are a column.
void sort_positions(std::span<Keyed> items, int column_bits, Runtime& runtime);

}  // namespace sparsum::cpu
