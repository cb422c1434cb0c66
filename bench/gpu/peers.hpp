#pragma once

#include "suite.hpp"

namespace bench {

/// `a` is the problem's matrix on the first CUDA device.
void enter_cusparse(const Problem& problem, const sparsum::SparseMatrix& a, Field& field);
std::string cusparse_version();

}  // namespace bench
