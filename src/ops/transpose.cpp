#include "ops/transpose.hpp"

#include "core/dtype.hpp"
#include "cpu/transpose.hpp"
#include "gpu/transpose.hpp"
#include "ops/backend.hpp"
#include "ops/copy.hpp"

namespace sparsum {

Transpose transpose(const Csr& a) { return ON_BACKEND(a.runtime(), transpose(a)); }

ByRows by_rows(const Matrix& matrix, DType dtype) {
  Values values;
  if (matrix.values) {
    values.data = contiguous_as(*matrix.values, dtype).buffer;
    values.conjugate = matrix.conjugated && kind_of(dtype) == Kind::complex;
  }
  if (!matrix.transposed) return {matrix.pattern->csr(), std::move(values)};
  const Transpose& kept = matrix.pattern->transpose([](const Csr& a) { return transpose(a); });
  if (values.data) {
    values.order = kept.order;
    values.order_type = kept.csr.offset_type;
  }
  return {kept.csr, std::move(values)};
}

}  // namespace sparsum
