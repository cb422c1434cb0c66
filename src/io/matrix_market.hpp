// NIST's Matrix Market exchange format.
#pragma once

#include "io/triplets.hpp"
#include "sparsum/detail/sink.hpp"

namespace sparsum::io {

/// What the banner and the size line say.
struct MatrixMarketHeader {
  /// Reads up to the size line, and leaves the cursor on it.
  static MatrixMarketHeader parse(Lines& lines);

  bool is_vector = false;        ///< One column, whose index is left out.
  bool is_array = false;         ///< Values alone, column by column.
  std::optional<DType> dtype{};  ///< Empty for a pattern.
  Symmetry symmetry = Symmetry::general;
  MatrixShape shape{};
  int64_t records = 0;
};

/// Whether a banner comes before the first line of numbers.
bool has_matrix_market_banner(const Source& source);

Triplets read_matrix_market(const Source& source);

/// The banner's word.
std::string_view word_for(Symmetry symmetry);

/// Both are on the CPU, and the matrix is stored by rows.
void write_matrix_market(detail::Sink& sink, const SparseMatrix& matrix, Symmetry symmetry);
void write_matrix_market(detail::Sink& sink, const Array& array, Symmetry symmetry);

}  // namespace sparsum::io
