#pragma once

#include <optional>

#include "sparsum/matrix.hpp"

namespace sparsum {

struct AttentionOptions {
  /// The columns of `q`, `k` and `v` fall into this many equal runs, which attend separately.
  int64_t heads = 1;
  /// The factor of the dot products. The default is one over the square root of a head's width.
  std::optional<double> scale{};
};

/// Returns softmax(scale · Q Kᵀ) V, where the softmax runs over each row's entries in `pattern`. An
/// empty row gives zeros. The arrays have one real type, which may have 16 bits.
SPARSUM_API Array attention(const SparseMatrix& pattern, const Array& q, const Array& k,
                            const Array& v, const AttentionOptions& options = {});

}  // namespace sparsum
