// The element-wise product of two sparse matrices: each entry of one is looked up in the other.
#include "core/error.hpp"
#include "ops/backend.hpp"
#include "ops/compressed.hpp"
#include "ops/copy.hpp"
#include "ops/operands.hpp"
#include "ops/out.hpp"
#include "sparsum/elementwise.hpp"

namespace sparsum {

SparseMatrix multiply(const SparseMatrix& a, const SparseMatrix& b,
                      const SparseMultiplyOptions& options) {
  const Operation operation("multiply");
  require_alike(unwrap(a), unwrap(b));
  const DType dtype = options.dtype.value_or(promoted_type(a, b, {}, {}));
  const bool by_columns = options.out ? options.out->is_csc() : a.is_csc() && b.is_csc();
  const Compressed few = arranged(unwrap(a.nnz() <= b.nnz() ? a : b), by_columns, dtype);
  const Compressed many = arranged(unwrap(a.nnz() <= b.nnz() ? b : a), by_columns, dtype);

  const Dense partners = find_entries(many.csr, rows_of(few.csr), few.csr.column_array());
  const Subset shared = where_unlike(partners, -1);
  const auto [csr, values] = keep_entries(few, shared);
  map_into(*values, Arithmetic::multiply, {*values},
           {take(*many.values, take(partners, shared.members))});
  if (!options.out) return by_columns ? wrap(csr, values).T() : wrap(csr, values);
  copy_into(values_to_rewrite(unwrap(*options.out), csr, dtype), *values);
  return *options.out;
}

}  // namespace sparsum
