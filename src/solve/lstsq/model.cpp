#include "solve/lstsq/model.hpp"

#include <cmath>

#include "ops/primitives/copy.hpp"
#include "ops/structure/compressed.hpp"
#include "solve/krylov/balance.hpp"
#include "solve/operators.hpp"
#include "sparsum/reduce.hpp"
#include "sparsum/structure.hpp"
#include "sparsum/transpose.hpp"

namespace sparsum::krylov {
namespace {

constexpr double unevenness = 100;

/// Each column is divided by its largest magnitude first, so that its squares stay in range.
Dense column_norms_of(const Compressed& a) {
  const auto by_columns = [&](const Expr& value, const char* op) {
    const SparseMatrix matrix = wrap(a.csr, evaluated(a.csr.runtime(), a.csr.nnz, value));
    return unwrap(reduce(matrix, {.op = op, .per = Per::column, .initial = 0}));
  };
  const Expr magnitude = call("abs", {each(*a.values)});
  const Dense largest = by_columns(magnitude, "max");
  const Expr share = where(magnitude, magnitude / at(largest, each(a.csr.column_array())), 0);
  const Expr root = call("sqrt", {each(by_columns(share * share, "plus"))});
  return evaluated(a.csr.runtime(), a.csr.cols, each(largest) * root);
}

}  // namespace

double norm_of(const Dense& array) { return read(unwrap(norm(wrap(array)))).front().real(); }

double largest_in(const Dense& array) {
  return read(unwrap(norm(wrap(array), {.order = sparsum::Norm::infinity}))).front().real();
}

int exponent_of(double size) { return std::isnormal(size) ? std::ilogb(size) : 0; }

Model::Model(const SparseMatrix& given, DType dtype, double damp) : own_rows(given.rows()) {
  Runtime& runtime = unwrap(given).runtime();
  Compressed a = arranged(unwrap(given), false, dtype);
  if (damp > 0) {
    const SparseMatrix below = from_diagonal(wrap(filled(runtime, {a.csr.cols}, dtype, damp)));
    a = stored(unwrap(vstack({wrap(a.csr, a.values), below})));
  }
  exponent = exponent_of(largest_in(*a.values));
  const Dense values = evaluated(runtime, a.csr.nnz, shifted(each(*a.values), -exponent));
  const SparseMatrix matrix = wrap(a.csr, values);
  product = multiplier(matrix);
  adjoint_product = multiplier(transpose(matrix, {.conjugate = true}));

  const auto inverses = [&](int64_t count, const Expr& size) {
    return evaluated(runtime, count, where(is_finite(1 / size), 1 / size, 0));
  };
  const Dense sizes = row_sizes_of(matrix, dtype);
  row_weights = inverses(a.csr.rows, each(sizes));
  const Dense norms = column_norms_of({a.csr, values});
  column_weights = inverses(a.csr.cols, each(norms));
  is_damped = damp > 0;
  const bool is_tall = own_rows >= a.csr.cols;
  has_uneven_columns = is_tall && largest_in(column_weights) * largest_in(norms) > unevenness;
  has_uneven_rows =
      !is_tall && !is_damped && largest_in(row_weights) * largest_in(sizes) > unevenness;
}

}  // namespace sparsum::krylov
