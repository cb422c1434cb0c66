#include "solve/direct/eigen_factors.hpp"

#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>

#include "ops/structure/compressed.hpp"

namespace sparsum::krylov {
namespace {

/// The matching has made the diagonal large. LU keeps a diagonal pivot unless its column has an
/// entry that is larger by more than this factor, so the fill stays near its estimate.
constexpr double pivot_tolerance = 1e-3;

template <class T>
using ByColumns = Eigen::SparseMatrix<T>;
using AsGiven = Eigen::NaturalOrdering<int>;

/// Eigen's converting constructor leaks if an allocation fails within it, but its assignment does
/// not.
template <class Expression>
ByColumns<typename Expression::Scalar> stored(const Expression& expression) {
  ByColumns<typename Expression::Scalar> matrix;
  matrix = expression;
  return matrix;
}

/// A copy of the transpose of `a`, which has the same arrays by columns.
template <class T>
ByColumns<T> transpose_of(const Compressed& a) {
  const Csr narrow = with_offsets(a.csr, DType::int32);
  return stored(Eigen::Map<const ByColumns<T>>(
      a.csr.rows, a.csr.rows, a.csr.nnz, narrow.offsets.as<const int32_t>(),
      narrow.columns.as<const int32_t>(), a.values->buffer.as<const T>()));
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
std::optional<HostFactors> ldl_of(const Compressed& a) {
  const auto ldl = std::make_shared<Eigen::SimplicialLDLT<ByColumns<T>, Eigen::Upper, AsGiven>>(
      stored(transpose_of<T>(a).conjugate()));
  if (ldl->info() != Eigen::Success) return std::nullopt;
  const Eigen::ArrayXd pivots = ldl->vectorD().real();
  return HostFactors{column_by_column<T>(ldl),
                     ldl->matrixL().nestedExpression().nonZeros() + a.csr.rows,
                     (pivots > 0).all() || (pivots < 0).all()};
}

template <class T>
std::optional<HostFactors> lu_of(const Compressed& a) {
  const auto lu = std::make_shared<Eigen::SparseLU<ByColumns<T>, AsGiven>>();
  lu->isSymmetric(true);
  lu->setPivotThreshold(pivot_tolerance);
  lu->compute(stored(transpose_of<T>(a).transpose()));
  // `info` is not set if Eigen runs out of memory.
  const std::string fault = lu->lastErrorMessage();
  if (fault.find("MEMORY") != std::string::npos) throw std::bad_alloc();
  if (!fault.empty()) return std::nullopt;
  return HostFactors{column_by_column<T>(lu), lu->nnzL() + lu->nnzU() - a.csr.rows};
}

}  // namespace

std::optional<HostFactors> factor_ldl(const Compressed& a) {
  return a.values->dtype == DType::float64 ? ldl_of<double>(a) : ldl_of<std::complex<double>>(a);
}

std::optional<HostFactors> factor_lu(const Compressed& a) {
  return a.values->dtype == DType::float64 ? lu_of<double>(a) : lu_of<std::complex<double>>(a);
}

}  // namespace sparsum::krylov
