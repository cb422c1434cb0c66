#pragma once

#include <string>

#include "solve/multigrid/v_cycle.hpp"

namespace sparsum::amg {

/// A table of the levels, with the choices that were made and the complexities.
std::string summary_of(const Hierarchy& hierarchy, const NearNull& near_null, DType cycle_type);

}  // namespace sparsum::amg
