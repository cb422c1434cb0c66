#pragma once

#include "core/csr.hpp"

namespace sparsum::cpu {

Csr transpose(const Csr& a, const Cargo& cargo);

}  // namespace sparsum::cpu
