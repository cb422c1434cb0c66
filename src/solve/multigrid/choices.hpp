// The choices that the caller's parameters leave open. They depend on the matrix alone.
#pragma once

#include "solve/multigrid/v_cycle.hpp"
#include "solve/precondition/named.hpp"

namespace sparsum::amg {

using krylov::Parameters;

bool is_hermitian(const Level& level);

/// Restriction adds up neighbouring equations, which is right only if they are in the same units.
/// The columns of A then add up to nearly zero. Returns whether they do so far better once each row
/// is divided by its diagonal.
bool has_uneven_rows(const Level& level);

Recipe recipe_for(const Level& finest, bool is_hermitian, const NearNull& near_null,
                  const Parameters& parameters);

Smoother smoother_for(const Recipe& recipe, const Parameters& parameters);

/// The type in which the cycle stores its levels.
DType cycle_type(const Hierarchy& hierarchy, const Recipe& recipe, const Parameters& parameters);

}  // namespace sparsum::amg
