// `SpmvPlan` copies a matrix's values into a layout that the back end chooses, or into plain CSR if
// memory is short. While the values are lent, it multiplies by the matrix itself.
#include "ops/spmv/spmv_plan.hpp"

#include <thread>

#include "core/error.hpp"
#include "core/handles.hpp"
#include "cpu/spmv/spmv.hpp"
#include "gpu/spmv/spmv.hpp"
#include "ops/base/backend.hpp"
#include "ops/base/operands.hpp"
#include "ops/base/product_rules.hpp"
#include "ops/base/value_guard.hpp"
#include "ops/base/workspace.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/spmv/dense_product.hpp"
#include "ops/spmv/row_sums.hpp"
#include "ops/structure/transpose.hpp"

namespace sparsum {

struct detail::SpmvPlanState {
  std::shared_ptr<const Pattern> pattern;
  const Csr* csr = nullptr;  ///< The pattern by rows.
  Algebra algebra;
  bool has_values = false;
  Kind highest_kind = Kind::boolean;  ///< The highest kind of values that it takes.
  Workspace workspace;
  std::unique_ptr<SpmvLayout> layout;
  int64_t bytes = 0;

  ForkSafeMutex mutex;
  ValueGuard guard;
  int64_t version = 0;
  Buffer live_scratch;  ///< For products with lent values.
  /// Memory that the caller's CUDA graphs keep alive if they read the matrix's own values.
  std::weak_ptr<Allocation> graphs;
  bool is_torn = false;  ///< An update failed after copying only some of the values.
};

namespace {

using State = detail::SpmvPlanState;

/// The smallest layout, for when memory is short: a copy of the values beside the shared pattern.
class CsrLayout final : public SpmvLayout {
 public:
  CsrLayout(const Csr& a, const Algebra& algebra, bool has_values, Arena& arena)
      : a_(a), algebra_(algebra), scratch_(arena.take(scratch_bytes(a, algebra))) {
    if (has_values) values_.data = arena.take(a.nnz * size_of(algebra.dtype));
  }

  static int64_t bytes(const Csr& a, const Algebra& algebra, bool has_values) {
    return round_up(scratch_bytes(a, algebra), Arena::alignment) +
           (has_values ? a.nnz * size_of(algebra.dtype) : 0);
  }

  void load(const Values& values) override {
    copy_into(Dense::vector(values_.data, a_.nnz, algebra_.dtype), values);
  }

  void run(const SpmvVectors& vectors) override {
    ON_BACKEND(a_.runtime(), spmv(a_, values_, algebra_, vectors, scratch_));
  }

  std::string describe() const override { return "CSR"; }

 private:
  static int64_t scratch_bytes(const Csr& a, const Algebra& algebra) {
    return ON_BACKEND(a.runtime(), spmv_scratch_bytes(a, algebra));
  }

  const Csr& a_;
  Algebra algebra_;
  Buffer scratch_;
  Values values_;
};

void choose_layout(State& plan, int64_t limit) {
  const Csr& a = *plan.csr;
  if (const int64_t least = CsrLayout::bytes(a, plan.algebra, plan.has_values); least > limit) {
    fail(ErrorKind::memory, "the plan needs at least {} bytes, and may use {}", least, limit);
  }
  const Arena empty = plan.workspace.arena(a.runtime(), limit);
  Arena arena = empty;
  try {
    if (a.nnz > 0) {
      plan.layout = ON_BACKEND(a.runtime(), plan_spmv(a, plan.algebra, plan.has_values, arena));
    }
  } catch (const Arena::Full&) {
    arena = empty;
  }
  if (!plan.layout) {
    plan.layout = std::make_unique<CsrLayout>(a, plan.algebra, plan.has_values, arena);
  }
  plan.bytes = arena.used();
}

void take_snapshot(State& plan, const Matrix& a, const Values& values) {
  if (!a.values) return;
  plan.guard = ValueGuard(a, "the plan");
  ++plan.version;
  plan.is_torn = true;
  plan.layout->load(values);
  plan.is_torn = false;
}

/// Returns the matrix if it still exists. No replay of a graph could notice that its values change.
std::optional<Matrix> values_for_graph(State& plan) {
  std::optional<Matrix> a = plan.guard.matrix();
  if (!a || !a->values) return std::nullopt;
  Buffer token{plan.graphs.lock()};
  if (!token) token = a->runtime().allocate(1);
  a->runtime().await(token);
  plan.graphs = token.allocation;
  return a;
}

/// Refuses values that the graphs with this plan's products would never see.
void require_values_of_graphs(const State& plan, const Matrix& a) {
  if (plan.graphs.expired()) return;
  const std::optional<Matrix> old = plan.guard.matrix();
  const auto view = [](const Matrix& m) {
    return std::tuple(m.values->buffer.as<void>(), m.values->dtype, m.transposed, m.conjugated);
  };
  if (old && view(*old) == view(a)) return;
  // CUDA reports the end of a graph from a thread of its own, and the host hears when it waits.
  constexpr int tries = 100;
  for (int n = 0; n < tries && !plan.graphs.expired() && !a.runtime().is_capturing(); ++n) {
    a.runtime().synchronize();
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  if (plan.graphs.expired()) return;
  fail(ErrorKind::value,
       "a CUDA graph reads the values of the plan's present matrix; write the new values into that "
       "matrix, or destroy the graph first");
}

/// Brings the plan's copy of the values up to date, or fails. Lent values may change before any
/// product, and so may those that a graph reads. In those cases this returns the matrix, which the
/// caller reads instead of the copy.
std::optional<Matrix> catch_up(State& plan) {
  plan.workspace.require_intact();
  if (plan.is_torn) fail(ErrorKind::value, "the plan's last update failed; call update again");
  const ValueGuard::State state = plan.guard.state();
  if (plan.has_values && plan.csr->runtime().is_capturing()) return values_for_graph(plan);
  if (state == ValueGuard::State::unchanged) return std::nullopt;
  std::optional<Matrix> a = plan.guard.matrix();
  if (!a || state == ValueGuard::State::lent) return a;
  take_snapshot(plan, *a, by_rows(*a, plan.algebra.dtype).values);
  return std::nullopt;
}

Array multiply_live(State& plan, const Matrix& a, const DenseProduct& product) {
  const Csr& csr = *plan.csr;
  if (!plan.live_scratch && csr.runtime().is_cpu()) {
    plan.live_scratch = csr.runtime().allocate(cpu::spmv_scratch_bytes(csr, plan.algebra));
  }
  return product.run(product.overwrites(*a.values), [&](const SpmvVectors& vectors) {
    sum_rows(a, plan.algebra, vectors, plan.live_scratch);
  });
}

}  // namespace

SpmvPlan::SpmvPlan(const SparseMatrix& a, const SpmvPlanOptions& options) {
  operation("SpmvPlan", [&] {
    state_ = std::make_shared<State>();
    const Matrix& matrix = unwrap(a);
    const DType dtype = options.dtype.value_or(a.dtype().value_or(DType::float64));
    matrix.runtime().require(dtype);
    matrix.runtime().refuse_capture("making a plan");
    state_->workspace = Workspace(options.workspace, matrix.runtime(), {&matrix});
    const int64_t usual =
        options.workspace ? INT64_MAX : workspace_bytes(a.shape(), a.nnz(), dtype);
    const int64_t limit =
        std::min(options.memory_limit.value_or(usual), state_->workspace.capacity());
    const ByRows rows = by_rows(matrix, dtype);
    state_->pattern = matrix.pattern;
    state_->csr = &rows.csr;
    state_->algebra = {dtype};
    state_->highest_kind = std::max(kind_of(dtype), kind_of(a.dtype().value_or(dtype)));
    state_->has_values = matrix.values.has_value();
    choose_layout(*state_, limit);
    take_snapshot(*state_, matrix, rows.values);
  });
}

int64_t SpmvPlan::workspace_bytes(MatrixShape shape, int64_t nnz, DType dtype) {
  return operation("workspace_bytes", [&] {
    check_shape(shape.rows, shape.cols);
    if (nnz < 0 || nnz > std::min(shape.rows * shape.cols, INT64_MAX / 64)) {
      fail(ErrorKind::value, "a {} x {} matrix cannot have {} entries", shape.rows, shape.cols,
           nnz);
    }
    const int64_t csr = nnz * (4 + size_of(dtype)) + (shape.rows + 1) * size_of(offset_type(nnz));
    return csr + csr / 2 + 4096;
  });
}

Array SpmvPlan::operator()(const Array& x, const MatmulOptions& options) const {
  return operation("SpmvPlan", [&]() -> Array {
    refuse_algebra(options, options.fill.has_value());
    if (options.winners) fail(ErrorKind::value, "a plan has no winners; use matmul");
    const Dense& operand = unwrap(x);
    if (const DType wanted = product_type(dtype(), operand, options); wanted != dtype()) {
      fail(ErrorKind::type, "the plan computes in {}, but this product is {}; plan with that dtype",
           name_of(dtype()), name_of(wanted));
    }
    const DenseProduct product(*state_->pattern, shape(), dtype(), operand, options);
    if (product.overwrites(operand)) fail(ErrorKind::value, "out overlaps x");
    if (const Workspace& workspace = state_->workspace;
        workspace.overlaps(operand) || (options.out && workspace.overlaps(unwrap(*options.out)))) {
      fail(ErrorKind::value, "x or out overlaps the plan's workspace");
    }
    const std::lock_guard lock(state_->mutex);
    if (const auto lent = catch_up(*state_)) return multiply_live(*state_, *lent, product);
    return product.run(false, [&](const SpmvVectors& vectors) { state_->layout->run(vectors); });
  });
}

void SpmvPlan::update(const SparseMatrix& a) {
  operation("SpmvPlan::update", [&] {
    const Matrix& matrix = unwrap(a);
    require_same_device("the plan", state_->csr->runtime(), "the matrix", matrix.runtime());
    if (a.shape() != shape() || a.nnz() != state_->csr->nnz) {
      fail(ErrorKind::value,
           "the plan is for {} x {} with {} entries, not {} x {} with {}; another pattern needs a "
           "new plan or solver",
           shape().rows, shape().cols, state_->csr->nnz, a.rows(), a.cols(), a.nnz());
    }
    if (matrix.values.has_value() != state_->has_values) {
      fail(ErrorKind::type, "the plan is for a matrix {} values",
           state_->has_values ? "with" : "without");
    }
    if (matrix.values && kind_of(matrix.values->dtype) > state_->highest_kind) {
      fail(ErrorKind::type, "{} values do not fit a plan in {}; convert them with astype",
           name_of(matrix.values->dtype), name_of(dtype()));
    }
    state_->workspace.require_intact();
    if (state_->workspace.overlaps(matrix))
      fail(ErrorKind::value, "the workspace overlaps the matrix");
    const ByRows rows = by_rows(matrix, dtype());
    if (!equal(rows.csr, *state_->csr)) {
      fail(ErrorKind::value, "the matrix has another pattern than the one that was planned");
    }
    const std::lock_guard lock(state_->mutex);
    require_values_of_graphs(*state_, matrix);
    take_snapshot(*state_, matrix, rows.values);
  });
}

void freeze(const SpmvPlan& plan) { detail::Access::state(plan).guard = {}; }

SpmvLayout& layout_of(const SpmvPlan& plan) { return *detail::Access::state(plan).layout; }

std::optional<int64_t> version_of(const SpmvPlan& plan) {
  State& state = detail::Access::state(plan);
  const std::lock_guard lock(state.mutex);
  return catch_up(state) ? std::nullopt : std::optional(state.version);
}

void detail::require_current(const SpmvPlan& plan) {
  operation("SpmvPlan", [&] { version_of(plan); });
}

Device SpmvPlan::device() const { return wrap(state_->csr->runtime()); }

MatrixShape SpmvPlan::shape() const { return {state_->csr->rows, state_->csr->cols}; }

DType SpmvPlan::dtype() const { return state_->algebra.dtype; }

int64_t SpmvPlan::bytes() const { return state_->bytes; }

std::string SpmvPlan::layout() const { return state_->layout->describe(); }

}  // namespace sparsum
