#pragma once

#include "suite.hpp"

namespace bench {

/// Enters "NAME" and "NAME plan", the products of `a` or a view of it through the public
/// interface with default options, and notes what the plan cost.
void enter_sparsum(const std::string& name, const sparsum::SparseMatrix& a, const Problem& problem,
                   Field& field, Json& notes);

/// The floor and our times in ms; a plan's build time in unplanned products, and its size over the
/// CSR's.
std::vector<Figure> spmv_figures();

}  // namespace bench
