#pragma once

#include "backend/structure.hpp"
#include "solve/order/adjacency.hpp"

namespace sparsum::krylov {

/// An assignment of rows to columns, with the largest product of the assigned magnitudes.
struct Matching {
  /// A rough matching rounds the magnitudes to powers of two. The many ties shorten its searches,
  /// and its scales are powers of two as well.
  enum Kind { best, rough };

  /// The magnitudes are finite, of type float64, and on the host.
  Matching(const Compressed& magnitudes, Kind kind);

  /// The row of each column. Rows and columns that cannot be matched are paired in order.
  Order rows;
  std::optional<int32_t> unmatched_row;
  /// The base-2 logarithms of the scales of `DiagonalMatching`.
  std::vector<double> row_exponents;
  std::vector<double> column_exponents;
};

}  // namespace sparsum::krylov
