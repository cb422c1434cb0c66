// A matrix as one process sees it. A method that is written over this class runs in one process,
// which holds all rows, and across MPI ranks, which each hold a block of consecutive rows.
#pragma once

#include <functional>

#include "backend/spmv.hpp"
#include "ops/structure/compressed.hpp"

namespace sparsum::krylov {

class LocalRows;
using Rows = std::shared_ptr<const LocalRows>;

/// A planned product with a vector.
struct PlannedProduct {
  std::function<void(const SpmvVectors&)> run;
  /// Takes new values. Only a matrix in one process has this.
  std::function<void(const Dense&)> load{};
};

/// All processes must call each virtual function together, and so each function that uses one.
/// Vectors are contiguous, and hold the elements of this process's own rows or own columns.
class LocalRows {
 public:
  /// Where the local matrix lies in the whole one.
  struct Place {
    int64_t rows;
    int64_t cols;
    int64_t nnz;
    int64_t first_row = 0;
    /// The local number of the first own column. The other processes' columns lie before and after
    /// the own ones.
    int64_t first_own_column = 0;
    int64_t own_columns = cols;
    int process = 0;
    int holders = 1;  ///< The number of processes that have rows.
  };

  LocalRows(SparseMatrix local, Place whole) : local(std::move(local)), whole(whole) {}
  virtual ~LocalRows() = default;
  LocalRows(const LocalRows&) = delete;
  LocalRows& operator=(const LocalRows&) = delete;

  /// Returns one number from each process.
  virtual std::vector<int64_t> gather(int64_t own) const = 0;
  /// As `System::join`.
  virtual void join(const Dense& sums) const = 0;
  /// Calls a function that does nothing but run planned products. The processes then need not agree
  /// before each one.
  virtual void in_series(FunctionRef<void()> products) const = 0;
  /// Returns a vector with an element for each local column.
  virtual Dense with_ghosts(const Dense& x) const = 0;

  virtual Rows with_values(const std::optional<Dense>& values) const = 0;
  /// The entries must be in the same local columns.
  virtual Rows with_entries(const Compressed& entries) const = 0;
  /// A pattern on the same rows, with global int64 columns. This process owns `own_columns` of
  /// them.
  virtual Rows with_columns(const Dense& offsets, const Dense& columns,
                            int64_t own_columns) const = 0;
  virtual Rows times(const LocalRows& b) const = 0;
  virtual Rows transposed(bool conjugate) const = 0;
  /// For each entry (i, j) of a square matrix, the value at (j, i), or zero.
  virtual Expr mirrored_value() const = 0;
  /// Plans products with these values on this pattern.
  virtual PlannedProduct plan(const Dense& values) const = 0;

  const Csr& csr() const { return unwrap(local).pattern->csr(); }
  Runtime& runtime() const { return csr().runtime(); }
  const Dense& values() const { return *unwrap(local).values; }

  Dense apply(const Dense& x, const char* semiring = "plus_times") const;
  /// Reduces each row with "plus" or "max".
  Dense reduce_rows(const char* op) const;
  /// The number of scalar products in `times(b)`.
  int64_t products_with(const LocalRows& b) const;

  /// These evaluate an expression for each own row, and for each entry.
  Dense per_row(const Expr& expr) const { return evaluated(runtime(), csr().rows, expr); }
  Dense per_entry(const Expr& expr) const { return evaluated(runtime(), csr().nnz, expr); }
  /// Expressions for an entry.
  Expr value() const { return each(values()); }
  Expr at_row(const Dense& x) const { return at(x, row()); }
  Expr at_column(const Dense& x) const { return at(with_ghosts(x), each(csr().column_array())); }
  Expr row() const;
  Expr is_diagonal() const;
  /// The entries for which the condition holds, with these values if any are given.
  Rows select(const Expr& condition, const std::optional<Expr>& new_value = {}) const;

  /// These reduce an expression over the rows of all processes. `largest` is at least zero, and
  /// `first` gives a global row.
  int64_t count(const Expr& condition) const;
  double sum(const Expr& expr) const;
  double largest(const Expr& expr) const;
  std::optional<int64_t> first(const Expr& condition) const;
  /// The sum of `own` over the earlier processes, and over all.
  std::pair<int64_t, int64_t> scan(int64_t own) const;

  const SparseMatrix local;  ///< In CSR.
  const Place whole;

 private:
  std::vector<double> gather_reduction(std::string_view op, const Expr& expr) const;

  mutable std::optional<Dense> entry_rows_;
};

/// A CSR matrix that one process holds alone.
Rows all_rows_of(const SparseMatrix& a);

/// The value at (j, i) of `rows_by_column`, for each entry (i, j) of `a`. That matrix has a row for
/// each local column of `a`, and its own columns begin at `first_own_column`.
Expr mirrored_in(const SparseMatrix& rows_by_column, int64_t first_own_column, const LocalRows& a);

}  // namespace sparsum::krylov
