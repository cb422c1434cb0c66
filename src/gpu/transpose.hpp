#pragma once

#include "core/csr.hpp"

namespace sparsum::gpu {

/// The rows of `a` need not be sorted; those of the result are.
Transpose transpose(const Csr& a);

}  // namespace sparsum::gpu
