// A benchmark matrix with its operands and right answers, in the forms that the peers take.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sparsum/sparsum.hpp"

namespace bench {

/// A generator's specification, or "FILE*ENTRIES": a file below the data folder, repeated along
/// the diagonal with fresh random values until it has that many entries. "FILE*1" is one copy.
/// "grid:S" is a square grid's graph, and "vectors:N" two rows that hold N of 2N columns each.
/// With `keeps_repeats`, values that were equal stay equal, and those that differed still differ.
sparsum::SparseMatrix make_matrix(const std::string& specification, const std::string& data_folder,
                                  bool keeps_repeats = false);

/// The specification, or a tiled file's bare name.
std::string short_name(const std::string& specification);

struct Problem {
  Problem(const sparsum::SparseMatrix& matrix, bool with_transpose);

  sparsum::SparseMatrix a;
  int32_t rows;
  int32_t cols;
  std::span<const int32_t> offsets;
  std::span<const int32_t> columns;
  std::span<const double> values;

  /// Long enough for A, for Aᵀ, and for a block format's last block.
  sparsum::Array x;
  std::vector<double> product;
  std::vector<double> transposed_product;
};

/// A matrix in another format, with explicit zeros where the format needs them.
struct Padded {
  int32_t size;  ///< Of a block's side, or of a slice.
  sparsum::Array offsets;
  sparsum::Array columns;
  sparsum::Array values;
};

/// Block CSR with row-major blocks, for each block size that at most doubles the values.
std::vector<Padded> block_forms(const Problem& problem);

/// Sliced ELL, unless that would more than triple the values.
std::optional<Padded> sliced_ell(const Problem& a, int32_t slice);

}  // namespace bench
