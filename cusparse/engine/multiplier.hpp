#pragma once

#include "engine/follower.hpp"
#include "engine/foreign.hpp"
#include "gpu/primitives/segments.hpp"
#include "gpu/spmv/spmv.hpp"

namespace sparsum::dropin {

/// SpMV with a caller's pattern, one product at a time. The values may change between products.
class Multiplier {
 public:
  /// If `repeats` is true, the constructor spends time and memory to make later products faster.
  Multiplier(const Foreign& given, bool transposes, bool repeats);

  /// `alpha` and `beta`, if given, are on the device and replace the vectors' scaling.
  void run(const Buffer& values, bool conjugates, const SpmvVectors& vectors,
           const Buffer& alpha = {}, const Buffer& beta = {});

 private:
  void compress_without_waiting(const Foreign& a);
  /// Returns a copy of the COO positions sorted by row, and sets `order_`.
  Foreign sorted(Foreign a);
  void build_transpose(const Foreign& a, bool repeats);

  DType dtype_;
  Csr csr_;
  int32_t base_;  ///< The number of the first column, and in COO of the first row.
  /// For COO, each entry's row. The offsets of `csr_` are valid unless `disorder_` is set.
  Buffer row_of_;
  gpu::Flag disorder_{};
  gpu::Tiling tiling_;
  /// For a transpose or a sorted copy, the index of each value in the caller's array.
  Buffer order_;
  /// A copy of the values in the transpose's order, used if reads through `order_` are scattered.
  std::optional<Follower> follower_;
};

}  // namespace sparsum::dropin
