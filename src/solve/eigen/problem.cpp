// Chooses the method for an eigenproblem.
#include "solve/eigen/problem.hpp"

#include "core/error.hpp"
#include "ops/base/systems.hpp"
#include "solve/eigen/basis.hpp"
#include "solve/eigen/dense_method.hpp"
#include "solve/eigen/filter.hpp"
#include "solve/eigen/inverses.hpp"
#include "solve/eigen/lobpcg.hpp"
#include "solve/eigen/pairs.hpp"
#include "solve/operators.hpp"
#include "sparsum/entries.hpp"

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
  const Request& request = task.request;
  const auto goal = [&](Complex value, double largest) {
    const bool is_zero = std::abs(value) <= request.rounding * largest;
    return margin_of(task) * std::max(request.rtol * std::abs(value),
                                      (is_zero ? request.leeway : request.rounding) * largest / 4);
  };
  Iteration iteration{task.a, task.mass, task.is_hermitian, task.ranking.which, goal};
  iteration.cost = scale_of(task.side, task.nnz).of_passes(task.nnz);
  if (task.is_hermitian && !task.mass) return lanczos(task.side, iteration, task.request, task.nnz);
  if (task.mass) iteration.apply = after(task.side, task.a, mass_inverse(task));
  Request roomy = request;
  if (!task.is_hermitian) {
    // A larger basis makes it less likely that a value is passed over. The budget counts the
    // complex vectors of the result, each of which has room for two real ones.
    const int64_t parts = kind_of(task.side.dtype) == Kind::complex ? 1 : 2;
    roomy.allow_krylov_vectors(parts * request.most_krylov_vectors, task.side);
  }
  return {krylov_schur(task.side, iteration, roomy), krylov_name(task)};
}

/// Iterates with (A − σ M)⁻¹ M, whose eigenvalue θ belongs to λ = σ + 1 / θ. After smoothing, a
/// residual r for θ is a residual r / θ² for λ.
Found by_inverse(const Task& task, const ShiftedInverse& inverse, const Request& request) {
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
  const Subspace subspace = krylov_schur(task.side, iteration, request);
  return {subspace, fmt::format("shift-invert {}", krylov_name(task)), *inverse.preconditioner};
}

bool takes_preconditioner(const Task& task) {
  return task.ranking.near || (task.is_hermitian && task.ranking.which == Which::smallest);
}

/// Lanczos needs fewer solves with an exact inverse than LOBPCG does, but it cannot move the shift.
/// It is slow if the spectrum begins far above that, and LOBPCG then takes over.
Found by_preconditioner(const Task& task, Preconditioning& preconditioning) {
  constexpr int64_t trial_length = 10;
  if (const auto inverse = preconditioning.exact_inverse()) {
    Request trial = task.request;
    trial.max_iterations =
        std::min(trial.max_iterations, trial_length * trial.krylov_vectors / trial.block());
    Found found = by_inverse(task, *inverse, trial);
    if (found.has_converged || trial.max_iterations == task.request.max_iterations) return found;
  }
  const Subspace subspace = lobpcg(task, preconditioning);
  return {subspace, "lobpcg", preconditioning.name()};
}

Found find_vectors(const Task& task) {
  if (task.side.order <= task.request.budget()) return {dense_method(task), "dense"};
  if (task.ranking.near)
    return by_inverse(task, inverse_near(task, *task.ranking.near), task.request);
  if (!takes_preconditioner(task)) return by_products(task);
  Preconditioning preconditioning(task);
  return preconditioning.exists() ? by_preconditioner(task, preconditioning) : by_products(task);
}

/// Unless A is normal, locking cannot keep the huge value of the inverse at an eigenvalue from
/// spoiling the others. This returns how far to move the shift, if the values show that case.
std::optional<double> step_away(const Task& task, const Array& values) {
  if (task.is_hermitian || !task.ranking.near || task.side.order <= task.request.budget())
    return std::nullopt;
  const Reals distances = (on_host(unwrap(values)).array() - *task.ranking.near).abs();
  const double step = std::pow(task.side.epsilon(), 0.25) * distances.maxCoeff();
  return distances.minCoeff() < step / 2 ? std::optional(step) : std::nullopt;
}

/// The masses may have zeros, as lumped ones do, but not where A has an empty row.
void check_masses(const Task& task) {
  const Square mass = task.mass_alone();
  if (!mass.block) return;
  const krylov::System& system = mass.system;
  const auto first_failing = [&](const Expr& test) {
    return first_without(*system.runtime, system.rows, test);
  };
  const Expr element = each(unwrap(diagonal(*mass.block))).as(real_type(system.dtype));
  const bool is_positive = !first_failing(element > 0);
  if (!is_positive && first_failing(element >= 0)) refuse_mass();
  if (krylov::total_over(system, is_positive ? 0 : 1) == 0) return;
  const std::optional<Dense> sizes = task.shifted(0).system.row_sizes;
  if (const auto row = sizes ? first_failing(element + each(*sizes) > 0) : std::nullopt) {
    fail(ErrorKind::value,
         "row {} is zero in both A and the mass matrix, so every number is an eigenvalue; remove "
         "such rows and their columns",
         mention::index(task.side.first_row + *row));
  }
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
  check_masses(*this);
}

EigenResult solve_eigenproblem(const Task& task) {
  std::optional<double> step;
  {
    EigenResult result = result_from(task, find_vectors(task));
    if (!result) step = step_away(task, result.values);
    if (!step) return result;
  }
  // The values that are nearest to the moved shift may differ in the last one or two.
  Request wider = task.request;
  wider.k += 2;
  return result_from(task, by_inverse(task, inverse_near(task, *task.ranking.near - *step), wider));
}

DType type_for(const EigenOptions& options, std::optional<DType> a, std::optional<DType> mass) {
  require_floating(options.dtype);
  if (a && mass) a = promote(*a, *mass);
  DType dtype = options.dtype.value_or(computed_as(a ? a : mass));
  if (options.near && complex_of(*options.near).imag() != 0) dtype = promote(dtype, *options.near);
  return dtype;
}

}  // namespace sparsum::spectral
