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

void enter_eigen(const Operands& operands, Field& field) {
  using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
  const auto mapped = [](const sparsum::SparseMatrix& a) {
    return Eigen::Map<const Matrix>(a.rows(), a.cols(), a.nnz(), pointer<int>(a.offsets()),
                                    pointer<int>(a.indices()), pointer<double>(a.values().value()));
  };
  const auto enter = [&](const char* job, const std::function<void(Matrix&)>& work) {
    const auto result = std::make_shared<Matrix>();
    field.push_back(operands.contender(
        "eigen", job, [=] { work(*result); },
        [=] {
          return host_matrix({result->rows(), result->cols()}, result->outerIndexPtr(),
                             result->innerIndexPtr(), result->valuePtr());
        }));
  };
  auto triplets = std::make_shared<std::vector<Eigen::Triplet<double>>>(operands.values.size());
  const int* const rows = pointer<int>(operands.rows);
  const int* const columns = pointer<int>(operands.columns);
  const double* const values = pointer<double>(operands.values);
  for (size_t i = 0; i < triplets->size(); ++i) (*triplets)[i] = {rows[i], columns[i], values[i]};
  enter("assemble", [=](Matrix& result) {
    result.resize(operands.a.rows(), operands.a.cols());
    result.setFromTriplets(triplets->begin(), triplets->end());
  });
  enter("transpose", [=](Matrix& result) { result = mapped(operands.a).transpose(); });
  if (operands.can_add()) {
    enter("add",
          [=](Matrix& result) { result = mapped(operands.a) + mapped(operands.transposed); });
  }
}

std::string eigen_version() {
  return fmt::format("{}.{}.{}", EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION);
}

}  // namespace bench
