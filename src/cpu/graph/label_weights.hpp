#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/math.hpp"

namespace sparsum::cpu {

/// Sums the weights of one row by label, in a hash table that is sized for the row.
class LabelWeights {
 public:
  struct Sum {
    int64_t weight = 0;
    int32_t label = -1;
  };

  static LabelWeights& of_this_thread() {
    thread_local LabelWeights table;
    return table;
  }

  /// Calls `feed(add)`, which calls `add(label, weight)` for at most `most` labels. Returns the
  /// sums. Whether a label is new cannot be predicted, so only a collision takes a branch.
  template <class Feed>
  [[gnu::always_inline]] std::span<const Sum> sums_of(int64_t most, const Feed& feed) {
    const int bits = std::min(bit_width(most) + (most < 256 ? 3 : 1), 31);
    if (table_.size() < size_t{1} << bits) table_.resize(size_t{1} << bits);
    if (std::ssize(sums_) <= most) {
      sums_.resize(most + 1);
      taken_.resize(most + 1);
    }
    Sum* const table = table_.data();
    Sum** const taken = taken_.data();
    size_t count = 0;
    feed([&](int32_t label, int64_t weight) __attribute__((always_inline)) {
      uint32_t slot = static_cast<uint32_t>(label) * 0x9e3779b1U >> (32 - bits);
      // One comparison finds that the slot is neither empty nor the label's.
      while (std::min<uint32_t>(table[slot].label ^ label, table[slot].label + 1) != 0) {
        slot = (slot + 1) & (UINT32_MAX >> (32 - bits));
      }
      taken[count] = table + slot;
      count += size_t{table[slot].label < 0};
      table[slot].label = label;
      table[slot].weight += weight;
    });
    for (size_t n = 0; n < count; ++n) sums_[n] = std::exchange(*taken[n], {});
    return {sums_.data(), count};
  }

 private:
  std::vector<Sum> table_;  ///< Empty between calls.
  std::vector<Sum*> taken_;
  std::vector<Sum> sums_;
};

}  // namespace sparsum::cpu
