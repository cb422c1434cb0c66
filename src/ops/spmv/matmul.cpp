// A matrix times a dense operand.
#include "sparsum/matmul.hpp"

#include <fmt/ranges.h>

#include "ops/base/operands.hpp"
#include "ops/base/product_rules.hpp"
#include "ops/base/results.hpp"
#include "ops/edges/narrow_products.hpp"
#include "ops/masked/masked.hpp"
#include "ops/spmv/dense_product.hpp"
#include "ops/spmv/row_sums.hpp"
#include "ops/spmv/wide_sums.hpp"
#include "ops/structure/transpose.hpp"

namespace sparsum {
namespace {

bool is_wide(const Dense& x, bool from_left) {
  return x.rank == 2 && x.shape[from_left ? 0 : 1] > 1;
}

/// Multiplies all columns in one pass over the matrix.
Array multiply_whole(const DenseProduct& product, const Matrix& a, const Algebra& algebra,
                     bool apart, const Buffer& winners = {}) {
  return product.run_whole(apart, [&](SpmmArrays arrays) {
    arrays.winners = winners;
    sum_wide_rows(a, algebra, arrays);
  });
}

Array multiply(const DenseProduct& product, const Matrix& a, const Algebra& algebra, bool wide,
               bool apart) {
  if (wide) return multiply_whole(product, a, algebra, apart);
  return product.run(apart, [&](const SpmvVectors& vectors) { sum_rows(a, algebra, vectors); });
}

/// Computes a masked product one column at a time. With `is_transposed`, the result is transposed,
/// so each column is one of its rows.
void multiply_where(const Expr& allows, const DenseProduct& product, const Matrix& a,
                    const Algebra& algebra, bool is_transposed) {
  int64_t column = 0;
  product.run(false, [&](const SpmvVectors& vectors) {
    const Expr row = Expr::variable(Variable::i);
    const Expr line = Expr::scalar(column++);
    sum_rows_where(is_transposed ? allows.placed(line, row) : allows.placed(row, line), a, algebra,
                   vectors);
  });
}

/// Returns the winners, in the shape of the result.
Dense multiply_with_winners(const DenseProduct& product, const Matrix& a, const Algebra& algebra,
                            bool is_transposed) {
  const Dense sums = is_transposed ? product.result().transposed() : product.result();
  Dense winners = Dense::allocate(a.runtime(), sums.public_shape(), DType::int32);
  multiply_whole(product, a, algebra, false, winners.buffer);
  return is_transposed ? winners.transposed() : winners;
}

void check_winners(const Dense& winners, const Dense& result, const MatmulOptions& options) {
  const Monoid monoid = options.semiring.value_or("plus_times").add;
  if (monoid.identity || (monoid.op.text != "min" && monoid.op.text != "max")) {
    fail(ErrorKind::value, "only sums by min or max have winners");
  }
  require_same_device("the result", result.runtime(), "winners", winners.runtime());
  if (winners.dtype != DType::int32) {
    fail(ErrorKind::type, "winners must be int32, not {}", name_of(winners.dtype));
  }
  if (winners.public_shape() != result.public_shape()) {
    fail(ErrorKind::value, "the result has shape ({}), but winners has ({})",
         fmt::join(result.public_shape(), ", "), fmt::join(winners.public_shape(), ", "));
  }
  require_writable("winners", winners);
  if (options.out && overlap(winners, unwrap(*options.out))) {
    fail(ErrorKind::value, "winners overlaps out");
  }
}

/// Computes the plain sums first, and then applies the options to them.
Array with_options(const Matrix& a, const Dense& x, const MatmulOptions& options,
                   const ProductRules& rules, const Algebra& algebra, bool from_left) {
  if (options.fill && rules.reads_out()) {
    fail(ErrorKind::value, "with beta or accumulate, out keeps what fill would replace; give one");
  }
  DType dtype = rules.semiring.dtype;
  if (options.fill && !options.dtype && dtype != DType::boolean)
    dtype = promote(dtype, *options.fill);
  const Expr fill = options.fill ? Expr::scalar(*options.fill).fitted(dtype)
                                 : Expr::literal(algebra.fold().identity, algebra.dtype).as(dtype);
  const DenseProduct product(*a.pattern, a.shape(), algebra.dtype, x, {}, from_left);
  const Elements sums(product.result());
  require_out(options.out, sums, dtype);
  if (options.out) require_apart("out", unwrap(*options.out), *a.pattern);
  const Expr allows = allowed_by(options.mask, sums.without_values());
  const bool is_transposed = from_left && x.rank == 2;

  std::optional<Dense> winners;
  if (options.winners) {
    check_winners(unwrap(*options.winners), *sums.array, options);
    require_apart("winners", unwrap(*options.winners), *a.pattern);
    winners = multiply_with_winners(product, a, algebra, is_transposed);
    if (options.mask) map_into(*winners, sums.placed(where(allows, each(*winners), -1)));
  } else if (options.mask) {
    multiply_where(allows, product, a, algebra, is_transposed);
  } else {
    multiply(product, a, algebra, is_wide(x, from_left), false);
  }
  const Expr has_sum = both(allows, has_entries(a, is_transposed ? Variable::j : Variable::i));
  Expr value = rules.finished(sums.value());
  Expr otherwise = fill;
  if (rules.reads_out()) {
    const Elements out(unwrap(*options.out));
    otherwise = out.value();
    if (rules.scaling.old == OldValue::scaled) {
      otherwise = where(allows, Expr::scalar(rules.scaling.beta, dtype) * otherwise, otherwise);
    }
    value = rules.joined(out, otherwise, value);
  }
  const Container result = produce(sums, true, where(has_sum, value, otherwise), options.out);
  if (winners) deliver(*winners, options.winners);
  return std::get<Array>(result);
}

Array times_dense(const SparseMatrix& matrix, const Array& dense, const MatmulOptions& options,
                  bool from_left) {
  return operation("matmul", [&]() -> Array {
    if (is_narrow(dense.dtype()) || is_narrow(matrix.dtype().value_or(DType::boolean)))
      return narrow_product(matrix, dense, options, from_left);
    const Dense& x = unwrap(dense);
    Matrix a = from_left ? transpose_of(unwrap(matrix)) : unwrap(matrix);
    const ProductRules rules(from_left ? x.dtype : matrix.dtype(),
                             from_left ? matrix.dtype() : x.dtype, a.runtime(), options);
    const TypedSemiring& semiring = rules.semiring;
    Algebra algebra = semiring.algebra;
    if (!(from_left ? semiring.reads_y : semiring.reads_x)) {
      a = {a.pattern, std::nullopt, a.transposed};
      if (semiring.reads_x || semiring.reads_y) algebra = semiring.on_ones();
    }
    if (from_left) algebra = algebra.flipped();
    if (options.mask || options.accumulate || options.fill || options.winners ||
        semiring.dtype != algebra.dtype) {
      return with_options(a, x, options, rules, algebra, from_left);
    }
    const DenseProduct product(*a.pattern, a.shape(), algebra.dtype, x, options, from_left);
    const bool apart = product.overwrites(x) || (a.values && product.overwrites(*a.values)) ||
                       (options.semiring && reads(algebra.multiply(), product.result()));
    return multiply(product, a, algebra, is_wide(x, from_left), apart);
  });
}

}  // namespace

Array matmul(const SparseMatrix& a, const Array& x, const MatmulOptions& options) {
  return times_dense(a, x, options, false);
}

Array matmul(const Array& x, const SparseMatrix& a, const MatmulOptions& options) {
  return times_dense(a, x, options, true);
}

}  // namespace sparsum
