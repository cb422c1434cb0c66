#pragma once

#include <memory>

#include "backend/spmv.hpp"
#include "core/arena.hpp"
#include "gpu/primitives/merge_path.hpp"

namespace sparsum::gpu {

int64_t spmv_scratch_bytes(const Csr& a, const Algebra& algebra);

/// The product straight from CSR. A row's columns may come in any order, and repeat.
void spmv(const Csr& a, const Values& values, const Algebra& algebra, const SpmvVectors& vectors,
          const Buffer& scratch);
/// The same, with scratch that the pattern keeps.
void spmv(const Csr& a, const Values& values, const Algebra& algebra, const SpmvVectors& vectors,
          Memo& memo);
/// The same, with a tiling by `spmv_path` that the caller keeps.
void spmv(const Csr& a, const Values& values, const Algebra& algebra, const SpmvVectors& vectors,
          Tiling& tiling);

// The steps of `spmv`, for a caller that has its own way to load the operands.

MergePath spmv_path(const Csr& a, DType dtype);
/// `program` lists spmv.cl and the files that it needs.
Module& load_spmv(Program program, const Csr& a, const Values& values, const Algebra& algebra,
                  const MergePath& path, bool replaces = false);

/// A kernel's argument must have the size of the values, even if it is not used.
inline const Element& gamma_of(const SpmvVectors& v) {
  return v.old == OldValue::replaced ? v.gamma : v.beta;
}

/// Finishes the rows that span several tiles. The module must include spmv_result.cl. `reads` are
/// the arguments for the program's EXPR_PARAMETERS.
template <class... Reads>
void join_rows(Module& module, const Tiling& tiling, const SpmvVectors& v, const Reads&... reads) {
  module.launch("join_rows", threads(tiling.tiles), tiling.cuts, tiling.tiles, tiling.carries, v.y,
                v.u, v.v, v.alpha, v.beta, gamma_of(v), v.scales, v.old, reads...);
}

template <class... Reads>
void multiply_tiles(Module& module, const Tiling& tiling, const Csr& a, const Values& values,
                    const SpmvVectors& v, const Reads&... reads) {
  module.launch("multiply_tiles", groups(tiling.tiles), tiling.cuts, a.offsets, a.columns,
                values.data, values.order, v.x, tiling.carries, tiling.arrivals, v.y, v.u, v.v,
                v.alpha, v.beta, gamma_of(v), v.scales, v.old, reads...);
  if (tiling.path.counters == 0) join_rows(module, tiling, v, reads...);
}

/// Whether neighbouring entries mostly fall on different cache lines of x, judging by samples.
bool scatters(const Csr& a, DType dtype);

/// Inspects the pattern and builds the layout that suits it. Throws `Arena::Full`.
std::unique_ptr<SpmvLayout> plan_spmv(const Csr& a, const Algebra& algebra, bool has_values,
                                      Arena& arena);

}  // namespace sparsum::gpu
