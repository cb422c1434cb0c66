#pragma once

#include "core/csr.hpp"

namespace sparsum::gpu {

Csr transpose(const Csr& a, const Cargo& cargo);

}  // namespace sparsum::gpu
