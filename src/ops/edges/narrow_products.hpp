// Products in which an operand has a type of 16 bits. If the types agree and there are no options,
// the product reads and writes that type. Otherwise such operands are first converted to float32.
#pragma once

#include "backend/edges.hpp"
#include "sparsum/matmul.hpp"
#include "sparsum/spgemm.hpp"

namespace sparsum {

/// The matrix's entries by rows.
Edges edges_of(const Matrix& a);

/// With `from_left`, this is x · A.
Array narrow_product(const SparseMatrix& a, const Array& x, const MatmulOptions& options,
                     bool from_left);
SparseMatrix narrow_samples(const Array& a, const Array& b, const SparseMatmulOptions& options);

}  // namespace sparsum
