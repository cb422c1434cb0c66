#pragma once

#include "solve/krylov/system.hpp"

namespace sparsum::krylov {

/// What a few passes over a matrix show of it.
struct Traits {
  /// This call is collective. `block` holds the diagonal of this process's rows.
  Traits(const System& system, const SparseMatrix& block);

  bool is_hermitian;
  bool has_zero_on_diagonal;
  /// Whether the diagonal is all positive or all negative, apart from rows that are all zero.
  bool has_one_sign;
  /// Whether most rows add up to nearly zero, and none is a hub. The errors of such a matrix spread
  /// slowly, which is what multigrid mends.
  bool is_like_a_mesh;
};

}  // namespace sparsum::krylov
