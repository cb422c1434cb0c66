#include <mutex>

#include "core/error.hpp"
#include "ops/operands.hpp"
#include "solve/engine.hpp"
#include "solve/operators.hpp"

namespace sparsum {

struct detail::SolverState {
  /// What is made of the operator and the options, once the vectors are known.
  struct Prepared {
    krylov::Vectors vectors;
    std::optional<SpmvPlan> plan{};  ///< The solver's own, if the operator is a matrix.
    krylov::System system{};
    std::shared_ptr<const Watch> jacobi_source{};
  };

  LinearOperator a;
  SolverOptions options;
  std::optional<Prepared> prepared{};
  std::optional<krylov::Engine> engine{};

  std::recursive_mutex mutex{};
  bool is_busy = false;
};

namespace {

using State = detail::SolverState;

/// Other threads wait their turn. A user's function that calls its own solver is refused.
class Turn {
 public:
  explicit Turn(State& state) : lock_(state.mutex), is_busy_(state.is_busy) {
    if (is_busy_) fail(ErrorKind::value, "a solver cannot be used from within its own solve");
    is_busy_ = true;
  }
  ~Turn() { is_busy_ = false; }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  std::lock_guard<std::recursive_mutex> lock_;
  bool& is_busy_;
};

/// An earlier plan is updated after all else that can fail.
State::Prepared prepare(const LinearOperator& a, const Preconditioner& preconditioner,
                        const krylov::Vectors& vectors, std::optional<SpmvPlan> plan = {}) {
  Runtime& runtime = unwrap(vectors.device);
  runtime.require(vectors.dtype);
  krylov::require_fit("the operator", a, vectors);
  State::Prepared prepared{.vectors = vectors,
                           .system = {.runtime = &runtime,
                                      .dtype = vectors.dtype,
                                      .rows = vectors.length,
                                      .order = vectors.length,
                                      .runs_ahead = !runtime.is_cpu()}};
  prepared.jacobi_source = krylov::precondition(prepared.system, preconditioner, a, vectors);
  const auto* const matrix = std::get_if<SparseMatrix>(&a);
  if (matrix != nullptr) prepared.plan = plan ? *plan : SpmvPlan(*matrix, {.dtype = vectors.dtype});
  prepared.system.product =
      krylov::function_of("the operator", prepared.plan ? *prepared.plan : a, vectors);
  if (matrix != nullptr && plan) plan->update(*matrix);
  return prepared;
}

void check(const State& state, const Array& b, const SolveOptions& options) {
  const krylov::Vectors& vectors = state.prepared->vectors;
  vectors.require("b", b);
  if (!state.options.dtype && kind_of(b.dtype()) >= Kind::real &&
      promote(b.dtype(), vectors.dtype) != vectors.dtype) {
    fail(ErrorKind::type, "b is {}, but the solver computes in {}; give it a dtype",
         name_of(b.dtype()), name_of(vectors.dtype));
  }
  if (options.guess) vectors.require("the guess", *options.guess);
  require_fit(options.out, unwrap(vectors.device), {vectors.length}, vectors.dtype);
  if (const auto& source = state.prepared->jacobi_source; source && source->written) {
    fail(ErrorKind::value,
         "the matrix's values were rewritten after the preconditioner took them; call update");
  }
}

}  // namespace

std::string_view name_of(StopReason reason) {
  constexpr std::array<std::string_view, 7> names = {"converged", "iteration_limit", "stagnation",
                                                     "breakdown", "indefinite",      "not_finite",
                                                     "callback"};
  return names.at(static_cast<size_t>(reason));
}

Solver::Solver(const LinearOperator& a, const SolverOptions& options)
    : state_(std::make_shared<State>(a, options)) {
  const Operation operation("Solver");
  krylov::check(options);
  if (const auto vectors = krylov::vectors_of(a, options.dtype)) {
    state_->prepared = prepare(a, options.preconditioner, *vectors);
  }
}

SolveResult Solver::operator()(const Array& b, const SolveOptions& options) const {
  const Operation operation("Solver");
  const Turn turn(*state_);
  krylov::check(options);
  if (!state_->prepared) {
    require_rank("b", unwrap(b), 1);
    const DType dtype = state_->options.dtype.value_or(krylov::computed_as(b.dtype()));
    state_->prepared =
        prepare(state_->a, state_->options.preconditioner, {b.device(), b.size(), dtype});
  }
  check(*state_, b, options);
  if (!state_->engine) state_->engine.emplace(state_->prepared->system, state_->options);
  return state_->engine->solve(unwrap(b), options);
}

void Solver::update(const LinearOperator& a, const std::optional<Preconditioner>& preconditioner) {
  const Operation operation("Solver::update");
  const Turn turn(*state_);
  // Copying a function can fail, so both copies are made before anything changes.
  LinearOperator taken = a;
  Preconditioner chosen = preconditioner.value_or(state_->options.preconditioner);
  if (auto& prepared = state_->prepared) {
    prepared = prepare(a, chosen, prepared->vectors, prepared->plan);
  }
  state_->engine.reset();  // Its vectors go to the pool, where the next one finds them.
  state_->a = std::move(taken);
  state_->options.preconditioner = std::move(chosen);
}

SolveResult solve(const LinearOperator& a, const Array& b, const SolverOptions& how,
                  const SolveOptions& options) {
  const Operation operation("solve");
  SolverOptions promoted = how;
  if (!how.dtype) {
    promoted.dtype =
        krylov::computed_as(promote(krylov::value_type_of(a).value_or(b.dtype()), b.dtype()));
  }
  return Solver(a, promoted)(b, options);
}

}  // namespace sparsum
