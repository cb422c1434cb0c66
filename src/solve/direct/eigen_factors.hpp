// Complete sparse factorisations by Eigen. The matrix must already be ordered and scaled. It is on
// the host, in float64 or complex128, and has fewer than 2^31 entries.
#pragma once

#include "backend/triangular.hpp"

namespace sparsum::krylov {

struct HostFactors {
  Substitution solve;
  int64_t nnz;
  bool is_definite = false;
};

/// Both return nothing if a pivot is zero. `factor_ldl` reads the lower triangle of a Hermitian
/// matrix, and does not pivot.
std::optional<HostFactors> factor_ldl(const Compressed& a);
std::optional<HostFactors> factor_lu(const Compressed& a);

}  // namespace sparsum::krylov
