#include "solve/automatic/choice.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "ops/structure/compressed.hpp"
#include "solve/failure.hpp"
#include "solve/operators.hpp"
#include "solve/precondition/named.hpp"

namespace sparsum::krylov {
namespace {

/// The direct solver is worth this much for its accuracy alone.
constexpr double negligible_cost = 5e5;
/// A factorisation cannot be interrupted, so a longer one runs only if the caller names it.
constexpr double most_direct_cost = 1e12;
/// An approach runs until it has cost this part of the alternative, since early progress says
/// little.
constexpr double trial_share = 0.25;
constexpr double most_overrun = 2;
/// With this shift, rounding errors give x no large part along a null vector.
constexpr double null_shift = 1e-8;
/// The limit of `Record::hardness`. CG gets there in the end, but the other methods may never.
double most_hardness(Family family) { return family == definite ? 80 : 20; }

/// The iterations that remain, if the lowest residual goes on falling as in the last half of them.
double iterations_left(std::span<const double> history, double goal) {
  const size_t half = history.size() / 2;
  const double before = std::ranges::min(history.first(half));
  const double now = std::ranges::min(history);
  if (now <= goal) return 0;
  const auto span = static_cast<double>(history.size() - half);
  // Without any progress, the quotient is infinite.
  return std::fmin(span * std::log(now / goal) / std::log(before / now), 100 * span);
}

}  // namespace

Choice::Choice(System system, SparseMatrix source, std::shared_ptr<Analyses> analyses)
    : system_(std::move(system)),
      source_(std::move(source)),
      analyses_(std::move(analyses)),
      scale_{static_cast<double>(system_.order),
             total_over(system_, static_cast<double>(source_.nnz())),
             kind_of(system_.dtype) == Kind::complex ? 3.0 : 1.0, system_.runs_ahead} {}

const Traits& Choice::traits() {
  if (!traits_) traits_.emplace(system_, source_);
  return *traits_;
}

bool Choice::is_tiny() {
  if (cost_of(direct_option, 1, 0) > 0) return false;
  analyse_direct();
  return cost_of(direct_option, 1, 0) == 0;
}

double Choice::cost_of(Option option, double width, double hardness) {
  const auto known = record_.iterations.find(option);
  if (option == direct_option) {
    if (system_.join) return INFINITY;
    if (known != record_.iterations.end()) return known->second;
    if (!direct_) return std::max(least_direct_cost(scale_) - negligible_cost, 0.0);
    const double setup = built_ == option ? 0 : direct_->factor_cost();
    return std::max(setup + width * direct_->solve_cost() - negligible_cost, 0.0);
  }
  const Approach& approach = approaches()[option];
  if ((approach.families & family_of(traits(), record_.cg_has_failed)) == 0) return INFINITY;
  const double iterations = known != record_.iterations.end()
                                ? known->second
                                : approach.iterations(scale_, traits(), hardness);
  return (built_ == option ? 0 : approach.setup_cost(scale_)) +
         iterations * approach.iteration_cost(scale_, width);
}

std::optional<Choice::Option> Choice::cheapest_below(double bound, std::optional<Option> except,
                                                     double width, double hardness) {
  std::optional<Option> best;
  for (Option option = 0; option < approaches().size(); ++option) {
    if (const double cost = cost_of(option, width, hardness); option != except && cost < bound) {
      best = option;
      bound = cost;
    }
  }
  if (cost_of(direct_option, width, hardness) >= bound) return best;
  analyse_direct();
  return cost_of(direct_option, width, hardness) < bound ? direct_option : best;
}

std::optional<Choice::Option> Choice::cheapest(int64_t width) {
  if (is_tiny()) return direct_option;
  return cheapest_below(INFINITY, {}, static_cast<double>(width), record_.hardness);
}

bool Choice::is_worth_continuing(Option option, int64_t width, std::span<const double> history,
                                 double goal) {
  const Approach& approach = approaches()[option];
  const auto columns = static_cast<double>(width);
  const auto done = static_cast<double>(history.size() - 1);
  const double left = iterations_left(history, goal);
  const double hardness = std::clamp(
      (done + left) * approach.strength / std::cbrt(scale_.order), record_.hardness,
      std::max(record_.hardness, most_hardness(family_of(traits(), record_.cg_has_failed))));
  const double bound = approach.iteration_cost(scale_, columns) *
                       std::max(std::min(left, done / trial_share), done / most_overrun);
  if (!cheapest_below(bound, option, columns, hardness)) return true;
  record_.hardness = hardness;
  record_.iterations[option] = std::max(done + left, done / trial_share);
  return false;
}

void Choice::drop(Option option, StopReason reason) {
  record_.iterations[option] = INFINITY;
  record_.cg_has_failed |= option != direct_option && reason != StopReason::stagnation &&
                           approaches()[option].method == SolverMethod::cg;
}

void Choice::reopen() {
  constexpr double last_resort = 1e100;
  for (auto& [option, iterations] : record_.iterations)
    iterations = std::min(iterations, last_resort);
  record_.refusals.clear();
}

void Choice::start_afresh() {
  record_ = {};
  if (built_ != direct_option) direct_.reset();
}

bool Choice::tries(Option option, FunctionRef<void()> step) {
  std::string cause;
  try {
    step();
  } catch (const Error& error) {
    // A failed allocation ends the solve, or else the choice would depend on the moment.
    if (error.kind() != ErrorKind::value) throw;
    cause = error.cause();
  }
  if (total_over(system_, cause.empty() ? 0 : 1) == 0) return true;
  record_.iterations[option] = INFINITY;
  record_.refusals +=
      fmt::format(" The solver could not build {}{}.",
                  option == direct_option ? "complete_lu" : approaches()[option].preconditioner,
                  system_.join ? " on every rank" : ": " + cause);
  return false;
}

void Choice::analyse_direct() {
  if (direct_) return;
  const bool fits = tries(direct_option, [&] {
    direct_.emplace(arranged(unwrap(source_), false, system_.dtype), *analyses_, ErrorKind::value);
    direct_->require_room(0);
    if (direct_->factor_cost() <= most_direct_cost) return;
    fail(ErrorKind::value,
         "it would take about {:.0f} minutes, so it runs only as the method direct",
         direct_->factor_cost() / 6e10);
  });
  if (!fits) direct_.reset();
}

ColumnEngine* Choice::engine_for(Option option) {
  if (built_ == option) return &*engine_;
  built_.reset();
  engine_.reset();
  System system = system_;
  const bool is_direct = option == direct_option;
  const bool is_built = tries(option, [&] {
    if (is_direct) return adopt(system, direct_->factor(0, 0));
    const Approach& approach = approaches()[option];
    if (approach.work == Work::none) return;
    adopt(system,
          build({approach.preconditioner}, source_, system.dtype, *analyses_, system.spread));
  });
  if (!is_built) return nullptr;
  agree_on_preconditioner(system);
  engine_.emplace(std::move(system),
                  is_direct ? SolverMethod::direct : approaches()[option].method);
  built_ = option;
  return &*engine_;
}

std::optional<System> Choice::with_shifted_factors() {
  built_.reset();
  engine_.reset();
  System system = system_;
  const bool is_built =
      tries(direct_option, [&] { adopt(system, direct_->factor(null_shift, 0)); });
  return is_built ? std::optional(system) : std::nullopt;
}

}  // namespace sparsum::krylov
