#pragma once

#include "backend/spmm.hpp"
#include "core/memo.hpp"

namespace sparsum::gpu {

/// The pattern's `memo`, if given, keeps the scratch for later calls.
void spmm(const Csr& a, const Values& values, const Algebra& algebra, const SpmmArrays& arrays,
          Memo* memo = nullptr);

/// The pattern must have at least one entry.
void sddmm(const Csr& pattern, const Algebra& algebra, const SddmmArrays& arrays,
           Memo* memo = nullptr);

}  // namespace sparsum::gpu
