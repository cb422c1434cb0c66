// Solvers for A x = b, in real and complex types, on the device of their operands.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sparsum/precondition.hpp"
#include "sparsum/spmv_plan.hpp"

namespace sparsum {

namespace detail {
struct SolverState;
}

/// A function that applies a linear operator to `x` and writes the result to `y`. Both vectors
/// belong to the solver, and are lent only for the call. On a GPU the solver queues iterations
/// before it knows whether it has finished, so it may make a few calls after the last iteration.
using LinearFunction = std::function<void(const Array& x, const Array& y)>;

using LinearOperator = std::variant<SparseMatrix, SpmvPlan, LinearFunction>;

/// No preconditioner, one that the solver builds, or an operator that approximates the inverse of
/// A.
using Preconditioner = std::variant<std::monostate, NamedPreconditioner, SparseMatrix, SpmvPlan,
                                    LinearFunction, BuiltPreconditioner>;

enum class SolverMethod {
  cg,  ///< For an operator and a preconditioner that are Hermitian and definite.
  bicgstab,
  gmres,
  /// Chooses a method, and moves on to another if that fails. If A is a matrix and the
  /// preconditioner is "auto", it chooses the preconditioner too, and may use the direct solver.
  automatic,
  minres,  ///< For a Hermitian operator, with a preconditioner that is Hermitian and definite.
  fgmres,  ///< Flexible GMRES, for a preconditioner that is not the same linear map at each call.
  direct,  ///< A complete factorisation on the host, with iterative refinement.
  lsmr,    ///< The method of `lstsq`. It appears only in results.
};

enum class StopReason {
  converged,
  iteration_limit,
  stagnation,  ///< Restarts no longer lower the residual.
  breakdown,   ///< The method would divide by zero, as on a singular system.
  indefinite,  ///< CG has found that the operator or the preconditioner is not definite.
  not_finite,  ///< A NaN or an infinity was in the input, or arose during the solve.
  callback,
  inconsistent,  ///< A is singular to working precision, and b is not in its range.
};

/// Returns the enumerator's name. The name of `SolverMethod::automatic` is "auto".
SPARSUM_API std::string_view name_of(SolverMethod method);
SPARSUM_API std::string_view name_of(StopReason reason);

struct SolverOptions {
  SolverMethod method = SolverMethod::automatic;
  /// The specification "auto" leaves the choice to `SolverMethod::automatic`. With a named method,
  /// it stands for no preconditioner, as "none" does.
  Preconditioner preconditioner = NamedPreconditioner{"auto"};
  /// The number of iterations after which GMRES restarts. The default is 30. GMRES keeps one vector
  /// for each of these iterations.
  std::optional<int64_t> restart{};
  /// The real or complex type to compute in. By default `solve` promotes A and b as in NumPy, and
  /// a `Solver` takes A's type, or b's if A is a function. Integers give float64.
  std::optional<DType> dtype{};
};

/// The solve has converged once ‖b − A x‖ ≤ atol. It has also converged once both ‖b − A x‖ ≤ rtol
/// ‖b‖ and ‖W (b − A x)‖ ≤ rtol ‖W b‖, where W divides each row by the sum of its magnitudes in A.
/// docs/operations.md gives the test that applies when rounding keeps W (b − A x) from falling.
struct SolveOptions {
  /// The relative tolerance. The default is 1e-8. In single precision the default is 1e-5, or as
  /// near to 1e-5 as rounding lets any x come.
  std::optional<double> rtol{};
  double atol = 0;
  /// The iteration limit. By default, each method that is tried may take ten times the order of A.
  std::optional<int64_t> max_iterations{};
  /// The initial guess, in place of zero. The solve does not change it, unless it is also `out`.
  std::optional<Array> guess{};
  /// A function that receives the number of iterations so far and the method's estimate of
  /// ‖b − A x‖. It returns true to continue the solve. The host waits for the device before each
  /// call.
  std::function<bool(int64_t iterations, double residual)> callback{};
  /// The number of iterations from one call of `callback` to the next.
  int64_t callback_interval = 1;
  /// Where x goes. The array must have the solver's type, and may be the guess.
  std::optional<Array> out{};
};

/// If b has several columns, the solve has converged once each of them has. `iterations` and
/// `backward_error` are then the largest of any column, and residuals are Frobenius norms.
struct SolveResult {
  explicit operator bool() const { return converged; }

  /// The best solution that the solve found, in the shape of b. It is finite, unless the guess was
  /// not.
  Array x;
  bool converged;
  StopReason reason;
  int64_t iterations;
  /// ‖b − A x‖, computed from this x.
  double residual;
  /// ‖W (b − A x)‖ / (‖x‖ + ‖W b‖), where W divides each row by the sum of its magnitudes in A.
  double backward_error = 0;
  /// The method that gave x.
  SolverMethod method = SolverMethod::cg;
  /// The specification of that method's preconditioner, with any shift that it needed. It is "none"
  /// if there was none, and "given" for an operator of yours.
  std::string preconditioner = "none";
  /// ‖b − A x‖ for the guess, and then the method's estimate of it after each iteration.
  std::vector<double> history{};
  /// After a failure, this says what was tried and what to try. Otherwise it is empty.
  std::string message{};
  /// The table of levels, if the preconditioner is multigrid. Otherwise it is empty.
  std::string hierarchy{};
};

/// A solver for repeated solves. It keeps its vectors, its preconditioner and its plan of the
/// matrix from one solve to the next. If Sparsum overwrites the values that these were made from,
/// the solver refuses to run until `update` is called, as a plan does. If you write to the values
/// through a pointer, the solver uses the new values. A solver runs one call at a time, and a copy
/// of the handle refers to the same solver.
class SPARSUM_API Solver {
 public:
  explicit Solver(const LinearOperator& a, const SolverOptions& options = {});

  /// Solves A x = b, where b is a vector or has one column for each right-hand side. Failure to
  /// converge is not an error: the result reports it. An automatic choice begins with the method
  /// and the preconditioner that last converged.
  SolveResult operator()(const Array& b, const SolveOptions& options = {}) const;

  /// Replaces the operator and rebuilds the preconditioner. If `preconditioner` is given, it
  /// replaces the old one. If the old and the new operator are both matrices, they must have the
  /// same pattern.
  void update(const LinearOperator& a, const std::optional<Preconditioner>& preconditioner = {});

 private:
  std::shared_ptr<detail::SolverState> state_;
};

/// Solves A x = b once, with a new `Solver`.
SPARSUM_API SolveResult solve(const LinearOperator& a, const Array& b,
                              const SolverOptions& how = {}, const SolveOptions& options = {});

}  // namespace sparsum
