#include "solve/local_rows.hpp"

#include <bit>
#include <numeric>

#include "ops/spmv/spmv_plan.hpp"
#include "solve/krylov/space.hpp"
#include "sparsum/reduce.hpp"
#include "sparsum/spgemm.hpp"
#include "sparsum/transpose.hpp"

namespace sparsum::krylov {
namespace {

class AllRows final : public LocalRows {
 public:
  explicit AllRows(const SparseMatrix& a) : LocalRows(a, {a.rows(), a.cols(), a.nnz()}) {}

  std::vector<int64_t> gather(int64_t own) const override { return {own}; }
  void join(const Dense& /*sums*/) const override {}
  void in_series(FunctionRef<void()> products) const override { products(); }
  Dense with_ghosts(const Dense& x) const override { return x; }

  Rows with_values(const std::optional<Dense>& values) const override {
    return all_rows_of(wrap(Matrix{unwrap(local).pattern, values}));
  }

  Rows with_entries(const Compressed& entries) const override {
    return all_rows_of(wrap(entries.csr, entries.values));
  }

  Rows with_columns(const Dense& offsets, const Dense& columns,
                    int64_t own_columns) const override {
    return with_entries({csr_of(own_columns, offsets, columns)});
  }

  Rows times(const LocalRows& b) const override { return all_rows_of(matmul(local, b.local)); }

  Rows transposed(bool conjugate) const override {
    return all_rows_of(transpose(local, {.conjugate = conjugate}));
  }

  Expr mirrored_value() const override { return mirrored_in(local, 0, *this); }

  PlannedProduct plan(const Dense& values) const override {
    if (whole.rows == 0)
      return {[](const SpmvVectors& /*vectors*/) {}, [](const Dense& /*values*/) {}};
    const SpmvPlan plan(wrap(Matrix{unwrap(local).pattern, values}));
    return {[plan](const SpmvVectors& vectors) { layout_of(plan).run(vectors); },
            [plan](const Dense& others) { layout_of(plan).load({others.buffer}); }};
  }
};

}  // namespace

Rows all_rows_of(const SparseMatrix& a) { return std::make_shared<AllRows>(a); }

Expr mirrored_in(const SparseMatrix& rows_by_column, int64_t first_own_column, const LocalRows& a) {
  const auto [csr, values] = stored(unwrap(rows_by_column));
  const Expr column = a.row() + Expr::scalar(first_own_column).as(DType::int32);
  return at(*values, locate(csr, each(a.csr().column_array()), column));
}

Dense LocalRows::apply(const Dense& x, const char* semiring) const {
  return unwrap(matmul(local, wrap(with_ghosts(x)), {.semiring = semiring}));
}

Dense LocalRows::reduce_rows(const char* op) const {
  return unwrap(reduce(local, {.op = op, .per = Per::row}));
}

int64_t LocalRows::products_with(const LocalRows& b) const {
  const Expr length = at_column(lengths_of(b.csr().offset_array(), DType::int32));
  return scan(total_of(runtime(), csr().nnz, length)).second;
}

Expr LocalRows::row() const {
  if (!entry_rows_) entry_rows_ = rows_of(csr());
  return each(*entry_rows_);
}

Expr LocalRows::is_diagonal() const {
  const Expr own_column = row() + Expr::scalar(whole.first_own_column).as(DType::int32);
  return call("eq", {own_column, each(csr().column_array())});
}

Rows LocalRows::select(const Expr& condition, const std::optional<Expr>& new_value) const {
  const Subset kept = subset_where(runtime(), csr().nnz, condition);
  if (scan(csr().nnz - kept.members).second == 0) {
    return with_values(new_value ? std::optional(per_entry(*new_value)) : std::nullopt);
  }
  Compressed entries{keep_entries(csr(), kept)};
  if (new_value) entries.values = compacted(kept, *new_value);
  return with_entries(entries);
}

int64_t LocalRows::count(const Expr& condition) const {
  return scan(total_of(runtime(), csr().rows, condition.as(DType::boolean))).second;
}

std::vector<double> LocalRows::gather_reduction(std::string_view op, const Expr& expr) const {
  double own = 0;
  if (csr().rows > 0)
    own = read(reduced(runtime(), csr().rows, binary(op, expr.dtype()), expr)).front().real();
  std::vector<double> all;
  for (const int64_t bits : gather(std::bit_cast<int64_t>(own)))
    all.push_back(std::bit_cast<double>(bits));
  return all;
}

double LocalRows::sum(const Expr& expr) const {
  const std::vector<double> all = gather_reduction("plus", expr);
  return std::accumulate(all.begin(), all.end(), 0.0);
}

double LocalRows::largest(const Expr& expr) const {
  return std::fmax(std::ranges::max(gather_reduction("max", expr)), 0);
}

std::optional<int64_t> LocalRows::first(const Expr& condition) const {
  const auto own = first_without(runtime(), csr().rows, !condition);
  const int64_t row = std::ranges::min(gather(own ? whole.first_row + *own : INT64_MAX));
  return row < INT64_MAX ? std::optional(row) : std::nullopt;
}

std::pair<int64_t, int64_t> LocalRows::scan(int64_t own) const {
  const std::vector<int64_t> all = gather(own);
  return {std::reduce(all.begin(), all.begin() + whole.process),
          std::reduce(all.begin(), all.end())};
}

}  // namespace sparsum::krylov
