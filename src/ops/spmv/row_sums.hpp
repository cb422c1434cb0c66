// SpMV over any semiring, without a plan. A reduction by rows is an SpMV that does not read x.
#pragma once

#include "backend/spmv.hpp"
#include "ops/structure/transpose.hpp"

namespace sparsum {

/// Whether sums over the rows of this view go down the stored columns, and so build no transpose.
inline bool sums_by_columns(const Matrix& a) { return a.transposed && a.runtime().is_cpu(); }

/// SpMV without a plan. On the CPU, the call allocates its scratch unless that is given. On a GPU,
/// the pattern keeps the scratch.
void sum_rows(const Matrix& a, const Algebra& algebra, const SpmvVectors& vectors,
              Buffer scratch = {});

/// Like `sum_rows`, but a transposed view builds and uses the transpose on every device. That pays
/// over many products.
void sum_arranged_rows(const Matrix& a, const Algebra& algebra, const SpmvVectors& vectors,
                       Buffer scratch = {});

/// Returns the sum of each row, for an algebra whose `multiply` reads only the matrix's value.
Dense row_sums(const Matrix& a, const Algebra& algebra);

/// Returns the number of entries in each row, as int32.
Dense row_lengths(const Matrix& a);
/// An expression for whether row `i` has entries.
Expr has_entries(const Matrix& a, Variable i = Variable::i);

/// Computes the unscaled rows for which `allows`, an expression of `i`, holds. The other rows get
/// zeros. The values are read as they are stored, so the cost depends on the mask.
void sum_rows_where(const Expr& allows, const Matrix& a, const Algebra& algebra,
                    const SpmvVectors& vectors);

}  // namespace sparsum
