// One list of patterns for every operation to be run through.
#include <algorithm>
#include <numeric>

#include "support/reference.hpp"

namespace sparsum::test {
namespace {

using Row = std::vector<int32_t>;

class Dice {
 public:
  int32_t below(int32_t bound) {
    return static_cast<int32_t>(random_() % static_cast<unsigned>(bound));
  }

  /// Mostly small, now and then up to `bound`.
  int32_t skewed(int32_t bound) { return below(1 + below(1 + below(1 + below(bound)))); }

  Row row(int32_t length, int32_t low, int32_t high) {
    Row columns(length);
    for (int32_t& column : columns) column = low + below(high - low);
    return columns;
  }

 private:
  std::minstd_rand random_{1};
};

Row run(int32_t first, int32_t length) {
  Row columns(length);
  std::iota(columns.begin(), columns.end(), first);
  return columns;
}

HostPattern make(const std::string& name, int32_t rows, int32_t cols,
                 const std::function<Row(int32_t, Dice&)>& row_of) {
  HostPattern pattern{.name = name, .cols = cols};
  Dice dice;
  for (int32_t row = 0; row < rows; ++row) pattern.add_row(row_of(row, dice));
  return pattern;
}

HostPattern empty(const std::string& name, int32_t rows, int32_t cols) {
  return make(name, rows, cols, [](int32_t, Dice&) { return Row{}; });
}

/// The five-point stencil, with a dense block for each entry.
HostPattern stencil(const std::string& name, int32_t side, int32_t block) {
  return make(name, side * side * block, side * side * block, [=](int32_t row, Dice&) {
    const int32_t point = row / block;
    Row columns;
    for (const int32_t other : {point - side, point - 1, point, point + 1, point + side}) {
      const bool in_line = other % side == point % side || other / side == point / side;
      if (other < 0 || other >= side * side || !in_line) continue;
      std::ranges::copy(run(other * block, block), std::back_inserter(columns));
    }
    return columns;
  });
}

HostPattern band(const std::string& name, int32_t rows, int32_t longest, int32_t reach) {
  return make(name, rows, rows, [=](int32_t row, Dice& dice) {
    return dice.row(1 + dice.below(longest), std::max(row - reach, 0), std::min(row + reach, rows));
  });
}

HostPattern power_law(const std::string& name, int32_t rows, int32_t cols, int32_t longest) {
  return make(name, rows, cols, [=](int32_t, Dice& dice) {
    Row columns(dice.skewed(longest));
    // The factor spreads the busy columns over all of x.
    for (int32_t& column : columns) {
      column = static_cast<int32_t>(int64_t{dice.skewed(cols)} * 7919 % cols);
    }
    return columns;
  });
}

}  // namespace

const std::vector<HostPattern>& awkward_patterns() {
  static const std::vector<HostPattern> patterns = {
      empty("0 x 0", 0, 0),
      empty("0 x 4", 0, 4),
      empty("4 x 0", 4, 0),
      empty("no entries", 5, 3),
      make("1 x 1", 1, 1, [](int32_t, Dice&) { return Row{0}; }),
      make("one row", 1, 4100, [](int32_t, Dice&) { return run(0, 4100); }),
      make("one column", 2100, 1, [](int32_t, Dice&) { return Row{0}; }),
      make("dense", 35, 70, [](int32_t, Dice&) { return run(0, 70); }),
      make("nearly empty", 4000, 9,
           [](int32_t row, Dice&) { return row % 1999 == 1 ? run(2, 5) : Row{}; }),
      make("staircase", 70, 70, [](int32_t row, Dice&) { return run(0, row); }),
      make("long between empty", 40, 2000,
           [](int32_t row, Dice& dice) { return dice.row(row % 13 == 0 ? 2500 : 0, 0, 2000); }),
      stencil("blocks", 9, 3),
      band("band", 300, 20, 40),
      power_law("power law", 150, 500, 400),
  };
  return patterns;
}

const std::vector<HostPattern>& large_patterns() {
  static const std::vector<HostPattern> patterns = {
      make("giant row", 3, 700'000,
           [](int32_t row, Dice&) { return run(row, row == 1 ? 650'000 : 2); }),
      make("giant rows", 5, 300'000,
           [](int32_t, Dice& dice) { return dice.row(sized(90'000, 20'000), 0, 300'000); }),
      make("million empty rows", sized(1'000'000, 50'000), 10,
           [](int32_t row, Dice&) {
             return row % sized(400'000, 20'000) == 7 ? run(0, 10) : Row{};
           }),
      make("every length", 600, 100'000,
           [](int32_t row, Dice& dice) { return dice.row(row, 0, 100'000); }),
      make("busy column", sized(200'000, 40'000), 2'000'000,
           [](int32_t, Dice& dice) { return Row{5, dice.below(2'000'000)}; }),
      make("rows of 254", 700, 254, [](int32_t, Dice&) { return run(0, 254); }),
      make("rows of 255", 700, 255, [](int32_t, Dice&) { return run(0, 255); }),
      make("diagonal", sized(200'000, 40'000), 200'000,
           [](int32_t row, Dice&) { return Row{row}; }),
      stencil("large stencil", 300, 1),
      stencil("large blocks", 70, 3),
      band("large band", 20'000, 48, 300),
      power_law("large power law", 5000, 150'001, 1500),
      make("uniform", 150'000, 3'000'000,
           [](int32_t, Dice& dice) { return dice.row(12, 0, 3'000'000); }),
  };
  return patterns;
}

const HostPattern& pattern_named(std::string_view name) {
  const auto& small = awkward_patterns();
  const auto found = std::ranges::find(small, name, &HostPattern::name);
  return found != small.end() ? *found
                              : *std::ranges::find(large_patterns(), name, &HostPattern::name);
}

}  // namespace sparsum::test
