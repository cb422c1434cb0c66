// A smoother is a list of damping factors. Each factor ω gives one sweep x ← x + ω W (b − A x),
// where W holds the level's weights. No smoother depends on the order of the rows, so every device
// and every partition runs the same one.
#pragma once

#include <cmath>
#include <numbers>
#include <vector>

namespace sparsum::amg {

using Smoother = std::vector<double>;

/// The Chebyshev polynomial of the fourth kind (Lottes, 2023), as a product of its factors. It is
/// the best for real eigenvalues, and may amplify complex ones.
inline Smoother chebyshev_smoother(int sweeps) {
  Smoother factors;
  for (int k = 1; k <= sweeps; ++k) {
    factors.push_back(std::pow(std::sin(std::numbers::pi * k / (2 * sweeps + 1)), -2));
  }
  return factors;
}

/// If A is diagonally dominant, the eigenvalues of W A lie in the disc over [0, 1]. This factor
/// shrinks all of them but zero.
inline Smoother jacobi_smoother(int sweeps) {
  Smoother factors(sweeps, 1.5);
  return factors;
}

}  // namespace sparsum::amg
