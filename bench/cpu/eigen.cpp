#include <fmt/core.h>

#include <Eigen/SparseCore>

#include "cpu/peers.hpp"

namespace bench {

void enter_eigen(const Problem& problem, Field& field) {
  field.push_back(writing_to_array("eigen", {}, problem.product, [&](const sparsum::Array& y) {
    return [&problem, in = problem.x.span<const double>().data(), out = y.span<double>().data()] {
      // Eigen uses OpenMP for row-major matrices.
      const Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>> a(
          problem.rows, problem.cols, std::ssize(problem.values), problem.offsets.data(),
          problem.columns.data(), problem.values.data());
      Eigen::Map<Eigen::VectorXd>(out, problem.rows).noalias() =
          a * Eigen::Map<const Eigen::VectorXd>(in, problem.cols);
    };
  }));
}

std::string eigen_version() {
  return fmt::format("{}.{}.{}", EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION);
}

}  // namespace bench
