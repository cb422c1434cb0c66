#pragma once

#include "backend/spmv.hpp"
#include "sparsum/spmv_plan.hpp"

namespace sparsum {

/// Makes the plan use its own copy of the values, whatever happens to the matrix, until the next
/// `update`. This is for a holder that guards those values itself.
void freeze(const SpmvPlan& plan);

/// The plan's layout, for a holder that is its only user and needs none of its checks.
SpmvLayout& layout_of(const SpmvPlan& plan);

/// A number that changes whenever the plan copies values. It is empty while the values are lent,
/// since they may then change at any time.
std::optional<int64_t> version_of(const SpmvPlan& plan);

}  // namespace sparsum
