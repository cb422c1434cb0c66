#include "ops/spmv/row_sums.hpp"

#include "cpu/spmv/column_sums.hpp"
#include "cpu/spmv/spmv.hpp"
#include "gpu/spmv/spmv.hpp"
#include "ops/masked/masked.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/indexing.hpp"

namespace sparsum {

namespace {

/// The type in which to add up to `count` summands one after another. Single precision stops
/// counting at 2^24, and loses digits long before.
DType running_type(const Fold& fold, int64_t count) {
  constexpr int64_t most_in_single = 1 << 15;
  const bool is_single = real_type(fold.dtype()) == DType::float32;
  const bool is_sum = primitive_of(fold.add) == "plus" && fold.identity.bytes == Element{}.bytes;
  return is_single && is_sum && count > most_in_single ? promote(fold.dtype(), DType::float64)
                                                       : fold.dtype();
}

void sum_stored_columns(const Matrix& a, const Algebra& algebra, const SpmvVectors& vectors) {
  const DType dtype = algebra.dtype;
  const auto [csr, values] = by_rows({a.pattern, a.values, false, a.conjugated}, dtype);
  const DType running = running_type(algebra.fold(), std::min(csr.rows, csr.nnz));
  const Fold& fold = running == dtype ? algebra.fold() : Algebra(running).fold();
  const Dense y = Dense::vector(vectors.y, csr.cols, dtype);
  const bool is_final = running == dtype && vectors.old == OldValue::ignored;
  const Dense sums = is_final ? y : Dense::allocate(csr.runtime(), {csr.cols}, running);
  cpu::sum_columns(csr, values, vectors.x, dtype, algebra.multiply().as(running), fold, sums);

  const bool starts_apart = fold.start.bytes != fold.identity.bytes;
  if (is_final && !starts_apart && !vectors.scales) return;
  Expr result = each(sums).as(dtype);
  if (starts_apart)
    result = where(each(row_lengths(a)), result, Expr::literal(fold.identity, dtype));
  if (vectors.scales) result = Expr::scalar(vectors.alpha, dtype) * result;
  if (vectors.old == OldValue::added) result = result + each(y);
  if (vectors.old == OldValue::scaled)
    result = result + Expr::scalar(vectors.beta, dtype) * each(y);
  map_into(y, result);
}

}  // namespace

void sum_rows(const Matrix& a, const Algebra& algebra, const SpmvVectors& vectors, Buffer scratch) {
  if (sums_by_columns(a)) return sum_stored_columns(a, algebra, vectors);
  sum_arranged_rows(a, algebra, vectors, std::move(scratch));
}

void sum_arranged_rows(const Matrix& a, const Algebra& algebra, const SpmvVectors& vectors,
                       Buffer scratch) {
  Runtime& runtime = a.runtime();
  const ByRows rows = by_rows(a, algebra.dtype);
  if (!runtime.is_cpu()) return gpu::spmv(rows.csr, rows.values, algebra, vectors, a.memo());
  if (!scratch) scratch = runtime.allocate(cpu::spmv_scratch_bytes(rows.csr, algebra));
  cpu::spmv(rows.csr, rows.values, algebra, vectors, scratch);
}

Dense row_sums(const Matrix& a, const Algebra& algebra) {
  const Dense sums = Dense::allocate(a.runtime(), {a.shape().rows}, algebra.dtype);
  if (sums.size() > 0) sum_rows(a, algebra, {Scaling::of({}, {}, sums.dtype), {}, sums.buffer});
  return sums;
}

Dense row_lengths(const Matrix& a) {
  const Matrix pattern{a.pattern, {}, a.transposed};
  if (!sums_by_columns(a))
    return lengths_of(by_rows(pattern, DType::boolean).csr.offset_array(), DType::int32);
  return row_sums(pattern,
                  {Algebra(DType::int32).fold(), Expr::variable(Variable::x, DType::int32)});
}

Expr has_entries(const Matrix& a, Variable i) {
  if (sums_by_columns(a)) return at(row_lengths(a), Expr::variable(i)).as(DType::boolean);
  return has_entries(by_rows({a.pattern, {}, a.transposed}, DType::boolean).csr, i);
}

void sum_rows_where(const Expr& allows, const Matrix& a, const Algebra& algebra,
                    const SpmvVectors& vectors) {
  const StoredRows rows(a);
  const Csr wanted = wanted_rows(rows.csr, allows).csr();
  const Expr expr = algebra.multiply()(
      rows.value(Expr::variable(Variable::y)),
      at(Dense::vector(vectors.x, rows.csr.cols, algebra.dtype), Expr::variable(Variable::x)));
  const Dense y = Dense::vector(vectors.y, rows.csr.rows, algebra.dtype);
  fill(y, 0);
  put(y, wanted.column_array(),
      sums_at({MaskedProduct::Method::full_dots,
               {},
               rows.csr,
               wanted,
               expr,
               algebra.fold(),
               ample_scratch}));
}

}  // namespace sparsum
