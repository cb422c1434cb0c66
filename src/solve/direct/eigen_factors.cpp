#include "solve/direct/eigen_factors.hpp"

// Eigen's threads would make the bits depend on their number.
#define EIGEN_DONT_PARALLELIZE
#define EIGEN_MPL2_ONLY
#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>

namespace sparsum::krylov {
namespace {

/// The matching has made the diagonal large. LU keeps a diagonal pivot unless its column has an
/// entry that is larger by more than this factor, so the fill stays near its estimate.
constexpr double pivot_tolerance = 1e-3;

template <class T>
using ByColumns = Eigen::SparseMatrix<T>;
using AsGiven = Eigen::NaturalOrdering<int>;

/// The transpose of `a`, which has the same arrays by columns. Every diagonal element is stored.
template <class T>
ByColumns<T> shifted_transpose(const Compressed& a, double shift, bool only_lower) {
  const IndexView offsets = a.csr.host_offsets();
  const auto* const columns = a.csr.columns.as<const int32_t>();
  const T* const values = a.values->buffer.as<const T>();
  ByColumns<T> result(a.csr.rows, a.csr.rows);
  result.reserve(a.csr.nnz + a.csr.rows);
  for (int64_t row = 0; row < a.csr.rows; ++row) {
    result.startVec(row);
    int64_t p = offsets[row];
    const int64_t end = offsets[row + 1];
    for (; p < end && columns[p] < row; ++p) result.insertBack(columns[p], row) = values[p];
    const T pivot = p < end && columns[p] == row ? values[p++] : T();
    result.insertBack(row, row) = pivot + shift * (pivot == T() ? T(1) : pivot / std::abs(pivot));
    for (; p < end && !only_lower; ++p) result.insertBack(columns[p], row) = values[p];
  }
  result.finalize();
  return result;
}

template <class T, class Solver>
Substitution column_by_column(std::shared_ptr<Solver> solver) {
  return [solver = std::move(solver)](const Dense& b, const Dense& x) {
    using Columns = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
    const Columns from(b.buffer.as<T>(), b.shape[0], b.shape[1]);
    Columns to(x.buffer.as<T>(), x.shape[0], x.shape[1]);
    Eigen::VectorX<T> given;
    Eigen::VectorX<T> solved;
    for (int64_t column = 0; column < b.shape[1]; ++column) {
      given = from.col(column);
      solved = solver->solve(given);
      to.col(column) = solved;
    }
  };
}

template <class T>
std::optional<HostFactors> ldl_of(const Compressed& a, double shift) {
  const auto ldl = std::make_shared<Eigen::SimplicialLDLT<ByColumns<T>, Eigen::Upper, AsGiven>>(
      ByColumns<T>(shifted_transpose<T>(a, shift, true).conjugate()));
  if (ldl->info() != Eigen::Success) return std::nullopt;
  const Eigen::ArrayXd pivots = ldl->vectorD().real();
  return HostFactors{column_by_column<T>(ldl),
                     ldl->matrixL().nestedExpression().nonZeros() + a.csr.rows,
                     (pivots > 0).all() || (pivots < 0).all()};
}

template <class T>
std::optional<HostFactors> lu_of(const Compressed& a, double shift) {
  const auto lu = std::make_shared<Eigen::SparseLU<ByColumns<T>, AsGiven>>();
  lu->isSymmetric(true);
  lu->setPivotThreshold(pivot_tolerance);
  lu->compute(ByColumns<T>(shifted_transpose<T>(a, shift, false).transpose()));
  // `info` is not set if Eigen runs out of memory.
  const std::string fault = lu->lastErrorMessage();
  if (fault.find("MEMORY") != std::string::npos) throw std::bad_alloc();
  if (!fault.empty()) return std::nullopt;
  return HostFactors{column_by_column<T>(lu), lu->nnzL() + lu->nnzU() - a.csr.rows};
}

}  // namespace

std::optional<HostFactors> factor_ldl(const Compressed& a, double shift) {
  return a.values->dtype == DType::float64 ? ldl_of<double>(a, shift)
                                           : ldl_of<std::complex<double>>(a, shift);
}

std::optional<HostFactors> factor_lu(const Compressed& a, double shift) {
  return a.values->dtype == DType::float64 ? lu_of<double>(a, shift)
                                           : lu_of<std::complex<double>>(a, shift);
}

}  // namespace sparsum::krylov
