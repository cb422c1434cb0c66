#include "engine/foreign.hpp"

#include "backend/scaling.hpp"
#include "core/error.hpp"
#include "core/math.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/segments.hpp"
#include "gpu/primitives/sort.hpp"
#include "gpu/structure/transpose.hpp"
#include "gpu/structure/validate.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/evaluate.hpp"
#include "ops/structure/assemble.hpp"
#include "ops/structure/compressed.hpp"
#include "sparsum/elementwise.hpp"

namespace sparsum::dropin {
namespace {

/// to[i] = from[i - lead] + shift, where `from` is zero before its start.
void shift_into(const Dense& to, const Dense& from, int shift, int lead = 0) {
  map_into(to.slice(lead, to.size()), each(from) + Expr::scalar(shift));
  fill(to.slice(0, lead), 0);
}

Buffer shifted(const Dense& from, int shift, int lead = 0) {
  if (shift == 0 && lead == 0) return from.buffer;
  const Dense to = Dense::allocate(from.runtime(), {from.size() + lead}, DType::int32);
  shift_into(to, from, shift, lead);
  return to.buffer;
}

bool is_canonical(const Csr& csr, const Foreign& a) {
  const CsrFaults faults = gpu::find_faults(csr.offset_array(), csr.column_array(), csr.cols);
  if (faults.out_of_range != CsrFaults::none) {
    fail(ErrorKind::index, "row {} has a column outside the matrix's {}",
         faults.out_of_range - (csr.rows - a.rows) + a.base, a.cols);
  }
  return faults.not_ascending == CsrFaults::none;
}

/// A factor of one is left out, since it would turn a complex infinity into NaN.
Expr scaled(const Scalar& factor, const Expr& value) {
  const Scaling scaling = Scaling::of(factor, {}, value.dtype());
  return scaling.scales ? Expr::scalar(scaling.alpha, value.dtype()) * value : value;
}

}  // namespace

Csr rebased(const Foreign& a, int first_row, int first_column) {
  Csr csr{.rows = a.rows + first_row, .cols = a.cols + first_column, .nnz = a.nnz};
  if (a.is_coo) {
    csr.offsets = a.runtime().allocate<int32_t>(csr.rows + 1);
    gpu::compress_indices(csr.offset_array(), indices(a.starts, a.nnz), a.base - first_row);
  } else {
    csr.offsets = shifted(indices(a.starts, a.rows + 1), -a.base, first_row);
  }
  csr.columns = shifted(indices(a.columns, a.nnz), first_column - a.base);
  return csr;
}

bool has_ascending_rows(const Foreign& a) {
  const Dense rows = indices(a.starts, a.nnz);
  const Expr row = each(rows) - Expr::scalar(a.base);
  const Expr is_inside = both(row >= 0, Expr::scalar(a.rows) > row);
  const Expr falls = both(position() > 0, at(rows, position() - 1) > each(rows));
  const int64_t worst =
      total_of(a.runtime(), a.nnz, where(is_inside, falls.as(DType::int64), 2), "max");
  if (worst == 2) fail(ErrorKind::index, "a row is outside the matrix's {}", a.rows);
  return worst == 0;
}

bool is_canonical(const Foreign& a) { return is_canonical(rebased(a, 0, a.base), a); }

int64_t count_products(const Foreign& a, const Foreign& b) {
  return sparsum::count_products(rebased(a, 0, a.base), rebased(b, a.base, b.base));
}

SparseMatrix canonical(const Csr& csr, const Foreign& a) {
  const std::optional<Dense> values = a.values ? std::optional(a.value_array()) : std::nullopt;
  return is_canonical(csr, a) ? wrap(csr, values) : assemble_rows(csr, values);
}

Result result_of(const SparseMatrix& made) {
  const auto [csr, values] = stored(unwrap(made));
  return {csr, values ? each(*values) : Expr::scalar(true)};
}

Result sum(const Foreign& a, const Foreign& b, const Scalar& alpha, const Scalar& beta, int base) {
  const Csr left = rebased(a, 0, base);
  const Csr right = rebased(b, 0, base);
  // On one pattern, the sums go straight to the caller's array.
  if (equal(left, right) && is_canonical(left, a)) {
    if (!a.values) return {left, Expr::scalar(true)};
    return {left, scaled(alpha, each(a.value_array())) + scaled(beta, each(b.value_array()))};
  }
  const AddOptions options =
      a.values ? AddOptions{.alpha = alpha, .beta = beta} : AddOptions{.dtype = DType::boolean};
  return result_of(add(canonical(left, a), canonical(right, b), options));
}

void check_countable(int64_t entries, int base) {
  if (entries <= max_dimension - base) return;
  fail(ErrorKind::memory, "the result has {} entries, which 32-bit offsets cannot count", entries);
}

void store_offsets(const Foreign& to, const Result& from) {
  check_countable(from.csr.nnz, to.base);
  shift_into(indices(to.starts, to.rows + 1), from.csr.offset_array(), to.base);
}

void store_entries(const Foreign& to, const Result& from, const Scalar& alpha, const Scalar& beta) {
  copy_into(indices(to.columns, from.csr.nnz), from.csr.column_array());
  const Dense values = Dense::vector(to.values, from.csr.nnz, to.dtype);
  const Expr value = scaled(alpha, from.values);
  map_into(values, is_zero(beta) ? value : value + scaled(beta, each(values)));
}

void transpose_into(const Foreign& to, const Foreign& a) {
  const Cargo cargo = a.values ? Cargo{a.dtype, a.values} : Cargo{};
  const Csr result =
      gpu::transpose(rebased(a, a.base, a.base), cargo, {to.columns, to.values}).first;
  shift_into(indices(to.starts, to.rows + 1), result.offset_array().slice(a.base, result.rows + 1),
             a.base);
}

void compress_into(const Buffer& offsets, const Foreign& a) {
  gpu::compress_indices(indices(offsets, a.rows + 1), indices(a.starts, a.nnz), a.base, a.base);
}

void sort_positions(const Foreign& a, const Buffer& order) {
  // The caller does not give the index base, so an index may equal its dimension.
  const int bits = bit_width(a.rows) + bit_width(a.cols);
  const DType dtype = bits < 32 ? DType::int32 : DType::int64;
  const Expr shift = Expr::scalar(bit_width(a.cols));
  const Dense rows = indices(a.starts, a.nnz);
  const Dense columns = indices(a.columns, a.nnz);
  const Dense keys = evaluated(a.runtime(), a.nnz,
                               call("shift_left", {each(rows).as(dtype), shift}) + each(columns));
  const gpu::SortItems sorted = gpu::sort({keys, indices(order, a.nnz)}, bits);
  map_into(rows, call("shift_right", {each(sorted.keys), shift}));
  map_into(columns,
           call("band", {each(sorted.keys), Expr::scalar((int64_t{1} << bit_width(a.cols)) - 1)}));
  copy_into(indices(order, a.nnz), *sorted.payloads);
}

void gather_into(const Picks& to, const Dense& from) {
  const Dense places = indices(to.places, to.values.size());
  map_into(to.values, at(from, each(places) - Expr::scalar(to.base)));
}

void scatter_into(const Dense& to, const Picks& from) {
  gpu::scatter(to, from.values, from.places, from.base);
}

}  // namespace sparsum::dropin
