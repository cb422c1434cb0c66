#pragma once

#include "backend/gemm.hpp"

namespace sparsum::gpu {

void inner_products(const Gemm& gemm);
void combine_columns(const Gemm& gemm);

}  // namespace sparsum::gpu
