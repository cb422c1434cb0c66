// Conversions of `sparsum_linear_operator`.
#pragma once

#include "sparsum/solve.hpp"
#include "values.hpp"

namespace sparsum::capi {

LinearOperator operator_from(const sparsum_linear_operator* given, const char* name);

/// `jacobi` is as in `sparsum_solver_options`. Returns nothing if neither is given.
std::optional<Preconditioner> preconditioner_from(const sparsum_linear_operator* given,
                                                  int64_t jacobi);

}  // namespace sparsum::capi
