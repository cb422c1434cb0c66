// The checks that all solvers apply to the operands of A x = b.
#pragma once

#include "core/handles.hpp"

namespace sparsum {

/// The type to compute in: `dtype` if it is real or complex, and otherwise float64.
DType computed_as(std::optional<DType> dtype);

/// Refuses a type that was asked for and is neither real nor complex.
void require_floating(std::optional<DType> dtype);

/// Refuses complex values for a computation in a real type.
void require_kind(std::string_view name, DType given, DType dtype);

void require_square(std::string_view name, MatrixShape shape);

/// Refuses all but a vector of this length, or columns of this length, on the device of A.
void require_columns(std::string_view name, const Dense& b, const Runtime& runtime, int64_t length);

/// Refuses a b whose type would promote that of a solver or a plan, which has no `dtype` option.
void require_no_promotion(DType b, DType dtype, std::string_view holder);

/// Refuses new values whose pattern, by rows, is not the one that was analysed.
void require_pattern(const SparseMatrix& a, const Csr& analysed);

}  // namespace sparsum
