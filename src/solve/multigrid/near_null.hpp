// The vectors that A maps nearly to zero. A smoother cannot reduce such errors, so the coarse
// levels must be able to represent them.
#pragma once

#include "solve/multigrid/level.hpp"

namespace sparsum::amg {

constexpr int64_t most_near_null_vectors = 32;

struct NearNull {
  static NearNull constant(Runtime& runtime, int64_t rows, DType dtype);

  bool is_scalar() const { return block_size == 1 && vectors.size() == 1; }

  /// The number of consecutive unknowns that belong to one node of the mesh.
  int64_t block_size = 1;
  std::vector<Dense> vectors{};
};

/// Checks the caller's arrays, of which at most one may be given. Without either, the vectors are
/// constant in each component. A `block_size` of zero is taken from the coordinates or the matrix.
NearNull near_null_of(const Level& finest, int64_t block_size, const std::optional<Array>& vectors,
                      const std::optional<Array>& coordinates);

/// The global index of a row.
inline Expr global_row(const LocalRows& a) { return position() + Expr::scalar(a.whole.first_row); }

}  // namespace sparsum::amg
