// Chooses the method for an eigenproblem.
#include "solve/eigen/problem.hpp"

#include "core/error.hpp"
#include "ops/base/systems.hpp"
#include "solve/eigen/dense_method.hpp"
#include "solve/eigen/filter.hpp"
#include "solve/eigen/inverses.hpp"
#include "solve/eigen/lobpcg.hpp"
#include "solve/eigen/pairs.hpp"
#include "solve/operators.hpp"

namespace sparsum::spectral {
namespace {

/// The methods aim at this share of the allowed residual, because their own measure of it differs
/// from the final one. With a mass matrix, it is in another norm too.
double margin_of(const Task& task) { return task.mass || !task.is_hermitian ? 0.1 : 0.5; }

Complex complex_of(const Scalar& number) {
  return std::visit([](auto value) { return cast<Complex>(value); }, number.value());
}

/// Returns second ∘ first.
Apply after(const Side& side, Apply first, Apply second) {
  return [=, room = side.columns(1)](const Dense& x, const Dense& y) {
    for (int64_t j = 0; j < x.shape[1]; ++j) {
      first(x.columns(j, 1), room);
      second(room, y.columns(j, 1));
    }
  };
}

const char* krylov_name(const Task& task) { return task.is_hermitian ? "lanczos" : "arnoldi"; }

/// Iterates with A, with a polynomial in A, or with M⁻¹ A.
Found by_products(const Task& task) {
  const auto goal = [&](Complex value, double largest) {
    return margin_of(task) *
           std::max(task.request.rtol * std::abs(value), task.request.rounding * largest / 4);
  };
  Iteration iteration{task.a, task.mass, task.is_hermitian, task.ranking.which, goal};
  iteration.cost = scale_of(task.side, task.nnz).of_passes(task.nnz);
  if (task.is_hermitian && !task.mass) return lanczos(task.side, iteration, task.request, task.nnz);
  if (task.mass) iteration.apply = after(task.side, task.a, mass_inverse(task));
  return {krylov_schur(task.side, iteration, task.request), krylov_name(task)};
}

/// Iterates with (A − σ M)⁻¹ M, whose eigenvalue θ belongs to λ = σ + 1 / θ. After smoothing, a
/// residual r for θ is a residual r / θ² for λ.
Found by_inverse(const Task& task, const ShiftedInverse& inverse) {
  const auto goal = [&](Complex value, double /*largest*/) {
    const double size = std::abs(value);
    const double relative =
        size > 0 ? size * task.allowed(std::abs(inverse.shift + 1.0 / value)) : 0;
    return margin_of(task) * size *
           std::min(relative, std::max(task.request.rtol, task.request.rounding));
  };
  Iteration iteration{inverse.apply, task.mass, task.is_hermitian, Which::magnitude, goal, true};
  iteration.cost = 20 * scale_of(task.side, task.nnz).of_passes(task.nnz);
  if (task.mass) iteration.apply = after(task.side, task.mass, inverse.apply);
  const Subspace subspace = krylov_schur(task.side, iteration, task.request);
  return {subspace, fmt::format("shift-invert {}", krylov_name(task)), *inverse.preconditioner};
}

bool takes_preconditioner(const Task& task) {
  return task.ranking.near || (task.is_hermitian && task.ranking.which == Which::smallest);
}

Found find_vectors(const Task& task) {
  if (task.side.order <= task.request.budget()) return {dense_method(task), "dense"};
  if (task.ranking.near) return by_inverse(task, inverse_near(task));
  if (!takes_preconditioner(task)) return by_products(task);
  Preconditioning preconditioning(task);
  if (!preconditioning.exists()) return by_products(task);
  if (const auto inverse = preconditioning.exact_inverse()) return by_inverse(task, *inverse);
  const Subspace subspace = lobpcg(task, preconditioning);
  return {subspace, "lobpcg", preconditioning.name()};
}

}  // namespace

Task::Task(Problem problem, const Request& request, const EigenOptions& options, bool is_hermitian)
    : Problem(std::move(problem)),
      request(request),
      ranking{options.which},
      preconditioner(options.preconditioner),
      is_hermitian(is_hermitian) {
  const Message near = mention::option("near", "near");
  if (options.near) {
    ranking.near = complex_of(*options.near);
    if (!std::isfinite(std::abs(*ranking.near))) fail(ErrorKind::value, "{} must be finite", near);
    if (is_hermitian && ranking.near->imag() != 0)
      fail(ErrorKind::value, "{} must be real, as the eigenvalues are", near);
    if (options.which != Which::magnitude)
      fail(ErrorKind::value, "give {} or {}, not both", mention::option("which", "which"), near);
  }
  if (mass && !is_hermitian) fail(ErrorKind::value, "only eigsh takes a mass matrix");
  if (!takes_preconditioner(*this) && krylov::keyword_in(preconditioner).empty()) {
    fail(ErrorKind::value, "{} serves only the smallest values of eigsh, and those {} a shift",
         mention::option("preconditioner", "a preconditioner"), near);
  }
  a_sizes = {side, a, "A"};
  if (is_hermitian) require_hermitian(side, a, "A", "; eigs takes any square matrix");
  if (!mass) return;
  mass_sizes = {side, mass, "the mass matrix"};
  require_hermitian(side, mass, "the mass matrix", "");
}

EigenResult solve_eigenproblem(const Task& task) { return result_from(task, find_vectors(task)); }

DType type_for(const EigenOptions& options, std::optional<DType> a, std::optional<DType> mass) {
  require_floating(options.dtype);
  if (a && mass) a = promote(*a, *mass);
  DType dtype = options.dtype.value_or(computed_as(a ? a : mass));
  if (options.near && complex_of(*options.near).imag() != 0) dtype = promote(dtype, *options.near);
  return dtype;
}

}  // namespace sparsum::spectral
