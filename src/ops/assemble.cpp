#include "ops/assemble.hpp"

#include "core/handles.hpp"
#include "cpu/assemble.hpp"

namespace sparsum {

SparseMatrix assemble(MatrixShape shape, const Array& rows, const Array& columns,
                      const std::optional<Array>& values) {
  check_shape(shape.rows, shape.cols);
  auto [csr, sums] = cpu::assemble(shape.rows, shape.cols, unwrap(rows), unwrap(columns),
                                   values ? std::optional(unwrap(*values)) : std::nullopt);
  return wrap(std::move(csr), std::move(sums));
}

}  // namespace sparsum
