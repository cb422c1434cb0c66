// A radix sort of one bucket of triplets, from the lowest digit. It sorts only on the bits that are
// needed for the bucket's range of columns and range of rows.
#include "cpu/primitives/sort.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

namespace sparsum::cpu {
namespace {

constexpr size_t shortest_for_radix = 128;
constexpr int least_digit_bits = 8;
constexpr int most_digit_bits = 13;

/// Some bits of a key's distance from the lowest row with the lowest column.
struct Digit {
  int64_t of(int64_t key) const { return (key - lowest) >> shift & mask; }

  int64_t lowest = 0;
  int shift = 0;
  int64_t mask = 0;
  int64_t values = 0;  ///< The digit is below this.
};

class Digits {
 public:
  FOR_EACH_PROCESSOR static Digits of(std::span<const Keyed> items, int column_bits) {
    const int64_t column_mask = (int64_t{1} << column_bits) - 1;
    int32_t low_row = INT32_MAX;
    int32_t high_row = 0;
    int32_t low_column = INT32_MAX;
    int32_t high_column = 0;
    for (const Keyed& item : items) {
      const auto row = static_cast<int32_t>(static_cast<uint64_t>(item.key) >> column_bits);
      const auto column = static_cast<int32_t>(item.key & column_mask);
      low_row = std::min(low_row, row);
      high_row = std::max(high_row, row);
      low_column = std::min(low_column, column);
      high_column = std::max(high_column, column);
    }
    const int64_t lowest = int64_t{low_row} << column_bits | low_column;
    const int widest = std::clamp(bit_width(std::ssize(items)), least_digit_bits, most_digit_bits);
    Digits digits;
    digits.cut(lowest, 0, high_column - low_column, widest);
    digits.cut(lowest, column_bits, high_row - low_row, widest);
    return digits;
  }

  std::span<const Digit> list() const { return std::span(list_).first(count_); }

 private:
  /// Adds the digits of a field that starts at bit `shift` and holds values up to `largest`.
  void cut(int64_t lowest, int shift, int64_t largest, int widest) {
    for (int64_t passes = ceil_div(bit_width(largest), widest); passes > 0; --passes) {
      const auto bits = static_cast<int>(ceil_div(bit_width(largest), passes));
      const int64_t mask = (int64_t{1} << bits) - 1;
      list_[count_++] = {lowest, shift, mask, std::min(mask, largest) + 1};
      shift += bits;
      largest >>= bits;
    }
  }

  std::array<Digit, 2 * ceil_div(31, least_digit_bits)> list_;
  size_t count_ = 0;
};

/// Each pass also counts the next pass's digit.
FOR_EACH_PROCESSOR void radix_sort(std::span<Keyed> items, Keyed* other,
                                   std::span<const Digit> digits) {
  std::array<std::array<uint32_t, 1 << most_digit_bits>, 2> counters;
  uint32_t* cursors = counters[0].data();
  uint32_t* counts = counters[1].data();
  const Digit first = digits.front();
  std::fill_n(cursors, first.values, 0);
  for (const Keyed& item : items) ++cursors[first.of(item.key)];

  Keyed* from = items.data();
  for (size_t pass = 0; pass < digits.size(); ++pass) {
    const Digit digit = digits[pass];
    const Digit next = pass + 1 < digits.size() ? digits[pass + 1] : Digit{};
    std::exclusive_scan(cursors, cursors + digit.values, cursors, uint32_t{0});
    std::fill_n(counts, next.values, 0);
    for (const Keyed& item : std::span(from, items.size())) {
      const int64_t key = item.key;
      std::memcpy(other + cursors[digit.of(key)]++, &item, sizeof item);
      if (next.values > 0) ++counts[next.of(key)];
    }
    std::swap(from, other);
    std::swap(cursors, counts);
  }
  if (from != items.data()) std::copy_n(from, items.size(), items.data());
}

}  // namespace

void sort_positions(std::span<Keyed> items, int column_bits, Runtime& runtime) {
  if (std::ranges::is_sorted(items, {}, &Keyed::key)) return;
  if (items.size() < shortest_for_radix || items.size() > UINT32_MAX) {
    std::ranges::stable_sort(items, {}, &Keyed::key);
    return;
  }
  // Sizes are rounded up to a few values, so that the pool returns a block that is still cached.
  const int64_t count = std::ssize(items);
  const Buffer other = runtime.allocate<Keyed>(
      round_up(count, std::min<int64_t>(int64_t{1} << bit_width(count), 1 << 15)));
  radix_sort(items, other.as<Keyed>(), Digits::of(items, column_bits).list());
}

FOR_EACH_PROCESSOR int64_t count_repeats(std::span<const Keyed> items) {
  int64_t repeats = 0;
  for (size_t i = 1; i < items.size(); ++i) repeats += int64_t{items[i].key == items[i - 1].key};
  return repeats;
}

}  // namespace sparsum::cpu
