#pragma once

#include "engine/foreign.hpp"
#include "gpu/spgemm/spgemm.hpp"

namespace sparsum::dropin {

/// The product of two of a caller's matrices. The caller makes room for the result only once it
/// knows the number of entries, and may have changed or freed the operands by then. So this object
/// holds either the result or a copy of the operands, whichever is likely to be smaller.
class SparseProduct {
 public:
  /// The result's indices count from `base`. `products` is the number of scalar products.
  SparseProduct(const Foreign& a, const Foreign& b, int base, int64_t products);

  int64_t rows() const { return rows_; }
  int64_t entries() const { return result_ ? result_->csr.nnz : counted_.entries; }
  /// Writes alpha · a · b + beta · to, in the product's pattern.
  void store(const Foreign& to, const Scalar& alpha, const Scalar& beta) const;

 private:
  int64_t rows_;
  std::optional<Result> result_;
  gpu::CountedProduct counted_{};
  OperandValues values_;
};

}  // namespace sparsum::dropin
