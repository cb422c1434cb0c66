#pragma once

#include <optional>
#include <variant>

#include "sparsum/algebra.hpp"
#include "sparsum/vector.hpp"

namespace sparsum {

/// Any of the three handles that hold values.
using Container = std::variant<Array, SparseVector, SparseMatrix>;

struct MaskOptions {
  /// What an entry's value must satisfy, such as "positive" or "x > 0.5". By default every entry
  /// of a sparse mask counts, and the nonzero elements of a dense one.
  std::optional<Operator> where{};
  /// Allows just the other positions, absent ones among them.
  bool complement = false;
};

/// The positions that an operation may write. It has the shape of the result.
struct Mask : MaskOptions {
  template <std::convertible_to<Container> Source>
  Mask(Source source, MaskOptions options = {})
      : MaskOptions(std::move(options)), source(std::move(source)) {}

  Container source;
};

}  // namespace sparsum
