#pragma once

#include "backend/spgemm.hpp"

namespace sparsum::gpu {

/// Returns a plan for c = a · b that lists every scalar product, at four bytes each. Running it
/// takes one launch and no search. Returns null if the list and its making do not fit in `room`
/// bytes or on the device, or if the list's fields are too narrow for the operands.
std::unique_ptr<SpgemmLayout> list_products(const Csr& a, const Csr& b, const Csr& c, int64_t room);

}  // namespace sparsum::gpu
