// The preconditioner must be positive definite. With the inverse of an indefinite matrix, LOBPCG
// would converge to the eigenvalues nearest to zero, and might never see the negative ones. The
// first shift is a little below zero, so that null vectors are amplified most of all.
#include "solve/eigen/preconditioning.hpp"

#include "core/error.hpp"
#include "ops/primitives/copy.hpp"
#include "solve/eigen/basis.hpp"
#include "solve/krylov/probes.hpp"
#include "solve/operators.hpp"
#include "sparsum/entries.hpp"

namespace sparsum::spectral {
namespace {

/// A larger matrix is ordered for complete factors only after multigrid has proved slow.
constexpr int64_t most_rows_to_order = 20'000;
/// How often multigrid, and how often complete factors, are usually applied for each vector.
constexpr double multigrid_iterations = 40;
constexpr double direct_iterations = 8;
constexpr int most_shifts = 40;

/// A singular matrix can be inverted once its diagonal has grown by this share of a typical row's
/// size.
double least_share(const Side& side) { return std::max(1e-9, 16 * side.epsilon()); }
double least_step(const Task& task) { return least_share(task.side) * task.typical_value(); }

/// Whether each diagonal element exceeds this share of its row's size.
bool has_positive_diagonal(const Square& square, double share = 0) {
  const krylov::System& system = square.system;
  const Dense elements = unwrap(diagonal(square.block.value()));
  const DType real = real_type(system.dtype);
  const Expr is_positive =
      each(elements).as(real) > Expr::scalar(share).as(real) * each(system.row_sizes.value());
  const bool has_other = first_without(*system.runtime, system.rows, is_positive).has_value();
  return krylov::total_over(system, has_other ? 1 : 0) == 0;
}

/// The system's preconditioner. On a GPU it runs between two fixed vectors, so it can be replayed.
Apply preconditioner_of(const Side& side, const krylov::System& system) {
  if (system.inverse_diagonal) {
    return by_columns([inverse = *system.inverse_diagonal](const Array& r, const Array& w) {
      map_into(unwrap(w), each(inverse) * each(unwrap(r)));
    });
  }
  if (!system.runs_ahead || !system.is_replayable) return by_columns(system.preconditioner);
  const Dense from = side.columns(1).column(0);
  const Dense to = side.columns(1).column(0);
  const auto replay =
      side.runtime->recorded([=, invert = system.preconditioner] { invert(wrap(from), wrap(to)); });
  return by_columns([=](const Array& r, const Array& w) {
    copy_into(from, unwrap(r));
    replay();
    copy_into(unwrap(w), to);
  });
}

}  // namespace

Preconditioning::Preconditioning(const Task& task)
    : task_(task),
      chooses_(krylov::keyword_in(task.preconditioner) == "auto"),
      description_(chooses_ ? NamedPreconditioner{"multigrid"} : task.preconditioner) {
  if (krylov::keyword_in(task.preconditioner) == "none") return;
  const auto* const named = std::get_if<NamedPreconditioner>(&description_);
  builds_ = named != nullptr && !named->matrix;
  shift_ = -least_step(task);
  Square square = task.shifted(shift_);
  // A is far from definite if a diagonal element is positive only through the shift.
  if (chooses_ && !(square.block && has_positive_diagonal(square, 10 * least_share(task.side))))
    return;
  row_sizes_ = square.system.row_sizes ? *square.system.row_sizes
                                       : krylov::estimate_row_sizes(krylov::Space(square.system));
  if (chooses_ && task.side.order <= most_rows_to_order &&
      factors_cost_less(square, multigrid_iterations, task.request.k + 2))
    description_ = NamedPreconditioner{"complete_lu"};
  if (!builds_from(std::move(square)))
    build(-1e-3 * task.typical_value(), 1e-2 * task.typical_value());
}

std::optional<ShiftedInverse> Preconditioning::exact_inverse() const {
  if (!builds_ || task_.side.join || name_ != "complete_lu") return std::nullopt;
  return ShiftedInverse{shift_, apply_, std::make_shared<std::string>(name_)};
}

bool Preconditioning::builds_from(Square square) {
  const bool is_checked = builds_ && square.block;
  if (is_checked && !has_positive_diagonal(square)) return false;
  apply_ = {};
  precondition(square, description_, analyses_);
  const krylov::System& system = square.system;
  const bool is_indefinite = is_checked && system.is_indefinite && system.is_indefinite();
  if (krylov::total_over(system, is_indefinite ? 1 : 0) > 0) return false;
  apply_ = preconditioner_of(task_.side, system);
  name_ = system.preconditioner_name;
  return true;
}

void Preconditioning::build(double shift, double step) {
  for (int attempt = 0; attempt < most_shifts; ++attempt) {
    shift_ = shift;
    if (builds_from(task_.shifted(shift))) return;
    shift -= step;
    step *= 4;
  }
  if (task_.mass) refuse_mass();
  fail(ErrorKind::value, "no shift makes the preconditioner positive definite");
}

bool Preconditioning::factors_cost_less(const Square& square, double iterations, int64_t width) {
  const krylov::Scale scale = scale_of(task_.side, task_.nnz);
  const auto columns = static_cast<double>(width);
  const double dense = columns * cost_of_passes(task_.side, 40);
  const double cycles = columns * 8 * scale.of_passes(scale.nnz + 6 * scale.order);
  const double bound = iterations * (cycles + dense) - direct_iterations * dense;
  if (krylov::least_direct_cost(scale) >= bound) return false;
  const std::optional<krylov::Direct> direct = analyse_direct(square, analyses_);
  return direct &&
         direct->factor_cost() + direct_iterations * columns * direct->solve_cost() < bound;
}

bool Preconditioning::review(int64_t iterations, const Reals& values) {
  if (!builds_) return false;
  const double lowest = values.minCoeff();
  // If the values are all equal, a shift very near to them only amplifies rounding. That would hide
  // the last digits of the residuals.
  const bool are_tied =
      values.maxCoeff() - lowest <= task_.request.rounding * task_.typical_value();
  const double spread = are_tied ? 1000 * least_step(task_) : values.maxCoeff() - lowest;
  const bool moves = lowest - shift_ < (are_tied ? spread / 2 : 0) || lowest - shift_ > 4 * spread;
  const bool factors =
      chooses_ && name_ == "multigrid" && static_cast<double>(iterations) >= multigrid_iterations &&
      factors_cost_less(task_.shifted(shift_), static_cast<double>(iterations), values.size());
  if (factors) description_ = NamedPreconditioner{"complete_lu"};
  if (moves || factors) build(moves ? lowest - spread : shift_, spread);
  return moves || factors;
}

}  // namespace sparsum::spectral
