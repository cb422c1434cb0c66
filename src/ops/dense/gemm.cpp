// The product of two dense arrays.
#include "ops/dense/gemm.hpp"

#include <fmt/ranges.h>

#include "core/error.hpp"
#include "cpu/dense/gemm.hpp"
#include "gpu/dense/gemm.hpp"
#include "ops/base/backend.hpp"
#include "ops/base/operands.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/evaluate.hpp"
#include "sparsum/dense.hpp"

namespace sparsum {
namespace {

/// `inner_products` is chosen for sums that are this many times as long as the result's sides.
constexpr int64_t long_sum_factor = 4;

Dense as_matrix(const Dense& x) { return x.columns(0, x.shape[1]); }

/// Returns true if the product has no terms, and finishes it in that case.
bool finishes_without_terms(const Gemm& gemm) {
  if (gemm.depth() > 0) return gemm.c.size() == 0;
  const Expr scaled = Expr::scalar(gemm.beta, gemm.c.dtype) * each(gemm.c);
  map_into(gemm.c, gemm.old == OldValue::ignored ? Expr(0) : scaled);
  return true;
}

/// Gives the product to the method for its shape. C overlaps neither operand.
void multiply_dense(Gemm gemm) {
  if (finishes_without_terms(gemm)) return;
  Runtime& runtime = gemm.c.runtime();
  if (gemm.conjugates_a || gemm.depth() >= long_sum_factor * std::max(gemm.rows(), gemm.cols()))
    return ON_BACKEND(runtime, inner_products(gemm));
  if (gemm.cols() > gemm.rows()) {
    std::swap(gemm.a, gemm.b);
    for (Dense* const operand : {&gemm.a, &gemm.b, &gemm.c}) *operand = operand->transposed();
  }
  ON_BACKEND(runtime, combine_columns(gemm));
}

/// A vector on the left is a row, and a vector on the right is a column.
Array dense_times_dense(const Dense& a, bool conjugates_a, const Dense& b,
                        const GemmOptions& options) {
  Runtime& runtime = a.runtime();
  require_same_device("the left operand", runtime, "the right", b.runtime());
  const Dense left = a.rank == 1 ? as_matrix(a).transposed() : a;
  if (left.shape[1] != b.shape[0]) {
    fail(ErrorKind::value, "the shapes ({}) and ({}) cannot be multiplied",
         fmt::join(a.public_shape(), ", "), fmt::join(b.public_shape(), ", "));
  }
  DType dtype = promote(a.dtype, b.dtype);
  if (options.alpha) dtype = promote(dtype, *options.alpha);
  if (options.beta) dtype = promote(dtype, *options.beta);
  dtype = options.dtype.value_or(dtype);
  Shape shape = {left.shape[0], b.shape[1]};
  if (a.rank == 1 || b.rank == 1) shape = {left.shape[0] * b.shape[1]};
  require_fit(options.out, runtime, shape, dtype);

  // Integers wrap and truth values count, so all of those can be summed in int64.
  const DType summed = kind_of(dtype) >= Kind::real ? dtype : DType::int64;
  const auto converted = [&](const Dense& x) {
    const bool is_ready = x.dtype == dtype && dtype == summed;
    return as_matrix(is_ready ? x : contiguous_as(contiguous_as(x, dtype), summed));
  };
  const Scaling scaling = Scaling::of(options.alpha, options.beta, summed);
  const bool reads_out = scaling.old != OldValue::ignored;
  if (reads_out && !options.out) fail(ErrorKind::value, "a beta other than 0 needs out");
  const bool is_direct = options.out && dtype == summed && !overlap(unwrap(*options.out), a) &&
                         !overlap(unwrap(*options.out), b);
  const Dense c = is_direct ? unwrap(*options.out) : Dense::allocate(runtime, shape, summed);
  if (reads_out && !is_direct) copy_into(c, unwrap(*options.out));

  const Gemm gemm{scaling, converted(left), converted(b),
                  a.rank == 1 ? as_matrix(c).transposed() : as_matrix(c),
                  conjugates_a && kind_of(dtype) == Kind::complex};
  if (is_direct) note_write(c);
  multiply_dense(gemm);
  return is_direct ? *options.out : deliver(contiguous_as(c, dtype), options.out);
}

}  // namespace

Dense inner_products(const Dense& x, const Dense& y) {
  const Gemm gemm{Scaling::of({}, {}, x.dtype), x.transposed(), y,
                  Dense::allocate(x.runtime(), {x.shape[1], y.shape[1]}, x.dtype),
                  kind_of(x.dtype) == Kind::complex};
  if (!finishes_without_terms(gemm)) ON_BACKEND(x.runtime(), inner_products(gemm));
  return gemm.c;
}

void combine_columns(const Dense& c, const Dense& a, const Dense& b, double beta) {
  const Gemm gemm{Scaling::of({}, beta, c.dtype), a, b, c};
  if (!finishes_without_terms(gemm)) ON_BACKEND(c.runtime(), combine_columns(gemm));
}

Array gemm(const Array& a, const Array& b, const GemmOptions& options) {
  return operation("matmul",
                   [&] { return dense_times_dense(unwrap(a), false, unwrap(b), options); });
}

Array gram(const Array& x, const std::optional<Array>& y) {
  return operation("gram", [&] {
    const Dense& right = unwrap(y ? *y : x);
    if (right.shape[0] != unwrap(x).shape[0]) {
      fail(ErrorKind::value, "x has {} rows, but y has {}", unwrap(x).shape[0], right.shape[0]);
    }
    return dense_times_dense(unwrap(x).transposed(), true, right, {});
  });
}

}  // namespace sparsum
