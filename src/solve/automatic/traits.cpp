#include "solve/automatic/traits.hpp"

#include "solve/krylov/balance.hpp"
#include "solve/krylov/probes.hpp"
#include "sparsum/entries.hpp"

namespace sparsum::krylov {

Traits::Traits(const System& system, const SparseMatrix& block) {
  const Balance balance(system);
  const Space space(balance.system());
  is_hermitian = krylov::is_hermitian(space, balance.weights());

  const Expr element = each(unwrap(diagonal(block))).as(system.dtype);
  const auto count = [&](const Expr& holds) { return holds.as(system.dtype); };
  const Dense counts = space.numbers(3);
  space.pass({}, {count(!element), count(real(element) >= 0), count(0 >= real(element))}, counts)();
  const auto found = read(counts);
  has_zero_on_diagonal = found[0].real() > 0;
  has_one_sign = found[1].real() == 0 || found[2].real() == 0;
}

}  // namespace sparsum::krylov
