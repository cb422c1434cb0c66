// A matrix times a dense operand.
#include "sparsum/matmul.hpp"

#include "ops/dense_product.hpp"
#include "ops/product_rules.hpp"
#include "ops/results.hpp"
#include "ops/row_sums.hpp"

namespace sparsum {
namespace {

/// Makes the bare sums first, and from them the result.
Array with_options(const Matrix& a, const Dense& x, const MatmulOptions& options,
                   const ProductRules& rules, const Algebra& algebra, bool from_left) {
  if (options.fill && rules.reads_out()) {
    fail(ErrorKind::value, "with beta or accumulate, out keeps what fill would replace; give one");
  }
  DType dtype = rules.semiring.dtype;
  if (options.fill && !options.dtype && dtype != DType::boolean)
    dtype = promote(dtype, *options.fill);
  const Term fill = options.fill ? Term::scalar(*options.fill).fitted(dtype)
                                 : Term::literal(algebra.fold().identity, algebra.dtype).as(dtype);
  const DenseProduct product(*a.pattern, a.shape(), algebra.dtype, x, {}, from_left);
  const Elements sums(product.result());
  require_out(options.out, sums, dtype);
  const Term allows = allowed_by(options.mask, sums.without_values());
  const bool is_turned = from_left && x.rank == 2;

  const RowSums rows(a, algebra, options.mask.has_value());
  int64_t column = 0;
  product.run(false, [&](const SpmvVectors& vectors) {
    const Term row = Term::variable(Variable::i);
    const Term line = Term::scalar(column++);
    options.mask ? rows.run(vectors, allows.placed(is_turned ? line : row, is_turned ? row : line))
                 : rows.run(vectors);
  });

  const Term has_sum = both(allows, has_entries(rows.csr(), is_turned ? Variable::j : Variable::i));
  Term value = rules.finished(sums.value());
  Term otherwise = fill;
  if (rules.reads_out()) {
    const Elements out(unwrap(*options.out));
    otherwise = out.value();
    if (rules.scaling.old == OldValue::scaled) {
      otherwise = where(allows, Term::scalar(rules.scaling.beta, dtype) * otherwise, otherwise);
    }
    value = rules.joined(out, otherwise, value);
  }
  return std::get<Array>(produce(sums, true, where(has_sum, value, otherwise), options.out));
}

Array times_dense(const SparseMatrix& matrix, const Dense& x, const MatmulOptions& options,
                  bool from_left) {
  const Operation operation("matmul");
  Matrix a = from_left ? turned(unwrap(matrix)) : unwrap(matrix);
  const ProductRules rules(from_left ? x.dtype : matrix.dtype(),
                           from_left ? matrix.dtype() : x.dtype, a.runtime(), options);
  const TypedSemiring& semiring = rules.semiring;
  const Algebra algebra = from_left ? semiring.algebra.flipped() : semiring.algebra;
  if (!(from_left ? semiring.reads_y : semiring.reads_x)) {
    a = {a.pattern, std::nullopt, a.transposed};
  }
  if (options.mask || options.accumulate || options.fill || semiring.dtype != algebra.dtype) {
    return with_options(a, x, options, rules, algebra, from_left);
  }
  const DenseProduct product(*a.pattern, a.shape(), algebra.dtype, x, options, from_left);
  const RowSums rows(a, algebra, false);
  bool apart = product.overwrites(x) || (a.values && product.overwrites(*a.values));
  if (options.semiring) {
    for (const Step& step : steps_of(algebra.multiply())) {
      for (const Dense& bound : step.term->arrays) apart = apart || product.overwrites(bound);
    }
  }
  return product.run(apart, [&](const SpmvVectors& vectors) { rows.run(vectors); });
}

}  // namespace

Array matmul(const SparseMatrix& a, const Array& x, const MatmulOptions& options) {
  return times_dense(a, unwrap(x), options, false);
}

Array matmul(const Array& x, const SparseMatrix& a, const MatmulOptions& options) {
  return times_dense(a, unwrap(x), options, true);
}

}  // namespace sparsum
