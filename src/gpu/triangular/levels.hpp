#pragma once

#include "backend/triangular.hpp"

namespace sparsum::gpu {

/// A triangle's rows, sorted by level. Both vectors are int32.
struct Levels {
  explicit Levels(const Triangle& triangle);

  Dense rows;
  Dense of_rows;  ///< The level of each of those rows.
  int64_t count;
  int64_t entries;
  int64_t longest_row;
  int64_t longest_whole_row;  ///< With the entries outside the triangle.
};

}  // namespace sparsum::gpu
