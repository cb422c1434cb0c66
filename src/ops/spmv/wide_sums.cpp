// On the CPU, the first product of a transposed view and a narrow X goes down the stored columns,
// since a transpose would cost more than that product. On many threads, later products are faster
// through the transpose. They add in the same order, so the bits do not depend on earlier calls.
#include "ops/spmv/wide_sums.hpp"

#include "core/parallel.hpp"
#include "cpu/primitives/rows.hpp"
#include "cpu/spmm/spmm.hpp"
#include "cpu/spmm/spmm_columns.hpp"
#include "gpu/spmm/spmm.hpp"
#include "ops/spmv/row_sums.hpp"

namespace sparsum {
namespace {

bool suits_columns(const Matrix& a, const Algebra& algebra, const SpmmArrays& arrays) {
  return sums_by_columns(a) && kind_of(algebra.dtype) == Kind::real && is_ordinary(algebra) &&
         arrays.y.shape[1] * size_of(algebra.dtype) <= cpu::narrow_row_bytes;
}

/// A longer row is summed in pieces, which keeps the threads even and single precision accurate.
int64_t longest_in_order(const Csr& csr, DType dtype) {
  return dtype == DType::float32 ? 1 << 15 : std::max<int64_t>(1 << 16, csr.nnz / 64);
}

bool has_row_beyond(const Matrix& a, int64_t length) {
  if (std::min(a.shape().cols, a.pattern->csr().nnz) <= length) return false;
  if (const Transpose* kept = a.pattern->kept_transpose())
    return cpu::longest_row(kept->csr) > length;
  const Dense lengths = row_lengths(a);
  return std::ranges::max(std::span(lengths.buffer.as<const int32_t>(), lengths.size())) > length;
}

void sum_wide_columns(const Matrix& a, const Algebra& algebra, const SpmmArrays& arrays) {
  const Csr& stored = a.pattern->csr();
  const int64_t limit = longest_in_order(stored, algebra.dtype);
  const auto transpose_pays = [&] { return thread_count() >= 4 && a.pattern->transpose_pays(); };
  const int64_t parts = cpu::column_parts(stored, arrays.y.shape[1], limit);
  if (parts > 1 || (!transpose_pays() && !has_row_beyond(a, limit))) {
    return cpu::spmm_columns(stored, parts, by_rows({a.pattern, a.values}, algebra.dtype).values,
                             arrays);
  }
  const auto [csr, values] = by_rows(a, algebra.dtype);
  const int64_t longest = cpu::longest_row(csr);
  cpu::spmm(csr, values, algebra, arrays, longest <= limit ? std::optional(longest) : std::nullopt);
}

}  // namespace

void sum_wide_rows(const Matrix& a, const Algebra& algebra, const SpmmArrays& arrays) {
  if (suits_columns(a, algebra, arrays)) return sum_wide_columns(a, algebra, arrays);
  const ByRows rows = by_rows(a, algebra.dtype);
  if (a.runtime().is_cpu()) return cpu::spmm(rows.csr, rows.values, algebra, arrays);
  gpu::spmm(rows.csr, rows.values, algebra, arrays, &a.memo());
}

}  // namespace sparsum
