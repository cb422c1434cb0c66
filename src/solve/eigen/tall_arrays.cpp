// The public functions on tall arrays that need small matrices on the host.
#include "core/error.hpp"
#include "ops/base/operands.hpp"
#include "ops/base/systems.hpp"
#include "ops/primitives/copy.hpp"
#include "solve/eigen/basis.hpp"
#include "sparsum/dense.hpp"

namespace sparsum {
namespace {

spectral::Side side_of(const Dense& x) {
  require_rank("x", x, 2);
  return spectral::Side::whole(x.runtime(), computed_as(x.dtype), x.shape[0]);
}

}  // namespace

Array column_norms(const Array& x) {
  return operation("column_norms", [&] {
    const spectral::Side side = side_of(unwrap(x));
    const spectral::Reals norms = side.norms(unwrap(x.astype(side.dtype)));
    return spectral::host_vector(norms, real_type(side.dtype)).to(x.device());
  });
}

QrResult orthonormalize(const Array& x) {
  return operation("orthonormalize", [&]() -> QrResult {
    const spectral::Side side = side_of(unwrap(x));
    const int64_t width = unwrap(x).shape[1];
    if (width > side.rows) {
      fail(ErrorKind::value, "{} columns of length {} cannot be orthonormal", width, side.rows);
    }
    spectral::Basis basis(side, width, 0);
    copy_into(basis.columns(0, width), unwrap(x));
    const spectral::Small r = basis.orthonormalize();
    return {wrap(copy_as(basis.columns(0, width), side.dtype)),
            wrap(spectral::on_device(r, *side.runtime, side.dtype))};
  });
}

}  // namespace sparsum
