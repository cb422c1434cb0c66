// Extended+i interpolation, as one sparse product (Li, Sjögreen and Yang, 2021). Let A have a unit
// diagonal. C holds the strong entries of the fine rows in coarse columns, and q is its row sums.
// For a strong entry between fine points, G has g_ik = a_ik / (q_k + a_ki). The weights are
// −(I + G) C, with each row divided by what is left of it: Σ a_ij − q_i − Σ g_ik q_k.
#include "ops/primitives/copy.hpp"
#include "solve/multigrid/coarsening.hpp"
#include "sparsum/spgemm.hpp"
#include "sparsum/structure.hpp"

namespace sparsum::amg {
namespace {

constexpr int64_t most_weights = 4;
/// Of the largest weight in the row.
constexpr double least_share = 0.35;

/// Keeps the largest weights of each row, and scales them to the row's old sum. A weight's key has
/// its rounded size above its position, so weights that differ only by rounding tie on every
/// device.
Rows truncated(const LocalRows& p) {
  constexpr int64_t grades = 1 << 10;
  constexpr int64_t positions = int64_t{1} << 48;
  const Rows sizes = p.with_values(p.per_entry(magnitude(p.value()).as(DType::float32)));
  const Dense units = p.per_row(grades / each(sizes->reduce_rows("max")));
  const Dense keys = p.per_entry(
      (sizes->value() * p.at_row(units) + 0.5).as(DType::int64) * positions + position());
  const SparseMatrix unit = identity(p.csr().cols, {DType::int64, wrap(p.runtime())});
  const Rows kept = p.with_entries(stored(
      unwrap(matmul(wrap(p.csr(), keys), unit,
                    {.top_k = most_weights,
                     .threshold = static_cast<int64_t>(least_share * grades) * positions}))));
  const Dense values =
      kept->per_entry(at(p.values(), call("band", {kept->value(), positions - 1})));
  const Expr new_sum = each(kept->with_values(values)->reduce_rows("plus"));
  const Dense scales = p.per_row(where(new_sum, each(p.reduce_rows("plus")) / new_sum, 1));
  return kept->with_values(kept->per_entry(each(values) * kept->at_row(scales)));
}

}  // namespace

Interpolation extended_interpolation(const Level& level, const Splitting& splitting) {
  const LocalRows& a = *level.a;
  const Expr value = each(splitting.scaled);
  const Expr depends = each(splitting.depends);
  const Dense is_coarse = a.per_row(Groups::none > each(splitting.coarse_points.of_row));
  const Expr is_coarse_row = a.at_row(is_coarse);
  const Expr is_coarse_column = a.at_column(is_coarse);

  // A coarse point takes its own value, so its rows of both factors are those of the identity.
  const Groups& points = splitting.coarse_points;
  const Rows picked =
      a.select(where(is_coarse_row, a.is_diagonal(), both(depends, is_coarse_column)), value);
  const Rows c = a.with_columns(picked->csr().offset_array(),
                                picked->per_entry(picked->at_column(points.of_row)), points.own)
                     ->with_values(picked->values());
  const Dense q = a.per_row(where(each(is_coarse), 0, each(c->reduce_rows("plus"))));
  const Expr q_of_column = a.at_column(q);
  const auto factor_with = [&](const Expr& reaches) {
    const Expr g = value / (q_of_column + each(splitting.mirrored));
    return a.select(either(a.is_diagonal(), reaches), where(a.is_diagonal(), 1, g));
  };
  Rows spread = factor_with(both(both(!is_coarse_row, depends), q_of_column));
  if (spread->products_with(*c) > most_products_per_entry * a.whole.nnz)
    spread = factor_with(false);

  const Expr rest =
      each(a.with_values(splitting.scaled)->reduce_rows("plus")) - each(spread->apply(q));
  const Dense scales = a.per_row(where(each(is_coarse), 1, 0 - inverse_or_zero(rest)));
  const Rows weights =
      spread->with_values(spread->per_entry(spread->value() * spread->at_row(scales)))->times(*c);
  return {.p = truncated(*weights),
          .near_null = NearNull::constant(a.runtime(), c->whole.own_columns, level.dtype())};
}

}  // namespace sparsum::amg
