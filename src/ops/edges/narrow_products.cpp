#include "ops/edges/narrow_products.hpp"

#include "ops/primitives/copy.hpp"
#include "ops/structure/transpose.hpp"

namespace sparsum {
namespace {

bool has_no_rules(const auto& options) {
  return !options.semiring && !options.alpha && !options.beta && !options.accumulate &&
         !options.dtype && !options.out;
}

Array in_float32(const Array& x) { return x.astype(widened(x.dtype())); }

/// A vector becomes a column.
Array by_rows_of(const Dense& x) { return wrap(contiguous_as(x, x.dtype)); }

}  // namespace

Edges edges_of(const Matrix& a) {
  if (!a.transposed)
    return {wrap(a.pattern->csr().offset_array()), wrap(a.pattern->csr().column_array())};
  const auto& [csr, order] = a.pattern->transpose([](const Csr& own) { return transpose(own); });
  return {wrap(csr.offset_array()), wrap(csr.column_array()),
          wrap(Dense::vector(order, csr.nnz, csr.offset_type))};
}

Array narrow_product(const SparseMatrix& a, const Array& x, const MatmulOptions& options,
                     bool from_left) {
  const SparseMatrix left = from_left ? a.T() : a;
  const Dense right = from_left ? unwrap_any(x).transposed() : unwrap_any(x);
  // The general product also reports operands that do not fit each other.
  if (!has_no_rules(options) || options.mask || options.fill || options.winners ||
      a.dtype().value_or(x.dtype()) != x.dtype() || a.device() != x.device() ||
      left.cols() != right.shape[0]) {
    const SparseMatrix wide = a.dtype() ? a.astype(widened(*a.dtype())) : a;
    return from_left ? matmul(in_float32(x), wide, options) : matmul(wide, in_float32(x), options);
  }
  Shape shape = right.public_shape();
  shape[0] = left.rows();
  const Dense y = Dense::allocate_any(right.runtime(), shape, x.dtype());
  detail::aggregate(edges_of(unwrap_any(left)),
                    {Aggregation::By::sum, a.values(), by_rows_of(right), wrap(y)});
  return wrap(from_left ? contiguous_as(y.transposed(), y.dtype) : y);
}

SparseMatrix narrow_samples(const Array& a, const Array& b, const SparseMatmulOptions& options) {
  const Dense& left = unwrap_any(a);
  const Dense& right = unwrap_any(b);
  const bool is_plain = options.mask && !options.mask->where && !options.mask->complement;
  const auto* const mask = is_plain ? std::get_if<SparseMatrix>(&options.mask->source) : nullptr;
  if (!has_no_rules(options) || options.top_k || options.threshold || options.memory_limit ||
      mask == nullptr || a.dtype() != b.dtype() || left.rank + right.rank < 4 ||
      left.shape[1] != right.shape[0] ||
      mask->shape() != MatrixShape{left.shape[0], right.shape[1]} || mask->device() != a.device() ||
      mask->device() != b.device()) {
    return matmul(in_float32(a), in_float32(b), options);
  }
  Matrix result = unwrap_any(*mask);
  result.values = Dense::allocate_any(left.runtime(), {mask->nnz()}, a.dtype());
  result.conjugated = false;
  const Array rows = by_rows_of(left);
  const Array columns = by_rows_of(right.transposed());
  detail::sample(edges_of({result.pattern}),
                 {result.transposed ? columns : rows, result.transposed ? rows : columns,
                  wrap(*result.values)});
  return wrap(result);
}

}  // namespace sparsum
