// The public orderings and scalings.
#include "sparsum/ordering.hpp"

#include "core/error.hpp"
#include "ops/base/systems.hpp"
#include "ops/structure/compressed.hpp"
#include "solve/order/arrangement.hpp"

namespace sparsum {
namespace {

Compressed finite_rows_of(const SparseMatrix& a) {
  Compressed rows = arranged(unwrap(a), false, computed_as(a.dtype()));
  krylov::require_finite(rows);
  return rows;
}

}  // namespace

Array ordering(const SparseMatrix& a, Ordering method) {
  return operation("ordering", [&] {
    require_square("the matrix", a.shape());
    const krylov::Adjacency graph(unwrap(a).pattern->csr());
    return wrap(krylov::on_device(order_of(graph, method), unwrap(a).runtime()));
  });
}

Equilibration equilibrate(const SparseMatrix& a) {
  return operation("equilibrate", [&]() -> Equilibration {
    const krylov::Scales scales = krylov::equilibrating_scales(finite_rows_of(a));
    return {wrap(scales.rows), wrap(scales.columns)};
  });
}

DiagonalMatching match_diagonal(const SparseMatrix& a) {
  return operation("match_diagonal", [&]() -> DiagonalMatching {
    require_square("the matrix", a.shape());
    const auto [scales, rows, columns, unmatched] =
        krylov::Arrangement::matching(finite_rows_of(a), krylov::Matching::best);
    if (unmatched) {
      fail(ErrorKind::value,
           "the matrix is singular whatever its values, because no column is left for row {}",
           mention::index(*unmatched));
    }
    Runtime& runtime = unwrap(a).runtime();
    return {wrap(rows.empty() ? iota(runtime, a.rows()) : krylov::on_device(rows, runtime)),
            wrap(scales->rows), wrap(scales->columns)};
  });
}

}  // namespace sparsum
