#include "solve/multigrid/snapshot.hpp"

namespace sparsum::amg {
namespace {

Expr size_of_image(const Level& level, const Dense& vector) {
  return magnitude(each(level.weights) * each(level.a->apply(vector)));
}

/// Whether no entry that matters has grown or shrunk sixfold, or has changed its sign. That holds
/// if the coefficients vary by half, and does not if they gain a jump.
bool have_like_links(const LocalRows& a, const Dense& now, const Dense& earlier) {
  const double usual = static_cast<double>(a.whole.rows) / static_cast<double>(a.whole.nnz + 1);
  const Expr larger = call("max", {magnitude(each(now)), magnitude(each(earlier))});
  const Expr size = call("max", {larger, number(usual / 5, now.dtype)});
  return !first_without(a.runtime(), a.csr().nnz,
                        5.0 / 6 * size >= magnitude(each(now) - each(earlier)));
}

/// The entries of a coarse level may be near cancellation, so only their total is judged. Links
/// that weaken there do no harm.
bool has_no_new_links(const LocalRows& a, const Dense& now, const Dense& earlier) {
  const Expr gain = where(a.is_diagonal(), 0, call("max", {real(each(earlier) - each(now)), 0}));
  return a.sum(each(a.with_values(a.per_entry(gain))->reduce_rows("plus")) - 0.1) <= 0;
}

}  // namespace

Snapshot::Snapshot(const Level& level, const NearNull& near_null)
    : values_(level.weighted_values(single_type(level.dtype()))),
      vector_(near_null.vectors.front()),
      image_(level.a->per_row(size_of_image(level, vector_))) {}

/// The rows of a matrix with a mass term do not add up to zero, and neither do those of its
/// interpolation. That interpolation is poor once the term has shrunk.
bool Snapshot::resembles(const Level& level, bool is_finest) const {
  const Expr allowed = 1.5 * size_of_image(level, vector_) + 0.02 * magnitude(each(vector_));
  return level.a->sum(each(image_) - allowed) <= 0 &&
         (is_finest ? have_like_links : has_no_new_links)(
             *level.a, level.weighted_values(values_.dtype), values_);
}

}  // namespace sparsum::amg
