#pragma once

#include "solve/precondition/named.hpp"

namespace sparsum::amg {

/// Builds the multigrid preconditioner. New values on a known pattern keep the interpolation of the
/// old, if they are near enough to them.
krylov::BuildInverse build;

}  // namespace sparsum::amg
