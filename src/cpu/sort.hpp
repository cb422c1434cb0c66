#pragma once

#include <numeric>
#include <utility>
#include <vector>

#include "core/csr.hpp"
#include "core/parallel.hpp"

namespace sparsum::cpu {

/// A stable, parallel counting sort of `count` items by keys below `keys`.
///
/// `produce(begin, end, emit)` calls `emit(key, payload)` for those items in order; it is run
/// twice. `place(position, payload)` receives the result, and `starts` the `keys + 1` positions at
/// which the keys begin.
///
/// One scatter over all keys would miss the cache at every item and need a histogram of all keys
/// for each thread. So the items are first dealt into buckets by the high bits of their keys, and
/// each bucket is then sorted within the cache.
template <class Payload, class Produce, class Place>
void counting_sort(Runtime& runtime, int64_t count, int64_t keys, const Produce& produce,
                   const Place& place, IndexView starts) {
  struct Item {
    int32_t key;
    Payload payload;
  };
  const int64_t wanted_buckets = std::clamp<int64_t>((count + keys) >> 15, 1, 1024);
  const int shift = bit_width(keys / wanted_buckets);
  const int64_t buckets = (keys >> shift) + 1;
  const int64_t grain = std::max(default_grain, ceil_div(count, 256));
  const int64_t pieces = ceil_div(count, grain);

  std::vector<std::vector<int64_t>> cursors(pieces);
  parallel_ranges(count, grain, [&](int64_t begin, int64_t end) {
    std::vector<int64_t> sizes(buckets);
    produce(begin, end, [&](int32_t key, const Payload&) { ++sizes[int64_t{key} >> shift]; });
    cursors[begin / grain] = std::move(sizes);
  });
  std::vector<int64_t> bucket_starts(buckets + 1);
  for (int64_t bucket = 0, total = 0; bucket < buckets; ++bucket) {
    for (auto& piece : cursors) total += std::exchange(piece[bucket], total);
    bucket_starts[bucket + 1] = total;
  }

  const Buffer dealt = runtime.allocate<Item>(count);
  Item* const items = dealt.as<Item>();
  parallel_ranges(count, grain, [&](int64_t begin, int64_t end) {
    int64_t* const cursor = cursors[begin / grain].data();
    produce(begin, end, [&](int32_t key, const Payload& payload) {
      items[cursor[int64_t{key} >> shift]++] = {key, payload};
    });
  });

  parallel_for(buckets, [&](int64_t bucket) {
    const std::span mine(items + bucket_starts[bucket], items + bucket_starts[bucket + 1]);
    const int64_t first_key = bucket << shift;
    std::vector<int64_t> cursor(std::min(int64_t{1} << shift, keys - first_key));
    for (const Item& item : mine) ++cursor[item.key - first_key];
    std::exclusive_scan(cursor.begin(), cursor.end(), cursor.begin(), bucket_starts[bucket]);
    for (int64_t k = 0; k < std::ssize(cursor); ++k) starts.set(first_key + k, cursor[k]);
    for (const Item& item : mine) place(cursor[item.key - first_key]++, item.payload);
  });
  starts.set(keys, count);
}

}  // namespace sparsum::cpu
