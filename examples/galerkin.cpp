// Multigrid's coarse matrix is Pᵀ A P. Here A = I + dt L changes with the time step while its
// pattern stays: the case for plans.
#include <iostream>
#include <sparsum/sparsum.hpp>
#include <vector>

namespace {

/// The prolongation that merges each 2 x 2 x 2 cells of a cube. Without values, its entries are
/// one.
sparsum::SparseMatrix aggregation(int side) {
  const int half = side / 2;
  std::vector<int> cells;
  std::vector<int> blocks;
  for (int cell = 0; cell < side * side * side; ++cell) {
    cells.push_back(cell);
    blocks.push_back((cell / side / side / 2 * half + cell / side % side / 2) * half +
                     cell % side / 2);
  }
  return sparsum::SparseMatrix::from_coo({std::ssize(cells), std::ssize(cells) / 8},
                                         sparsum::Array(cells), sparsum::Array(blocks));
}

void coarsen(sparsum::Device device) {
  const auto laplacian = sparsum::generate("poisson:20").to(device);
  const auto identity = sparsum::identity(laplacian.rows(), {.device = device});
  const auto p = aggregation(20).to(device);

  // A single product needs no preparation.
  const auto ap = sparsum::matmul(laplacian, p);
  const auto coarse = sparsum::matmul(p.T(), ap);
  std::cout << p.rows() << " -> " << coarse.rows() << " unknowns, " << coarse.nnz() << " entries\n";

  // Plans find the patterns once. After that they only rewrite values.
  const sparsum::SpgemmPlan plan_ap(laplacian, p);
  const sparsum::SpgemmPlan plan_coarse(p.T(), ap);
  for (const double dt : {1.0, 2.0}) {
    plan_ap(sparsum::add(identity, laplacian, {.beta = dt}), p, {.out = ap});
    plan_coarse(p.T(), ap, {.out = coarse});
    std::cout << "dt " << dt << ": sum " << sparsum::reduce(coarse.values().value()).item<double>()
              << '\n';
  }
}

}  // namespace

int main() {
  try {
    coarsen(sparsum::Device::best());
  } catch (const sparsum::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
