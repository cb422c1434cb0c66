#include "mpi/systems.hpp"

#include "mpi/local_rows.hpp"
#include "solve/operators.hpp"
#include "solve/precondition/named.hpp"

namespace sparsum::mpi {

krylov::System system_of(const MatrixView& a, DType dtype) {
  krylov::System system{.runtime = &unwrap(a.part->local.device()),
                        .dtype = dtype,
                        .rows = a.rows().own().size(),
                        .order = a.rows().size(),
                        .product = std::cref(a.multiplier(dtype)),
                        .join = [a](const Dense& sums) { a.group().sum(sums); }};
  system.row_sizes = krylov::row_sizes_of(a.part->local, dtype);
  system.spread = [a, dtype] {
    const auto [csr, values] = sparsum::arranged(unwrap(a.part->local), false, dtype);
    return local_rows_of(view_of(a.part->layout, wrap(csr, values)));
  };
  return system;
}

SparseMatrix diagonal_block(const MatrixView& a) {
  return own_block(*a.part->layout, stored(unwrap(a.part->local)));
}

void insist_on_preconditioner(Group& group, const Preconditioner& preconditioner) {
  const NamedPreconditioner* const named = krylov::spanning(preconditioner);
  if (named == nullptr) return;
  const auto width = [](const std::optional<Array>& x) { return x ? unwrap(*x).shape[1] : -1; };
  group.insist_on(krylov::as_built(named->specification, 0), width(named->near_null),
                  width(named->coordinates));
}

}  // namespace sparsum::mpi
