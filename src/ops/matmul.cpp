#include "sparsum/matmul.hpp"

#include "core/error.hpp"
#include "core/handles.hpp"
#include "cpu/spmv.hpp"
#include "gpu/spmv.hpp"
#include "ops/backend.hpp"
#include "ops/dense_product.hpp"
#include "ops/transpose.hpp"

namespace sparsum {
namespace {

Array times_dense(const SparseMatrix& matrix, const Dense& x, const MatmulOptions& options,
                  bool from_left) {
  const Operation operation("matmul");
  const Matrix& a = unwrap(matrix);
  Runtime& runtime = a.runtime();
  const Algebra algebra{product_type(matrix.dtype(), x, options)};
  const DenseProduct product(*a.pattern, a.shape(), algebra.dtype, x, options, from_left);

  const ByRows rows = by_rows(a, algebra.dtype);
  const Buffer scratch =
      runtime.allocate(ON_BACKEND(runtime, spmv_scratch_bytes(rows.csr, algebra)));
  const bool apart = product.overwrites(x) || (a.values && product.overwrites(*a.values));
  return product.run(apart, [&](const SpmvVectors& vectors) {
    ON_BACKEND(runtime, spmv(rows.csr, rows.values, algebra, vectors, scratch));
  });
}

}  // namespace

Array matmul(const SparseMatrix& a, const Array& x, const MatmulOptions& options) {
  return times_dense(a, unwrap(x), options, false);
}

Array matmul(const Array& x, const SparseMatrix& a, const MatmulOptions& options) {
  return times_dense(a.T(), unwrap(x), options, true);
}

}  // namespace sparsum
