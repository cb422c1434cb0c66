// The choices that the caller's parameters leave open. They depend on the matrix alone.
#pragma once

#include "solve/multigrid/v_cycle.hpp"
#include "solve/precondition/named.hpp"

namespace sparsum::amg {

using krylov::Parameters;

Recipe recipe_for(const Level& finest, const NearNull& near_null, const Parameters& parameters);

Smoother smoother_for(const Recipe& recipe, const Parameters& parameters);

/// The type in which the cycle stores its levels.
DType cycle_type(const Hierarchy& hierarchy, const Recipe& recipe, const Parameters& parameters);

}  // namespace sparsum::amg
