#pragma once

#include <optional>

#include "core/csr.hpp"

namespace sparsum::cpu {

/// See `assemble` in ops/assemble.hpp.
std::pair<Csr, std::optional<Dense>> assemble(int64_t rows, int64_t cols, const Dense& row_indices,
                                              const Dense& column_indices,
                                              const std::optional<Dense>& values);

}  // namespace sparsum::cpu
