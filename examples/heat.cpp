// Heat leaves a cube through its cold walls. Explicit Euler steps, u <- u - dt L u with the
// Laplacian L, use one matrix many times: the case for a plan.
#include <iostream>
#include <numeric>
#include <sparsum/sparsum.hpp>

namespace {

double total(const sparsum::Array& array) {
  const auto values = array.to_vector<double>();
  return std::reduce(values.begin(), values.end());
}

void simulate(sparsum::Device device) {
  const auto laplacian = sparsum::generate("poisson:20").to(device);
  const auto u = sparsum::Array::full({laplacian.rows()}, 1.0, sparsum::DType::float64, device);

  // A single product needs no preparation.
  std::cout << "heat " << total(u) << ", leaving at " << total(sparsum::matmul(laplacian, u))
            << '\n';

  // A plan's `out` may not be its input, so each step reads a copy.
  const sparsum::SpmvPlan times_laplacian(laplacian);
  const double dt = 0.1;
  for (int step = 0; step < 100; ++step) {
    times_laplacian(u.copy(), {.alpha = -dt, .beta = 1.0, .out = u});
  }
  std::cout << "heat " << total(u) << " after 100 steps on " << device.name() << '\n';
}

}  // namespace

int main() {
  try {
    simulate(sparsum::Device::best());
  } catch (const sparsum::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
