// The drop-in's operations on arrays that the caller owns. This code does not depend on cuSPARSE's
// header, and runs on any GPU device.
//
// One-based indices are not rewritten. They are treated as zero-based indices of a matrix with an
// extra empty row or column in front, so only the offsets need adjusting.
#pragma once

#include "algebra/expr.hpp"
#include "core/handles.hpp"

namespace sparsum::dropin {

/// CSR with 32-bit indices, or COO whose rows ascend. A row's columns may come in any order, and
/// repeat.
struct Foreign {
  Runtime& runtime() const { return starts.runtime(); }
  Dense value_array() const { return Dense::vector(values, nnz, dtype); }

  int64_t rows = 0;
  int64_t cols = 0;
  int64_t nnz = 0;
  Buffer starts{};  ///< The offsets, or each entry's row.
  Buffer columns{};
  Buffer values{};  ///< Absent if only the pattern counts.
  DType dtype = DType::float32;
  int base = 0;
  bool is_coo = false;
};

inline Dense indices(const Buffer& buffer, int64_t count) {
  return Dense::vector(buffer, count, DType::int32);
}

/// Returns the pattern with zero-based offsets. Its first row is numbered `first_row`, and its
/// first column `first_column`.
Csr rebased(const Foreign& a, int first_row, int first_column);

/// Whether the row indices of a COO matrix ascend. Fails if a row is outside the matrix. The host
/// waits for the answer.
bool has_ascending_rows(const Foreign& a);

/// Whether each row ascends, without repeats.
bool is_canonical(const Foreign& a);

/// The number of scalar products in a · b.
int64_t count_products(const Foreign& a, const Foreign& b);

/// A pattern whose columns count from the caller's base, and an expression for its values. The
/// expression may still read the caller's arrays.
struct Result {
  Csr csr;
  Expr values;
};

/// Returns a rebased pattern with the values of `a`, sorted and without duplicates. The result is a
/// view if the input is already in that form.
SparseMatrix canonical(const Csr& csr, const Foreign& a);
Result result_of(const SparseMatrix& made);

/// alpha · a + beta · b. Operands without values give a pattern.
Result sum(const Foreign& a, const Foreign& b, const Scalar& alpha, const Scalar& beta, int base);

/// Refuses a result whose entries 32-bit offsets cannot count.
void check_countable(int64_t entries, int base);

/// These write a result to the caller's arrays.
void store_offsets(const Foreign& to, const Result& from);
void store_entries(const Foreign& to, const Result& from, const Scalar& alpha = 1,
                   const Scalar& beta = 0);

/// Writes the transpose of `a` to `to`. Duplicates are kept, in their original order.
void transpose_into(const Foreign& to, const Foreign& a);

/// Computes the CSR offsets of a COO matrix. They count from the matrix's base.
void compress_into(const Buffer& offsets, const Foreign& a);

/// Sorts COO's positions stably by row and column, in place. `order` moves along with them.
void sort_positions(const Foreign& a, const Buffer& order);

/// A sparse vector, whose int32 places come in any order.
struct Picks {
  Dense values;
  Buffer places;
  int base;
};

void gather_into(const Picks& to, const Dense& from);
void scatter_into(const Dense& to, const Picks& from);

}  // namespace sparsum::dropin
