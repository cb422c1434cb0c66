// The inverses for the Jacobi preconditioner. All diagonal blocks are inverted at once, by
// Gauss-Jordan elimination with partial pivoting. The elimination works on one array that holds
// each block's rows beside the rows of an identity matrix.
#include "core/error.hpp"
#include "core/handles.hpp"
#include "core/interrupt.hpp"
#include "core/math.hpp"
#include "ops/primitives/evaluate.hpp"
#include "ops/structure/transpose.hpp"
#include "solve/precondition/named.hpp"
#include "sparsum/entries.hpp"

namespace sparsum::krylov {
namespace {

Expr equal(const Expr& a, const Expr& b) { return call("eq", {a, b}); }
Expr least(const Expr& a, const Expr& b) { return call("min", {a, b}); }

class Blocks {
 public:
  /// A last block that is short is filled up with an identity.
  Blocks(const Matrix& a, int64_t size, DType dtype)
      : runtime_(a.runtime()),
        order_(a.shape().rows),
        size_(size),
        height_(round_up(order_, size)),
        cells_(Dense::allocate(runtime_, {2 * size * height_}, dtype)),
        next_(Dense::allocate(runtime_, {2 * size * height_}, dtype)) {
    const ByRows rows = by_rows(a, dtype);
    const Expr width = Expr::scalar(size);
    const Expr last = Expr::scalar(order_ - 1);
    const Expr entry = locate(rows.csr, least(row_, last), least(first_ + column_, last));
    const Expr value = where(entry >= 0, value_at(rows.values, rows.csr.nnz, dtype, entry), 0);
    const Expr is_given = both(width > column_, last >= call("max", {row_, first_ + column_}));
    const Expr is_one = equal(row_ - first_, call("mod", {column_, width}));
    map_into(as_table(cells_), where(is_given, value, is_one.as(dtype)));
  }

  /// Eliminates column j of every block, which leaves a one in the block's row j and zeros
  /// elsewhere.
  void eliminate(int64_t j) {
    const Expr place = Expr::scalar(j);
    const Expr own = first_ + place;
    const Expr pivot = at(pivots(place), position());
    if (const auto row = first_without(runtime_, height_, cell(pivot, place))) {
      fail(ErrorKind::value, "the diagonal block of rows {} to {} is singular",
           mention::index(*row), std::min(*row + size_, order_) - 1);
    }
    const Expr scaled = cell(pivot, column_) / cell(pivot, place);
    const Expr source = where(equal(row_, pivot), own, row_);
    map_into(as_table(next_),
             where(equal(row_, own), scaled, cell(source, column_) - cell(source, place) * scaled));
    std::swap(cells_, next_);
  }

  SparseMatrix right_half() const {
    const int64_t whole = order_ / size_ * size_;
    const int64_t rest = order_ - whole;
    const Csr csr = Csr::allocate(runtime_, order_, order_, whole * size_ + rest * rest);
    const Expr width = Expr::scalar(size_);
    const Expr above = least(position(), Expr::scalar(whole));
    map_into(csr.offset_array(), above * width + (position() - above) * Expr::scalar(rest));

    const Expr past = position() - Expr::scalar(whole * size_);
    const Expr in_last = past >= 0;
    const Expr index = where(in_last, past, position());
    const Expr length = where(in_last, Expr::scalar(rest), width);
    const Expr row = where(in_last, Expr::scalar(whole), 0) + call("floor_div", {index, length});
    const Expr j = call("mod", {index, length});
    map_into(csr.column_array(), row - call("mod", {row, width}) + j);
    return wrap(csr, evaluated(runtime_, csr.nnz, cell(row, width + j)));
  }

 private:
  /// For each row, finds the pivot row of its block: the row with the largest magnitude in column
  /// j, from row j down. Each round doubles the number of rows that each row has compared.
  Dense pivots(const Expr& j) const {
    const auto size_at = [&](const Expr& row) { return call("abs", {cell(row, j)}); };
    Dense best = evaluated(runtime_, height_, row_);
    for (int64_t distance = 1; distance < size_; distance *= 2) {
      const Expr other =
          at(best, least(row_ + Expr::scalar(distance), first_ + Expr::scalar(size_ - 1)));
      best = evaluated(runtime_, height_,
                       where(size_at(other) > size_at(each(best)), other, each(best)));
    }
    return evaluated(runtime_, height_, at(best, first_ + j));
  }

  Expr cell(const Expr& row, const Expr& column) const {
    return at(cells_, row + column * Expr::scalar(height_));
  }

  Dense as_table(const Dense& cells) const {
    return {cells.buffer, cells.dtype, 2, {height_, 2 * size_}, {1, height_}};
  }

  Runtime& runtime_;
  int64_t order_;
  int64_t size_;
  int64_t height_;
  Dense cells_;  ///< By columns.
  Dense next_;
  Expr row_ = position();
  Expr column_ = Expr::variable(Variable::column);
  /// The first row of a row's block.
  Expr first_ =
      at(evaluated(runtime_, height_, row_ - call("mod", {row_, Expr::scalar(size_)})), row_);
};

Dense inverse_diagonal(const SparseMatrix& a, DType dtype) {
  Runtime& runtime = unwrap(a).runtime();
  const Expr value = each(unwrap(diagonal(a))).as(dtype);
  if (const auto row = first_without(runtime, a.rows(), value)) {
    fail(ErrorKind::value, "Jacobi needs a diagonal entry other than zero, and row {} has none",
         mention::index(*row));
  }
  return evaluated(runtime, a.rows(), 1 / value);
}

/// Returns the block diagonal matrix of the blocks' inverses. `block_size` is at most the order.
SparseMatrix inverse_blocks(const SparseMatrix& a, int64_t block_size, DType dtype) {
  Blocks blocks(unwrap(a), block_size, dtype);
  for (int64_t j = 0; j < block_size; ++j) {
    Interrupts::poll();
    blocks.eliminate(j);
  }
  return blocks.right_half();
}

}  // namespace

Inverse jacobi(const Compressed& a, const Parameters& parameters, Analyses& /*analyses*/) {
  const SparseMatrix matrix = wrap(a.csr, a.values);
  const int64_t size = std::min(parameters.at("block_size").whole(), a.csr.rows);
  if (size == 1) return {.diagonal = inverse_diagonal(matrix, a.values->dtype), .nnz = a.csr.rows};
  const SparseMatrix blocks = inverse_blocks(matrix, size, a.values->dtype);
  return {.apply = multiplier(blocks), .nnz = blocks.nnz()};
}

}  // namespace sparsum::krylov
