#include "solve/eigen/pairs.hpp"

#include "core/handles.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/evaluate.hpp"

namespace sparsum::spectral {
namespace {

/// Applies a real operator to complex columns, as their real and imaginary parts.
Apply on_complex_columns(const Side& side, const Apply& a) {
  return [a, room = side.columns(4)](const Dense& x, const Dense& y) {
    const Expr unit = Expr::scalar(Complex(0, 1)).as(x.dtype);
    for (int64_t j = 0; j < x.shape[1]; ++j) {
      map_into(room.column(0), each(x.column(j)).as(room.dtype));
      map_into(room.column(1), (0 - unit * each(x.column(j))).as(room.dtype));
      a(room.columns(0, 2), room.columns(2, 2));
      map_into(y.column(j), each(room.column(2)) + unit * each(room.column(3)));
    }
  };
}

struct Measures {
  /// Hermitian problems give no values, and get the Rayleigh quotients.
  Measures(const Task& task, const Side& side, const Apply& a, const Dense& x,
           const std::optional<Numbers>& given)
      : values(x.shape[1]), residuals(x.shape[1]), excess(x.shape[1]) {
    const int64_t block = task.request.block();
    const Dense images = side.columns(block);
    const Dense weighted = side.columns(task.mass ? block : 0);
    in_runs(x.shape[1], block, [&](int64_t first, int64_t count) {
      const Dense part = x.columns(first, count);
      const Dense ax = images.columns(0, count);
      const Dense mx = task.mass ? weighted.columns(0, count) : part;
      a(part, ax);
      if (task.mass) task.mass(part, mx);
      auto own = values.segment(first, count);
      if (given) {
        own = given->segment(first, count);
      } else {
        own = side.inner(part, ax).diagonal().real().cwiseQuotient(
            side.inner(part, mx).diagonal().real());
      }
      side.combine(ax, mx, Small((-own).asDiagonal()), 1);
      residuals.segment(first, count) = side.norms(ax);
      const Reals lengths = side.norms(part);
      const Reals weights = task.mass ? side.norms(mx) : lengths;
      for (int64_t j = 0; j < count; ++j) {
        const double value = std::abs(own[j]);
        const double norm = std::max(task.a_sizes.credible_norm, value * task.mass_sizes.norm);
        const double residual = residuals[first + j];
        excess[first + j] = residual == 0
                                ? 0
                                : residual / std::max(task.request.rtol * value * weights[j],
                                                      task.request.leeway * norm * lengths[j]);
      }
    });
  }

  Numbers values;
  Reals residuals;
  Reals excess;  ///< Each residual as a multiple of the allowed one.
};

/// Sorts the vectors, fixes their signs, and lays them out by rows.
EigenResult delivered(const Task& task, const Found& found, const Side& side, const Dense& x,
                      const Measures& measures) {
  const int64_t k = task.request.k;
  const std::vector<int64_t> order = task.ranking.order_of(measures.values);
  const Dense vectors = Dense::allocate(*side.runtime, {side.rows, k}, side.dtype);
  side.combine(vectors, x, Small(side.signs(x).asDiagonal())(Eigen::all, order));
  const DType real = real_type(side.dtype);
  EigenResult result{
      .values = host_vector(measures.values(order), task.is_hermitian ? real : side.dtype),
      .vectors = wrap(vectors),
      .residuals = host_vector(measures.residuals(order), real),
      .converged = found.has_converged && (measures.excess.array() <= 1).all(),
      .iterations = found.iterations,
      .method = found.method,
      .preconditioner = found.preconditioner};
  if (!result) result.message = account_of_failure(task.request, found.iterations, measures.excess);
  return result;
}

}  // namespace

EigenResult result_from(const Task& task, Found found) {
  const Side& side = task.side;
  if (task.is_hermitian)
    return delivered(task, found, side, found.vectors, {task, side, task.a, found.vectors, {}});

  const Small t = projection(side, task.a, found.vectors, side.columns(task.request.block()));
  const SmallPairs pairs = task.ranking.best(general_pairs(t), task.request.k);
  Side complex = side;
  complex.dtype = promote(side.dtype, DType::complex64);
  const Dense room = complex.columns(t.rows());
  copy_into(room, std::exchange(found.vectors, {}));
  const Dense x = room.columns(0, task.request.k);
  complex.combine(x, room, pairs.vectors);
  const Apply a = side.dtype == complex.dtype ? task.a : on_complex_columns(side, task.a);
  return delivered(task, found, complex, x, {task, complex, a, x, pairs.values});
}

}  // namespace sparsum::spectral
