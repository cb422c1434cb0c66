// The Galerkin suite: the two products that make a coarse operator of a matrix on a cubic grid.
#pragma once

#include "spgemm.hpp"

namespace bench {

/// Enters the peers' whole products under the job's name.
using EnterProduct =
    std::function<void(const Factors&, const std::string& job, Field&, Json& notes)>;

/// T joins each 3 x 3 x 3 box of the grid into one column, and P is A · T. The jobs are A · P,
/// Pᵀ · (A · P), and the same two with T. `peers` is a regular expression for the peers' names.
Suite galerkin_suite(Suite suite, const std::string& peers, const EnterProduct& enter_peers);

}  // namespace bench
