#include "solve/eigen/dense_method.hpp"

#include "solve/eigen/basis.hpp"

namespace sparsum::spectral {
namespace {

/// The pairs of A x = λ M x, where `inverse_root` is the inverse of M's Cholesky factor.
SmallPairs pencil_pairs(const Small& a, const Small& inverse_root) {
  const Small back = inverse_root.adjoint();
  SmallPairs pairs = hermitian_pairs(product(inverse_root, product(a, back)));
  pairs.vectors = product(back, pairs.vectors);
  return pairs;
}

/// Rounding is relative to the largest eigenvalue, so it can swamp the smallest ones of a stiff
/// matrix. Those are the largest of the reversed problem M x = A x / λ. This returns its vectors if
/// A is definite, and the wanted values lie nearer to the bottom of the spectrum than to the top.
/// Without a choice, as for a singular M, they need only be finite.
std::optional<Small> from_reversed(const Task& task, const Small& a, const Small& mass,
                                   bool has_choice) {
  if (!task.ranking.near && task.ranking.which != Which::smallest) return std::nullopt;
  const std::optional<Small> inverse_root = inverse_cholesky_factor(a);
  if (!inverse_root) return std::nullopt;
  SmallPairs pairs = pencil_pairs(mass, *inverse_root);
  const Reals inverses = pairs.values.real().cwiseMax(0);
  pairs.values = inverses.cwiseInverse();
  pairs = task.ranking.best(pairs, task.request.k);
  const Reals values = pairs.values.real();
  const double top = task.a_sizes.norm / task.mass_sizes.norm;
  const double range = values.maxCoeff() * inverses.maxCoeff();
  const double most_range = 1 / std::sqrt(task.side.epsilon());
  if (!(range < (has_choice ? std::min(top / values.maxCoeff(), most_range) : most_range)))
    return std::nullopt;
  return Small(pairs.vectors * values.cwiseSqrt().asDiagonal());
}

Small hermitian_vectors(const Task& task, const Small& a, const Small& mass) {
  const std::optional<Small> inverse_root = task.mass ? inverse_cholesky_factor(mass) : mass;
  if (const auto vectors = from_reversed(task, a, mass, inverse_root.has_value())) return *vectors;
  if (!inverse_root) refuse_mass();
  const SmallPairs pairs = task.mass ? pencil_pairs(a, *inverse_root) : hermitian_pairs(a);
  return task.ranking.best(pairs, task.request.k).vectors;
}

}  // namespace

Subspace dense_method(const Task& task) {
  const Side& side = task.side;
  const Dense identity = side.identity();
  const Dense scratch = side.columns(std::min<int64_t>(side.order, 8));
  const Small a = projection(side, task.a, identity, scratch);
  Small vectors;
  if (task.is_hermitian) {
    vectors = hermitian_vectors(task, a,
                                task.mass ? projection(side, task.mass, identity, scratch)
                                          : Small::Identity(side.order, side.order));
  } else {
    const RankedSchur form(a, task.ranking);
    vectors = form.q.leftCols(form.whole_blocks(task.request.k));
  }
  const Dense result = identity.columns(0, vectors.cols());
  side.combine(result, identity, vectors);
  return {result};
}

}  // namespace sparsum::spectral
