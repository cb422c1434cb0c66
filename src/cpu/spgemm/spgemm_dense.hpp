#pragma once

#include "backend/spgemm.hpp"

namespace sparsum::cpu {

/// Computes a product whose rows are short and collect many products in each entry, as in a
/// Galerkin product, or whose rows have only a few products, as in a road network. Returns nothing
/// for any other product, or if the memory limit is too low. The result has the same bits as that
/// of the general method.
std::optional<std::pair<Csr, Buffer>> spgemm_dense(const SpgemmOperands& operands,
                                                   const OperandValues& values);

}  // namespace sparsum::cpu
