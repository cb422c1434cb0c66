#pragma once

#include "solve/krylov/system.hpp"

namespace sparsum::krylov {

/// What a few passes over a matrix show of it.
struct Traits {
  /// This call is collective. `block` holds the diagonal of this process's rows.
  Traits(const System& system, const SparseMatrix& block);

  bool is_hermitian;
  bool has_zero_on_diagonal;
  bool has_one_sign;  ///< Whether the diagonal is all positive or all negative.
};

}  // namespace sparsum::krylov
