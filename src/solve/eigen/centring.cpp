#include "solve/eigen/centring.hpp"

#include "core/error.hpp"
#include "ops/dense/gemm.hpp"
#include "ops/primitives/copy.hpp"
#include "solve/krylov/balance.hpp"
#include "solve/local_rows.hpp"
#include "solve/precondition/inverse.hpp"
#include "sparsum/elementwise.hpp"
#include "sparsum/statistics.hpp"
#include "sparsum/structure.hpp"

namespace sparsum::spectral {
namespace {

/// The statistics copy the entries a panel at a time. An entry then takes as much memory as up to
/// 16 elements of a vector, so a panel fits where the basis will be.
int64_t panel_entries(const SparseMatrix& a, int64_t vectors) {
  return std::max<int64_t>(1 << 18, vectors * (a.rows() + a.cols()) / 16);
}

/// Sums over the stored entries of each column, after a centre is taken off each.
struct Deviations {
  Deviations(const SparseMatrix& a, const Dense& centres, int64_t vectors)
      : counts(filled(centres.runtime(), {a.cols()}, real_type(centres.dtype), 0)),
        squares(copy_as(counts, counts.dtype)),
        sums(copy_as(counts, centres.dtype)) {
    const bool by_columns = unwrap(a).transposed;
    const SparseMatrix lines = by_columns ? a.T() : a;
    const int64_t entries = std::max(panel_entries(a, vectors), 4 * lines.cols());
    const int64_t height = std::max<int64_t>(lines.rows() / (a.nnz() / entries + 1), 1);
    in_runs(lines.rows(), height, [&](int64_t first, int64_t count) {
      const SparseMatrix part = extract(lines, {.rows = IndexRange{first, first + count}});
      const Compressed arrays = arranged(unwrap(part), false, centres.dtype);
      const krylov::Rows panel = krylov::all_rows_of(wrap(arrays.csr, arrays.values));
      const auto own = [&](const Dense& x) {
        return by_columns ? x.slice(first, first + count) : x;
      };
      const auto add_to = [&](const Dense& total, const std::optional<Dense>& terms) {
        const Array more =
            reduce(panel->with_values(terms)->local,
                   {.per = by_columns ? Per::row : Per::column, .dtype = total.dtype});
        map_into(own(total), each(own(total)) + each(unwrap(more)));
      };
      const Dense differences = panel->per_entry(
          panel->value() - (by_columns ? panel->at_row(own(centres)) : panel->at_column(centres)));
      add_to(counts, {});
      add_to(sums, differences);
      add_to(squares, panel->per_entry(squared(each(differences))));
    });
  }

  static Expr squared(const Expr& x) { return (call("conj", {x}) * x).as(real_type(x.dtype())); }

  Dense counts;
  Dense squares;
  Dense sums;
};

/// Each column's mean, and its norm about that mean. Without `centres`, the means are zero. The
/// second pass corrects the rounding of the first (Chan, Golub and LeVeque, 1983).
std::pair<Dense, Dense> moments_of(const Rectangle& matrix, bool centres, int64_t vectors) {
  Runtime& runtime = *matrix.right.runtime;
  const DType dtype = matrix.right.dtype;
  const DType wide = runtime.info().has_float64 ? promote(dtype, DType::float64) : dtype;
  SparseMatrix a = matrix.own_columns();
  // Values whose squares would leave the range of the type are scaled for the statistics.
  const double size = norm(a).item<double>();
  const int exponent = std::isnormal(size) ? krylov::excess_of(std::ilogb(size), wide) : 0;
  if (exponent != 0) a = multiply(a, std::ldexp(1, -exponent));
  const auto unscaled = [&](const Expr& x) {
    return evaluated(runtime, a.cols(), krylov::shifted(x, exponent));
  };
  const Dense means = filled(runtime, {a.cols()}, wide, 0);
  if (!centres)
    return {means, unscaled(call("sqrt", {each(Deviations(a, means, vectors).squares)}))};

  const Dense share = filled(runtime, {1}, dtype, 1 / static_cast<double>(matrix.left.order));
  const Dense conjugates = matrix.right.columns(1);
  matrix.adjoint({share.buffer, dtype, 2, {matrix.left.rows, 1}, {0, 0}}, conjugates);
  map_into(means, krylov::shifted(call("conj", {each(conjugates.column(0))}), -exponent));

  const Deviations stored(a, means, vectors);
  const Expr rows = Expr::scalar(matrix.left.order).as(real_type(wide));
  const Expr absent = rows - each(stored.counts);
  const Expr sum = each(stored.sums) - absent * each(means);
  const Expr squares = each(stored.squares) + absent * Deviations::squared(each(means)) -
                       Deviations::squared(sum) / rows;
  return {unscaled(each(means) + sum / rows),
          unscaled(call("sqrt", {call("maximum", {squares, 0})}))};
}

/// A column that is constant to rounding is left as it is.
Dense deviations_of(const Rectangle& matrix, const Dense& means, const Dense& norms) {
  const Side& side = matrix.right;
  const auto number = [&](double x) { return Expr::scalar(x).as(norms.dtype); };
  const double freedom = static_cast<double>(std::max<int64_t>(matrix.left.order - 1, 1));
  const Expr deviation = each(norms) / number(std::sqrt(freedom));
  const Expr noise = number(16 * side.epsilon()) * call("abs", {each(means)});
  return evaluated(*side.runtime, side.rows,
                   where(deviation > noise, deviation, 1).as(real_type(side.dtype)));
}

/// Takes `weights` · (`readers`ᴴ x) off the images. Both are single columns.
Apply minus_rank_one(Apply a, const Side& from, const Dense& readers, const Dense& weights) {
  return [=, a = std::move(a)](const Dense& x, const Dense& y) {
    a(x, y);
    const Dense sums = from.inner_on_device(readers, x);
    map_into(sums, 0 - each(sums));
    combine_columns(y, weights, sums, 1);
  };
}

}  // namespace

Standardized::Standardized(Rectangle given, const SvdOptions& options, int64_t vectors)
    : Rectangle(std::move(given)) {
  if (!options.center && !options.scale) return;
  const auto [wide_means, norms] = moments_of(*this, options.center, vectors);
  if (options.scale) scales = deviations_of(*this, wide_means, norms);
  if (options.center) {
    means = copy_as(wide_means, right.dtype);
    const Dense column = right.columns(1);
    const auto norm_of = [&](const Expr& element) {
      map_into(column.column(0), (scales ? element / each(*scales) : element).as(right.dtype));
      return right.norms(column)[0];
    };
    frobenius_norm = norm_of(each(norms));
    norm_of_means = norm_of(each(*means)) * std::sqrt(static_cast<double>(left.order));

    const Dense ones = left.columns(1);
    map_into(ones, 1);
    copy_into(column.column(0), *means, true);
    a = minus_rank_one(a, right, column, ones);
    adjoint = minus_rank_one(adjoint, left, ones, column);
  }
  if (!scales) return;
  a = [a = a, scales = *scales](const Dense& x, const Dense& y) {
    in_runs(x.shape[1], 8, [&](int64_t first, int64_t count) {
      const Dense scaled = Dense::allocate(x.runtime(), {x.shape[0], count}, x.dtype);
      map_into(scaled, each(x.columns(first, count)) / krylov::along_rows(scales, scaled));
      a(scaled, y.columns(first, count));
    });
  };
  adjoint = [adjoint = adjoint, scales = *scales](const Dense& y, const Dense& x) {
    adjoint(y, x);
    map_into(x, each(x) / krylov::along_rows(scales, x));
  };
}

}  // namespace sparsum::spectral
