#pragma once

#include "backend/triangular.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {

/// A triangle's rows, sorted by level. Both vectors are int32.
struct Levels {
  Dense rows;
  Dense of_rows;             ///< The level of each of those rows.
  bool is_reversed = false;  ///< Whether the sweep starts with the last row and the highest level.
  int64_t count;
  int64_t entries;
  int64_t longest_row;
  int64_t longest_whole_row;  ///< With the entries outside the triangle.
};

Levels levels_of(const Triangle& triangle);

/// The levels of both triangles of a pattern. If it is symmetric, one search and one sort suffice,
/// because the upper triangle can take the lower one's levels in reverse.
std::pair<Levels, Levels> levels_of(const Triangle& lower, const Triangle& upper);

/// The kernels of layout.cl.
Module& layout_kernels(const Csr& pattern);

/// Rounds a number of lanes up to one that divides a warp.
int64_t in_warp(int64_t lanes);

}  // namespace sparsum::gpu
