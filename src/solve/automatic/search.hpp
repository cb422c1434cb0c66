#pragma once

#include "solve/automatic/choice.hpp"

namespace sparsum::krylov {

/// Tries the options of the choice until one solves the system, or until none can.
SolveResult search(Choice& choice, const Dense& b, const SolveOptions& options, int64_t earlier);

}  // namespace sparsum::krylov
