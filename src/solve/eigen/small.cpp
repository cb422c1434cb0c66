#include "solve/eigen/small.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/SVD>

#include "core/error.hpp"

namespace sparsum::spectral {
namespace {

/// Calls `work` with `a` as a real matrix if it is one.
template <class Work>
auto in_own_kind(const Small& a, const Work& work) {
  return is_real(a) ? work(Eigen::MatrixXd(a.real())) : work(a);
}

void require_success(Eigen::ComputationInfo info) {
  if (info != Eigen::Success)
    fail(ErrorKind::value, "the projected eigenproblem could not be solved");
}

/// The power of two that brings the largest element near to one.
double unit_of(const Small& a) {
  const double largest = a.cwiseAbs().maxCoeff();
  return std::isnormal(largest) ? std::ldexp(1, std::ilogb(largest)) : 1;
}

}  // namespace

Small product(const Small& a, const Small& b) {
  if (!is_real(a) || !is_real(b)) return a * b;
  const Eigen::MatrixXd real = Eigen::MatrixXd(a.real()) * Eigen::MatrixXd(b.real());
  return real.cast<Complex>();
}

Small solved(const Small& a, const Small& b) {
  const double scale = 1 / unit_of(a);
  return Eigen::PartialPivLU<Small>(Small(a * scale)).solve(Small(b * scale));
}

std::optional<Small> inverse_cholesky_factor(const Small& a) {
  return in_own_kind(a, []<class Matrix>(const Matrix& given) -> std::optional<Small> {
    const Eigen::LLT<Matrix> factors(given);
    if (factors.info() != Eigen::Success) return std::nullopt;
    Matrix inverse = Matrix::Identity(given.rows(), given.cols());
    factors.matrixL().solveInPlace(inverse);
    return inverse.template cast<Complex>();
  });
}

Small unitary_factor(const Small& a, int64_t count) {
  return in_own_kind(a, [&]<class Matrix>(const Matrix& given) -> Small {
    const Eigen::HouseholderQR<Matrix> factors(given);
    Matrix q = Matrix::Identity(given.rows(), count);
    q.applyOnTheLeft(factors.householderQ());
    return q.template cast<Complex>();
  });
}

SmallPairs hermitian_pairs(const Small& a) {
  return in_own_kind(a * 0.5 + a.adjoint() * 0.5, []<class Matrix>(const Matrix& given) {
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(given);
    require_success(solver.info());
    return SmallPairs{solver.eigenvalues().template cast<Complex>(),
                      solver.eigenvectors().template cast<Complex>()};
  });
}

/// One sweep of Jacobi's method.
SmallPairs nearly_diagonal_pairs(const Small& a) {
  const double unit = unit_of(a);
  Small rest = Small(a * (1 / unit)).selfadjointView<Eigen::Upper>();
  Small vectors = Small::Identity(a.rows(), a.cols());
  for (int64_t j = 0; j < a.cols(); ++j) {
    for (int64_t i = 0; i < j; ++i) {
      Eigen::JacobiRotation<Complex> rotation;
      if (a(i, j) == 0.0 || !rotation.makeJacobi(rest, i, j)) continue;
      rest.applyOnTheLeft(i, j, rotation.adjoint());
      rest.applyOnTheRight(i, j, rotation);
      vectors.applyOnTheRight(i, j, rotation);
    }
  }
  return {rest.diagonal().real() * unit, vectors};
}

SmallPairs general_pairs(const Small& a) {
  const double unit = unit_of(a);
  const auto pairs_from = [&](const auto& solver) {
    require_success(solver.info());
    return SmallPairs{solver.eigenvalues() * unit, solver.eigenvectors()};
  };
  const Small scaled = a * (1 / unit);
  if (!is_real(a)) return pairs_from(Eigen::ComplexEigenSolver<Small>(scaled));
  return pairs_from(Eigen::EigenSolver<Eigen::MatrixXd>(Eigen::MatrixXd(scaled.real())));
}

Schur schur_of(const Small& a) {
  const double unit = unit_of(a);
  const auto form_from = [&](const auto& solver) {
    require_success(solver.info());
    return Schur{solver.matrixU().template cast<Complex>(),
                 solver.matrixT().template cast<Complex>() * unit};
  };
  const Small scaled = a * (1 / unit);
  if (!is_real(a)) return form_from(Eigen::ComplexSchur<Small>(scaled));
  return form_from(Eigen::RealSchur<Eigen::MatrixXd>(Eigen::MatrixXd(scaled.real())));
}

SmallSvd svd_of(const Small& a) {
  return in_own_kind(a, []<class Matrix>(const Matrix& given) {
    const Eigen::JacobiSVD<Matrix, Eigen::NoQRPreconditioner> svd(
        given, Eigen::ComputeFullU | Eigen::ComputeFullV);
    return SmallSvd{svd.matrixU().template cast<Complex>(), svd.singularValues(),
                    svd.matrixV().template cast<Complex>()};
  });
}

}  // namespace sparsum::spectral
