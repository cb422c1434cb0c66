#include "solve/eigen/inverses.hpp"

#include "core/error.hpp"
#include "ops/primitives/copy.hpp"
#include "solve/operators.hpp"
#include "solve/procedure.hpp"

namespace sparsum::spectral {
namespace {

/// A shift within the spectrum makes iterative solves slow, and a run needs a hundred solves or so.
/// Complete factors are therefore worth this many products with A, or else this many nanoseconds.
constexpr double worth_of_factors = 1e5;
constexpr double negligible_factors = 1e9;

/// The solves must be more accurate than the eigenvectors.
SolveOptions inner_options(const Task& task) {
  return {.rtol = std::max(task.request.rtol / 100, task.request.rounding / 10)};
}

/// A solve that rounding has stopped is as good as the type allows.
bool is_usable(const SolveResult& result, const Task& task) {
  return result.converged || result.backward_error <= task.request.leeway;
}

krylov::Procedure procedure_for(Square square, const Preconditioner& preconditioner,
                                const std::shared_ptr<krylov::Analyses>& analyses) {
  if (square.block && krylov::leaves_choice(SolverMethod::automatic, preconditioner))
    return krylov::automatic_procedure(square.system, *square.block, analyses);
  precondition(square, preconditioner, *analyses);
  return krylov::named_procedure(square.system, {}, {});
}

Apply solving(const Task& task, krylov::Procedure procedure, const char* matrix,
              std::shared_ptr<std::string> preconditioner) {
  return by_columns([=, &task, procedure = std::move(procedure)](const Array& b, const Array& x) {
    const SolveResult result = procedure(unwrap(b), inner_options(task), 0);
    if (!is_usable(result, task))
      fail(ErrorKind::value, "a solve with {} has failed. {}", matrix, result.message);
    *preconditioner = result.preconditioner;
    copy_into(unwrap(x), unwrap(result.x));
  });
}

/// Returns the solver for a shift, and whether the shifted matrix is singular.
std::pair<krylov::Procedure, bool> solver_at(const Task& task, Square square,
                                             const std::shared_ptr<krylov::Analyses>& analyses) {
  std::optional<krylov::Direct> direct;
  if (krylov::leaves_choice(SolverMethod::automatic, task.preconditioner))
    if (auto analysed = analyse_direct(square, *analyses)) direct.emplace(std::move(*analysed));
  const double products = worth_of_factors * scale_of(task.side, task.nnz).of_passes(task.nnz);
  if (direct && direct->factor_cost() <= std::max(products, negligible_factors)) {
    direct->insist_on_stability();
    const krylov::Inverse inverse = direct->factor(0, 0);
    krylov::adopt(square.system, inverse);
    return {krylov::named_procedure(square.system, {.method = SolverMethod::direct}, {}),
            inverse.shift > 0 || inverse.is_singular()};
  }
  const krylov::Procedure procedure =
      procedure_for(std::move(square), task.preconditioner, analyses);
  const Dense b = task.side.columns(1);
  task.side.randomize(b, -2);
  return {procedure, !procedure(b.column(0), inner_options(task), 0).converged};
}

}  // namespace

Apply mass_inverse(const Task& task) {
  return solving(task,
                 procedure_for(task.mass_alone(), NamedPreconditioner{"auto"},
                               std::make_shared<krylov::Analyses>()),
                 "the mass matrix", std::make_shared<std::string>());
}

ShiftedInverse inverse_near(const Task& task, Complex shift) {
  const auto analyses = std::make_shared<krylov::Analyses>();
  auto [procedure, is_singular] = solver_at(task, task.shifted(shift), analyses);
  if (is_singular) {
    procedure = {};
    // The step is far above rounding, and far below the gaps between most eigenvalues.
    shift -=
        std::max(1e-8, task.request.rounding) * std::max(task.typical_value(), std::abs(shift));
    procedure = solver_at(task, task.shifted(shift), analyses).first;
  }
  const auto preconditioner = std::make_shared<std::string>();
  return {shift, solving(task, procedure, "the shifted matrix", preconditioner), preconditioner};
}

std::optional<krylov::Direct> analyse_direct(const Square& square, krylov::Analyses& analyses) {
  if (!square.block || square.system.join) return std::nullopt;
  try {
    krylov::Direct direct(arranged(unwrap(*square.block), false, square.system.dtype), analyses,
                          ErrorKind::value);
    direct.require_room(0);
    return direct;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::value) throw;
    return std::nullopt;
  }
}

void precondition(Square& square, const Preconditioner& preconditioner,
                  krylov::Analyses& analyses) {
  krylov::System& system = square.system;
  krylov::precondition(system, SolverMethod::automatic, preconditioner, square.block,
                       {wrap(*system.runtime), system.rows, system.dtype}, analyses);
  krylov::agree_on_preconditioner(system);
}

}  // namespace sparsum::spectral
