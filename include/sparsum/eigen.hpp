// A few eigenvalues or singular values, with their vectors. Each call runs on the device of its
// operands, in real and complex types. Failure to converge is not an error: the result reports it.
#pragma once

#include "sparsum/solve.hpp"

namespace sparsum {

/// The end of the spectrum that is wanted. `largest` and `smallest` compare real parts.
enum class Which { magnitude, largest, smallest };

struct EigenOptions {
  int64_t k = 6;  ///< The number of values, up to the order of A.
  Which which = Which::magnitude;
  /// Asks for the values nearest to this number, in place of `which`. It may be an eigenvalue.
  std::optional<Scalar> near{};
  /// The Hermitian positive definite M of the problem A x = λ M x. Only `eigsh` takes it.
  std::optional<LinearOperator> mass{};
  /// For the smallest values of `eigsh`, it approximates the inverse of A, and must be Hermitian
  /// and positive definite. With `near`, it is that of the solves with the shifted matrix.
  Preconditioner preconditioner = NamedPreconditioner{"auto"};
  /// A pair has converged once ‖A x − λ M x‖ ≤ rtol |λ| ‖M x‖, or once that residual is at the
  /// level of rounding. The default is 1e-8, or 1e-5 in single precision.
  std::optional<double> rtol{};
  /// An iteration multiplies one block of vectors. The default limit is ten times the order of A,
  /// and at least 20,000. A very low limit is exceeded until the method has k vectors.
  std::optional<int64_t> max_iterations{};
  int64_t seed = 0;  ///< It picks the starting vectors.
  /// The real or complex type to compute in. The default is that of A and M. Integers and functions
  /// give float64.
  std::optional<DType> dtype{};
  /// The length and the device of the vectors. They are needed only if A and M are both functions.
  std::optional<int64_t> size{};
  Device device{};
};

struct EigenResult {
  explicit operator bool() const { return converged; }

  /// The values, on the CPU, with the most wanted first. They are real for `eigsh`, and complex for
  /// `eigs`. A repeated value appears as often as it is repeated.
  Array values;
  /// A column for each value, on the device of A. Its largest element is real and positive. Each
  /// has length one, or xᴴ M x = 1. Those of `eigsh` are orthogonal in the same sense.
  Array vectors;
  Array residuals;  ///< ‖A x − λ M x‖ for each pair, on the CPU. It is computed from these vectors.
  bool converged = false;
  int64_t iterations = 0;
  /// Such as "lanczos" or "lobpcg". docs/eigenvalues.md lists the methods.
  std::string method{};
  std::string preconditioner = "none";  ///< As in `SolveResult`.
  std::string message{};                ///< After a failure, this says what to try.
};

/// Finds k eigenpairs of a symmetric or Hermitian matrix. Any other matrix is an error.
SPARSUM_API EigenResult eigsh(const LinearOperator& a, const EigenOptions& options = {});

/// Finds k eigenpairs of any square matrix.
SPARSUM_API EigenResult eigs(const LinearOperator& a, const EigenOptions& options = {});

enum class SvdMethod {
  lanczos,  ///< Iterates until the residuals meet the tolerance.
  /// Takes a fixed number of power steps on k + 10 random vectors. It is accurate only if the
  /// values fall quickly.
  randomized,
};

struct SvdOptions {
  int64_t k = 6;  ///< The number of values, up to the shorter side of A.
  /// Subtracts each column's mean, without making A dense. The result is then a principal component
  /// analysis, with a sample in each row.
  bool center = false;
  /// Divides each column by √(Σ |a − mean|² / (rows − 1)), which is its standard deviation. Without
  /// `center`, the mean counts as zero. A constant column is not divided.
  bool scale = false;
  SvdMethod method = SvdMethod::lanczos;
  /// A triplet has converged once its residual is at most rtol · σ, or within 100 roundings of ‖A‖.
  /// The default is 1e-8, or 1e-5 in single precision.
  std::optional<double> rtol{};
  /// As in `EigenOptions`. For the randomized method, it is the number of power steps, by
  /// default 7.
  std::optional<int64_t> max_iterations{};
  int64_t seed = 0;
  std::optional<DType> dtype{};
};

/// A ≈ u · diag(values) · vt, where A is centred and scaled as the options ask. The arrays with an
/// element for each value are on the CPU, and the others are on the device of A.
struct SvdResult {
  explicit operator bool() const { return converged; }

  Array u;       ///< k orthonormal columns.
  Array values;  ///< They fall.
  Array vt;      ///< k orthonormal rows. The largest element of each is real and positive.
  /// The larger of ‖A v − σ u‖ and ‖Aᴴ u − σ v‖ for each triplet, computed from these vectors.
  Array residuals;
  bool converged = false;
  int64_t iterations = 0;
  std::string method{};   ///< As in `EigenResult`, or "randomized".
  std::string message{};  ///< After a failure, this says what to try.
  /// With `center`: the columns' means, the variance σ² / (rows − 1) of each component, and its
  /// share of the total variance.
  std::optional<Array> mean{};
  std::optional<Array> explained_variance{};
  std::optional<Array> explained_variance_ratio{};
  std::optional<Array> scale{};  ///< With `scale`: the columns' divisors.
};

/// Finds the k largest singular values of a matrix of any shape, and their vectors.
SPARSUM_API SvdResult svds(const SparseMatrix& a, const SvdOptions& options = {});

}  // namespace sparsum
