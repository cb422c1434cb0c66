// SpMM and SDDMM on a caller's CSR matrix. The dense arrays have its type, and any strides.
#pragma once

#include "backend/scaling.hpp"
#include "engine/foreign.hpp"

namespace sparsum::dropin {

/// y = alpha · a · x + beta · y.
void multiply_dense(const Foreign& a, const Dense& x, const Dense& y, const Scaling& scaling);

/// c = alpha · left · right + beta · c, at the entries of c.
void sample_product(const Dense& left, const Dense& right, const Foreign& c,
                    const Scaling& scaling);

}  // namespace sparsum::dropin
