// Multigrid for a matrix that changes. A = I + dt L keeps its pattern as the time step changes, so
// `update` can keep the interpolation P, and only multiply out each Galerkin product Pᵀ A P again.
// Usage: galerkin [DEVICE]
#include <iostream>
#include <sparsum/sparsum.hpp>

namespace {

bool compare(sparsum::Device device) {
  const auto laplacian = sparsum::generate("poisson:20").to(device);
  const auto identity = sparsum::identity(laplacian.rows(), {.device = device});
  const auto ones = sparsum::Array::full({laplacian.rows()}, 1, sparsum::DType::float64, device);
  auto cycle = sparsum::Multigrid().build(laplacian);
  std::cout << cycle.hierarchy() << '\n';

  for (const double dt : {1000.0, 10.0}) {
    const auto a = sparsum::add(identity, laplacian, {.beta = dt});
    const auto b = sparsum::matmul(a, ones);
    cycle.update(a);
    const auto plain = sparsum::solve(a, b, {.preconditioner = sparsum::Jacobi()});
    const auto result = sparsum::solve(a, b, {.preconditioner = cycle});
    const auto error = sparsum::norm(sparsum::add(result.x, -1)).item<double>();
    std::cout << "dt " << dt << ": " << result.iterations << " iterations in place of "
              << plain.iterations << ", error " << error << '\n';
    if (!result.converged || error > 1e-5 || 4 * result.iterations > plain.iterations) return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  return compare(argc > 1 ? sparsum::Device(argv[1]) : sparsum::Device::best()) ? 0 : 1;
} catch (const sparsum::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
