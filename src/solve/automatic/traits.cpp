#include "solve/automatic/traits.hpp"

#include "core/handles.hpp"
#include "ops/spmv/row_sums.hpp"
#include "solve/krylov/balance.hpp"
#include "solve/krylov/probes.hpp"
#include "sparsum/entries.hpp"

namespace sparsum::krylov {
namespace {

/// As a share of the row's magnitudes. With larger sums, CG with Jacobi takes under 150 iterations.
constexpr double most_row_sum = 0.002;
/// A hub has this many times the entries of the mean row.
constexpr int64_t hub_factor = 30;

}  // namespace

Traits::Traits(const System& system, const SparseMatrix& block) {
  const Balance balance(system);
  const Space space(balance.system());
  is_hermitian = krylov::is_hermitian(space, balance.weights());

  const Expr element = each(unwrap(diagonal(block))).as(system.dtype);
  const auto count = [&](const Expr& holds) { return holds.as(system.dtype); };
  const Expr is_used = balance.weights() > 0;
  const Dense counts = space.numbers(5);
  const Expr ones = space.vector();
  const Expr sums = space.vector();
  map_into(array_of(ones), 1);
  space.product(ones, sums)();
  const Expr cancels = most_row_sum > call("abs", {sums}) * balance.weights();
  const Expr is_hub = each(row_lengths(unwrap(block))) >
                      Expr::scalar(hub_factor * block.nnz() / std::max<int64_t>(block.rows(), 1));
  space.pass(
      {},
      {count(!element), count(both(is_used, real(element) >= 0)),
       count(both(is_used, 0 >= real(element))), count(both(is_used, cancels)), count(is_hub)},
      counts)();
  const auto found = read(counts);
  has_zero_on_diagonal = found[0].real() > 0;
  has_one_sign = found[1].real() == 0 || found[2].real() == 0;
  is_like_a_mesh = 2 * found[3].real() > static_cast<double>(system.order) && found[4].real() == 0;
}

}  // namespace sparsum::krylov
