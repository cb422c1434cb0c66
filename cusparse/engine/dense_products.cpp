#include "engine/dense_products.hpp"

#include "gpu/spmm/spmm.hpp"
#include "ops/spmv/dense_product.hpp"

namespace sparsum::dropin {

void multiply_dense(const Foreign& a, const Dense& x, const Dense& y, const Scaling& scaling) {
  gpu::spmm(rebased(a, 0, 0), {a.values}, a.dtype, {scaling, with_plain_rows(x, a.dtype), y});
}

void sample_product(const Dense& left, const Dense& right, const Foreign& c,
                    const Scaling& scaling) {
  gpu::sddmm(rebased(c, 0, 0), c.dtype,
             {scaling, with_plain_rows(left, c.dtype), with_plain_rows(right.transposed(), c.dtype),
              c.values});
}

}  // namespace sparsum::dropin
