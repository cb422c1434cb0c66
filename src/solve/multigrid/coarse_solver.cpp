// The only part of multigrid that runs on the host. A is scaled by its bounds, after which an
// eigenvalue near the unit roundoff belongs to a null vector.
#include "solve/multigrid/coarse_solver.hpp"

#include <Eigen/Cholesky>
#include <Eigen/QR>

#include "ops/primitives/copy.hpp"

namespace sparsum::amg {
namespace {

template <class T>
using HostMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <class T>
HostMatrix<T> pseudo_inverse(const HostMatrix<T>& a, double noise) {
  const double largest = a.colwise().norm().maxCoeff();
  if (largest <= noise) return HostMatrix<T>::Zero(a.rows(), a.cols());
  Eigen::CompleteOrthogonalDecomposition<HostMatrix<T>> factors;
  factors.setThreshold(noise / largest);
  return factors.compute(a).solve(HostMatrix<T>::Identity(a.rows(), a.cols()));
}

template <class T>
std::vector<T> on_host(const Dense& vector) {
  return wrap(vector).to(Device()).to_vector<T>();
}

/// Returns the inverse by rows, and sets the other fields of `facts`.
template <class T>
Array invert(const Level& level, CoarseInverse& facts) {
  const Csr& csr = level.a->csr();
  const auto offsets = on_host<int64_t>(csr.offset_array());
  const auto columns = on_host<int32_t>(csr.column_array());
  const auto values = on_host<T>(level.a->values());
  const auto weights = on_host<T>(level.weights);
  std::vector<double> scales = on_host<double>(level.bounds);
  for (int64_t i = 0; i < csr.rows; ++i)
    scales[i] = weights[i] == T{} ? 0 : 1 / std::sqrt(scales[i]);

  HostMatrix<T> a = HostMatrix<T>::Zero(csr.rows, csr.rows);
  for (int64_t i = 0; i < csr.rows; ++i) {
    for (int64_t p = offsets[i]; p < offsets[i + 1]; ++p) {
      a(i, columns[p]) = scales[i] * values[p] * scales[columns[p]];
    }
  }
  const HostMatrix<T> inverse = pseudo_inverse(a, noise_of(level.dtype()));
  facts.condition = inverse.cwiseAbs().rowwise().sum().maxCoeff();
  a.diagonal().array() += noise_of(level.dtype());
  facts.has_negative_value = Eigen::LLT<HostMatrix<T>>(a).info() != Eigen::Success;

  std::vector<T> result;
  for (int64_t i = 0; i < csr.rows; ++i) {
    for (int64_t j = 0; j < csr.rows; ++j) {
      result.push_back(scales[j] == 0 ? T{} : scales[i] * inverse(i, j) * (scales[j] / weights[j]));
    }
  }
  return Array(result);
}

}  // namespace

CoarseInverse::CoarseInverse(const Level& level) {
  Array inverse = Array::empty({0}, level.dtype());
  if (level.a->csr().rows > 0) {
    inverse = kind_of(level.dtype()) == Kind::complex ? invert<std::complex<double>>(level, *this)
                                                      : invert<double>(level, *this);
  }
  values = copy_to(copy_as(unwrap(inverse), level.dtype()), level.a->runtime());
}

}  // namespace sparsum::amg
