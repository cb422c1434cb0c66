// The linear solves within eigensolvers. Each inverse is an `Apply`, and its copies share one
// solver.
#pragma once

#include "solve/direct/direct.hpp"
#include "solve/eigen/problem.hpp"

namespace sparsum::spectral {

/// Returns M⁻¹.
Apply mass_inverse(const Task& task);

/// (A − σ M)⁻¹.
struct ShiftedInverse {
  Complex shift;
  Apply apply;
  /// The preconditioner of the latest solve.
  std::shared_ptr<std::string> preconditioner;
};

/// Returns the inverse at a shift. If that is an eigenvalue, σ lies slightly below it.
ShiftedInverse inverse_near(const Task& task, Complex shift);

/// Orders the matrix for a complete factorisation. Returns nothing if it is spread over processes
/// or is a function, or if its factors would not fit.
std::optional<krylov::Direct> analyse_direct(const Square& square, krylov::Analyses& analyses);

/// Gives the system this preconditioner, as a solver would. This call is collective.
void precondition(Square& square, const Preconditioner& preconditioner, krylov::Analyses& analyses);

}  // namespace sparsum::spectral
