// The public `Solver` and `solve`. They check the arguments, prepare the operator and the
// preconditioner, and run the procedure. They prepare again if a matrix's values have changed.
#include <thread>

#include "core/error.hpp"
#include "ops/base/operands.hpp"
#include "ops/base/systems.hpp"
#include "ops/base/value_guard.hpp"
#include "ops/spmv/spmv_plan.hpp"
#include "solve/operators.hpp"
#include "solve/procedure.hpp"

namespace sparsum {

struct detail::SolverState {
  /// The state that is built from the operator and the options, once the vectors are known.
  struct Prepared {
    krylov::Vectors vectors;
    std::optional<SpmvPlan> plan{};  ///< The solver's own, if the operator is a matrix.
    krylov::System system{};
    std::optional<SparseMatrix> source{};  ///< The operator, if it is a matrix.
    bool chooses_preconditioner = false;
    ValueGuard operator_guard{};
    ValueGuard preconditioner_guard{};
  };

  /// Absent if the operator is a matrix. `operator_guard` then refers to the matrix.
  std::optional<LinearOperator> a;
  SolverOptions options;
  /// False if none of the caller's code can run between the solver's creation and its last use.
  bool follows_values;
  std::optional<Prepared> prepared{};
  std::shared_ptr<krylov::Analyses> analyses = std::make_shared<krylov::Analyses>();
  krylov::Procedure procedure{};
  std::optional<int64_t> plan_version{};  ///< The caller's plan, as the procedure last measured it.

  ForkSafeMutex mutex{};
  std::atomic<std::thread::id> user{};
};

namespace {

using State = detail::SolverState;

/// Gives one thread at a time the use of a solver. Throws if a user's function calls its own
/// solver.
class SolverLock {
 public:
  explicit SolverLock(State& state) : state_(state) {
    if (state.user == std::this_thread::get_id()) {
      fail(ErrorKind::value, "a solver cannot be used from within its own solve");
    }
    state.mutex.lock();
    state.user = std::this_thread::get_id();
  }
  ~SolverLock() {
    state_.user = std::thread::id();
    state_.mutex.unlock();
  }
  SolverLock(const SolverLock&) = delete;
  SolverLock& operator=(const SolverLock&) = delete;

 private:
  State& state_;
};

std::optional<LinearOperator> unless_matrix(const LinearOperator& a) {
  return std::holds_alternative<SparseMatrix>(a) ? std::nullopt : std::optional(a);
}

/// Builds `state.prepared`. An existing plan is updated only after all other steps that can fail.
void prepare(State& state, const LinearOperator& a, const Preconditioner& preconditioner,
             const krylov::Vectors& vectors) {
  Runtime& runtime = unwrap(vectors.device);
  runtime.require(vectors.dtype);
  krylov::require_fit("the operator", a, vectors);
  State::Prepared prepared{.vectors = vectors,
                           .system = {.runtime = &runtime,
                                      .dtype = vectors.dtype,
                                      .rows = vectors.length,
                                      .order = vectors.length,
                                      .runs_ahead = !runtime.is_cpu()}};
  const auto guard = [&](const SparseMatrix& source, const char* holder) {
    ValueGuard made(unwrap(source), holder);
    if (state.follows_values) made.keep_copy();
    return made;
  };
  const auto* const named = std::get_if<NamedPreconditioner>(&preconditioner);
  if (named != nullptr && named->matrix) {
    prepared.preconditioner_guard = guard(*named->matrix, "the preconditioner");
  }

  std::optional<SparseMatrix> matrix;
  const auto* const given = std::get_if<SparseMatrix>(&a);
  if (given != nullptr) {
    prepared.operator_guard = guard(*given, "the solver");
    matrix = wrap(prepared.operator_guard.snapshot());
  }
  // A replay would bypass the lock and the checks of a plan that the caller can reach.
  prepared.system.is_replayable = matrix.has_value();
  prepared.system.takes_columns = matrix && krylov::gains_by_sharing(*matrix);
  prepared.source = matrix;
  prepared.chooses_preconditioner = krylov::leaves_choice(state.options.method, preconditioner);
  krylov::precondition(prepared.system, state.options.method, preconditioner, matrix, vectors,
                       *state.analyses);

  if (matrix) {
    std::optional<SpmvPlan> earlier = state.prepared ? state.prepared->plan : std::nullopt;
    prepared.system.row_sizes = krylov::row_sizes_of(*matrix, vectors.dtype);
    prepared.plan = earlier ? *earlier : SpmvPlan(*given, {.dtype = vectors.dtype});
    prepared.system.product = krylov::multiplier(*matrix, *prepared.plan);
    if (earlier) earlier->update(*given);
    freeze(*prepared.plan);
  } else {
    prepared.system.product = krylov::function_of("the operator", a, vectors);
  }
  state.prepared = std::move(prepared);
  state.procedure = {};  // Its vectors go to the pool, where the next one finds them.
}

/// Prepares again if the matrices' values may have been changed. Returns whether it prepared again.
bool catch_up(State& state) {
  const State::Prepared& old = *state.prepared;
  if (!state.follows_values) return false;
  if (!old.operator_guard.may_differ() && !old.preconditioner_guard.may_differ()) return false;
  std::optional<LinearOperator> a = state.a;
  if (const auto matrix = a ? std::nullopt : old.operator_guard.matrix()) a = wrap(*matrix);
  if (!a) return false;  // The matrix is gone, so only the preconditioner's source has changed.
  prepare(state, *a, state.options.preconditioner, krylov::Vectors(old.vectors));
  return true;
}

/// Drops the procedure if its measurements of the operator's rows and symmetry may be out of date.
/// A function may be a different operator at each solve, and so may a plan that has taken new
/// values.
void forget_old_measurements(State& state) {
  if (!state.a) return;
  const auto* const plan = std::get_if<SpmvPlan>(&*state.a);
  const std::optional<int64_t> version = plan ? version_of(*plan) : std::nullopt;
  if (!version || version != state.plan_version) state.procedure = {};
  state.plan_version = version;
}

std::shared_ptr<State> make_state(const LinearOperator& a, const SolverOptions& options,
                                  bool follows_values) {
  krylov::check(options);
  auto state = std::make_shared<State>(unless_matrix(a), options, follows_values);
  if (const auto vectors = krylov::vectors_of(a, options.dtype)) {
    prepare(*state, a, options.preconditioner, *vectors);
  }
  return state;
}

krylov::Procedure procedure_for(const State& state) {
  const State::Prepared& prepared = *state.prepared;
  if (!prepared.source) return krylov::named_procedure(prepared.system, state.options, nullptr);
  if (prepared.chooses_preconditioner)
    return krylov::automatic_procedure(prepared.system, *prepared.source, state.analyses);
  return krylov::named_procedure(prepared.system, state.options,
                                 [a = *prepared.source] { return a; });
}

SolveResult run(State& state, const Array& b, const SolveOptions& options) {
  const SolverLock lock(state);
  krylov::check(options);
  if (!state.prepared) {
    const DType dtype = state.options.dtype.value_or(computed_as(b.dtype()));
    prepare(state, *state.a, state.options.preconditioner, {b.device(), unwrap(b).shape[0], dtype});
  }
  const krylov::Vectors vectors = state.prepared->vectors;
  const krylov::Operands operands(b, options, vectors, vectors.length);
  if (!state.options.dtype) require_no_promotion(b.dtype(), vectors.dtype, "the solver");
  catch_up(state);
  forget_old_measurements(state);

  SolveOptions inner = operands.options;
  // A callback or another thread may change the values during a solve. A solve that had converged
  // then continues with the new values. A solve that had failed only measures its residual again.
  std::optional<SolveResult> failure;
  std::vector<double> history;
  for (int64_t done = 0;;) {
    if (!state.procedure) {
      state.procedure = procedure_for(state);
    }
    SolveResult result = state.procedure(operands.b, inner, done);
    history.resize(done);
    history.insert(history.end(), result.history.begin(), result.history.end());
    const bool has_iterated = std::exchange(done, result.iterations) < result.iterations;
    if (has_iterated && catch_up(state)) {
      inner.guess = result.x;
      if (!result.converged) {
        failure = result;
        inner.max_iterations = done;
      }
      continue;
    }
    if (failure && !result.converged) {
      result.reason = failure->reason;
      result.message = failure->message;
    }
    result.history = std::move(history);
    result.x = operands.deliver(result.x);
    return result;
  }
}

}  // namespace

std::string_view name_of(StopReason reason) {
  constexpr std::array<std::string_view, 8> names = {"converged", "iteration_limit", "stagnation",
                                                     "breakdown", "indefinite",      "not_finite",
                                                     "callback",  "inconsistent"};
  return names.at(static_cast<size_t>(reason));
}

Solver::Solver(const LinearOperator& a, const SolverOptions& options)
    : state_(operation("Solver", [&] { return make_state(a, options, true); })) {}

SolveResult Solver::operator()(const Array& b, const SolveOptions& options) const {
  return operation("Solver", [&] { return run(*state_, b, options); });
}

void Solver::update(const LinearOperator& a, const std::optional<Preconditioner>& preconditioner) {
  operation("Solver::update", [&] {
    const SolverLock lock(*state_);
    // Copying a function can fail, so both copies are made before anything changes.
    std::optional<LinearOperator> taken = unless_matrix(a);
    Preconditioner chosen = preconditioner.value_or(state_->options.preconditioner);
    const auto vectors = state_->prepared ? std::optional(state_->prepared->vectors)
                                          : krylov::vectors_of(a, state_->options.dtype);
    if (vectors) prepare(*state_, a, chosen, *vectors);
    state_->a = std::move(taken);
    state_->options.preconditioner = std::move(chosen);
  });
}

SolveResult solve(const LinearOperator& a, const Array& b, const SolverOptions& how,
                  const SolveOptions& options) {
  return operation("solve", [&] {
    SolverOptions promoted = how;
    if (!how.dtype) {
      promoted.dtype =
          computed_as(promote(krylov::value_type_of(a).value_or(b.dtype()), b.dtype()));
    }
    const bool calls_back =
        options.callback || std::holds_alternative<LinearFunction>(how.preconditioner);
    return run(*make_state(a, promoted, calls_back), b, options);
  });
}

}  // namespace sparsum
