// The second stage of a stable, parallel sort, which sorts each of the `Buckets` within the cache.
#pragma once

#include "cpu/primitives/buckets.hpp"

namespace sparsum::cpu {

/// A triplet. The key is its position, and the payload is its value's bits or its input index.
struct Keyed {
  int64_t key;
  int64_t payload;
};

/// A stable sort, on one thread, by keys whose low `column_bits` are a column.
void sort_positions(std::span<Keyed> items, int column_bits, Runtime& runtime);

/// Returns the number of items that have the key of the item before them.
int64_t count_repeats(std::span<const Keyed> items);

}  // namespace sparsum::cpu
