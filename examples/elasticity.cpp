// A cantilever bends under its own weight. The nodes' coordinates tell multigrid how a body moves
// without straining, which more than halves its iterations. Usage: elasticity [DEVICE]
#include <iostream>

#include "beam.hpp"

namespace {

bool bend(sparsum::Device device) {
  constexpr int length = 40;
  constexpr int side = 4;
  const Beam beam(length, side);
  const auto stiffness = beam.stiffness().to(device);

  // The nodes share the weight equally, and it pulls along the third axis.
  constexpr double weight = 1e-4;
  std::vector<double> forces(3 * beam.nodes());
  for (size_t n = 2; n < forces.size(); n += 3)
    forces[n] = -weight / static_cast<double>(beam.nodes());
  const sparsum::Array load(forces, device);

  const auto plain = sparsum::solve(stiffness, load, {.preconditioner = sparsum::Multigrid()});
  const auto result = sparsum::solve(
      stiffness, load, {.preconditioner = sparsum::Multigrid{.coordinates = beam.coordinates()}});
  std::cout << result.hierarchy << '\n'
            << result.iterations << " iterations with coordinates, and " << plain.iterations
            << " without\n";

  // Beam theory gives W L³ / (8 E I) for the sag of the tip.
  const double sag = -result.x.to_vector<double>().back();
  const double theory = weight * std::pow(length, 3) / (8 * std::pow(side, 4) / 12);
  std::cout << "the tip sags by " << sag << ", and beam theory says " << theory << '\n';
  return result.converged && std::abs(sag / theory - 1) < 0.05 &&
         2 * result.iterations < plain.iterations;
}

}  // namespace

int main(int argc, char** argv) try {
  return bend(argc > 1 ? sparsum::Device(argv[1]) : sparsum::Device::best()) ? 0 : 1;
} catch (const sparsum::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
