// CG to a relative residual of 1e-8. Sparsum's time includes its plan and its check of the true
// residual. Eigen takes its threaded path: a row-major matrix with both triangles.
#include <Eigen/IterativeLinearSolvers>

#include "cpu/peers.hpp"

namespace bench {

void enter_solvers(const Problem& problem, Field& field, Json& notes) {
  using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
  using Vector = Eigen::VectorXd;
  static constexpr double rtol = 1e-8;
  const sparsum::Array right = problem.x.slice(0, problem.rows);
  const Eigen::Map<const Vector> b(right.span<const double>().data(), problem.rows);
  const auto a = std::make_shared<const Matrix>(Eigen::Map<const Matrix>(
      problem.rows, problem.cols, std::ssize(problem.values), problem.offsets.data(),
      problem.columns.data(), problem.values.data()));

  // `solve` writes x, and returns its iterations.
  const auto enter = [&](const std::string& name, const std::function<int64_t(Vector&)>& solve) {
    const auto x = std::make_shared<Vector>(Vector::Zero(problem.rows));
    notes["iterations"][name] = solve(*x);
    field.push_back({.name = name,
                     .run = [=] { solve(*x); },
                     .device = {},
                     .is_right = [=] { return (b - *a * *x).norm() <= 1.01 * rtol * b.norm(); }});
  };
  enter("sparsum", [right, matrix = problem.a](Vector& x) {
    const auto out = sparsum::Array::borrow(std::span(x.data(), x.size()));
    return sparsum::solve(matrix, right, {sparsum::SolverMethod::cg}, {.rtol = rtol, .out = out})
        .iterations;
  });
  enter("eigen", [=](Vector& x) {
    Eigen::ConjugateGradient<Matrix, Eigen::Lower | Eigen::Upper, Eigen::IdentityPreconditioner> cg(
        *a);
    x = cg.setTolerance(rtol).solve(b);
    return cg.iterations();
  });
}

}  // namespace bench
