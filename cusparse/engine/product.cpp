#include "engine/product.hpp"

#include "ops/spgemm/spgemm_product.hpp"
#include "sparsum/spgemm.hpp"

namespace sparsum::dropin {
namespace {

bool is_same(const Buffer& a, const Buffer& b) {
  if (!a || !b) return !a && !b;
  return a.allocation->block.handle == b.allocation->block.handle && a.offset == b.offset;
}

bool is_same(const Foreign& a, const Foreign& b) {
  return a.rows == b.rows && a.cols == b.cols && a.base == b.base && is_same(a.starts, b.starts) &&
         is_same(a.columns, b.columns) && is_same(a.values, b.values);
}

}  // namespace

SparseProduct::SparseProduct(const Foreign& a, const Foreign& b, int base, int64_t products)
    : rows_(a.rows) {
  const bool is_square = is_same(a, b) && a.base == 0 && base == 0;
  const int64_t most_entries = std::min(products, a.rows * b.cols);
  const bool keeps_operands = most_entries > 4 * (a.nnz + (is_square ? 0 : b.nnz));
  const auto factor = [&](const Csr& csr, const Foreign& given) {
    const SparseMatrix view = canonical(csr, given);
    return keeps_operands ? view.copy() : view;
  };
  const SparseMatrix left = factor(rebased(a, 0, a.base), a);
  const SparseMatrix right = is_square ? left : factor(rebased(b, a.base, base), b);
  if (keeps_operands) {
    const Product product(unwrap(left), unwrap(right), a.dtype, std::nullopt);
    const SpgemmOperand first = product.factor(product.a);
    const SpgemmOperand second = product.factor(product.b);
    counted_ = gpu::count_rows({first.csr, second.csr, product.allowance.rest()}, a.dtype);
    values_ = {a.dtype, first.values, second.values};
  } else {
    result_ = result_of(matmul(left, right));
  }
  check_countable(entries(), base);
}

void SparseProduct::store(const Foreign& to, const Scalar& alpha, const Scalar& beta) const {
  if (result_) {
    store_offsets(to, *result_);
    return store_entries(to, *result_, alpha, beta);
  }
  const Csr c{to.rows, to.cols + to.base, entries(), DType::int32, to.starts, to.columns};
  OperandValues values = values_;
  values.scaling = Scaling::of(alpha, beta, to.dtype);
  counted_.write(c, values, to.values);
  if (to.base != 0) store_offsets(to, {c, false});
}

}  // namespace sparsum::dropin
