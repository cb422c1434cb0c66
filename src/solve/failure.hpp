// The sentences of `SolveResult::message`.
#pragma once

#include "sparsum/solve.hpp"

namespace sparsum::krylov {

/// As in "cg with jacobi".
std::string name_of_attempt(SolverMethod method, std::string_view preconditioner);

/// Says how an attempt ended after so many iterations of its own.
std::string account_of(const SolveResult& attempt, int64_t iterations, bool was_too_slow = false);

/// Whether the solve has stopped at a backward error that no method can beat. On a singular system,
/// a huge x has such an error too.
bool is_at_rounding(const SolveResult& result);

/// Says what to try after a failure. `was_chosen` is true if the solver chose the preconditioner.
std::string advice_for(const SolveResult& result, bool was_chosen);

}  // namespace sparsum::krylov
