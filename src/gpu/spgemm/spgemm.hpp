#pragma once

#include "backend/spgemm.hpp"

namespace sparsum::gpu {

/// Counts the entries of the product without storing them.
int64_t count_product(const SpgemmOperands& operands);

/// A product whose entries have been counted.
struct CountedProduct {
  int64_t entries;
  /// Writes the product's pattern, for which the caller has made room, and its values.
  std::function<void(const Csr&, const OperandValues&, const Buffer&)> write;
};
CountedProduct count_rows(const SpgemmOperands& operands, DType dtype);

/// The product's pattern and values. There is no old value for the scaling to read.
std::pair<Csr, Buffer> spgemm(const SpgemmOperands& operands, const OperandValues& values);

/// Runs the symbolic phase. The memory limit applies during the call, and to what the layout keeps.
std::unique_ptr<SpgemmLayout> plan_spgemm(const SpgemmOperands& operands, const Algebra& algebra);

}  // namespace sparsum::gpu
