// `SpgemmPlan` computes a product's pattern once, and then only its values on each call.
#include "core/error.hpp"
#include "core/handles.hpp"
#include "cpu/spgemm/spgemm.hpp"
#include "gpu/spgemm/spgemm.hpp"
#include "ops/base/backend.hpp"
#include "ops/base/operands.hpp"
#include "ops/base/product_rules.hpp"
#include "ops/base/workspace.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/spgemm/spgemm_out.hpp"
#include "ops/spgemm/top_k_choice.hpp"
#include "ops/structure/transpose.hpp"
#include "sparsum/spgemm.hpp"

namespace sparsum {

struct detail::SpgemmPlanState {
  Matrix a;  ///< The operands as they were analysed, without values.
  Matrix b;
  DType dtype = DType::float64;
  DType widest = DType::float64;  ///< Operands that promote to this type are converted implicitly.
  std::shared_ptr<const Pattern> pattern;
  std::unique_ptr<SpgemmLayout> layout;  ///< Absent if an operand has no entries.
  std::optional<Dense> gathered_b;
  int64_t bytes = 0;
  Workspace workspace;
  ForkSafeMutex mutex;
};

namespace {

using State = detail::SpgemmPlanState;

/// Returns the operand's pattern by rows. If the offsets had to be widened, the plan owns them.
Csr kept_factor(State& plan, const Product& product, const Matrix& operand) {
  Csr csr = product.factor(operand).csr;
  if (csr.offset_type != by_rows(operand, plan.dtype).csr.offset_type) {
    plan.workspace.adopt(csr.offsets, csr.offset_array().bytes());
  }
  return csr;
}

void analyse(State& plan, Product product, bool may_list) {
  Allowance& allowance = product.allowance;
  const Cost cost = product.whole_cost();
  allowance.require(cost.peak());
  allowance.spend(cost.kept);
  const Csr a = kept_factor(plan, product, product.a);
  const Csr b = kept_factor(plan, product, product.b);
  // The patterns now cache their transposes, so the operands' remaining cost belongs to the plan.
  plan.bytes = product.whole_cost().kept;
  if (const int64_t bytes = array_bytes(b.nnz, plan.dtype);
      plan.b.transposed && worth_gathering(bytes, allowance.left())) {
    plan.gathered_b = Dense::allocate(product.runtime(), {b.nnz}, plan.dtype);
    plan.workspace.adopt(plan.gathered_b->buffer, plan.gathered_b->bytes());
    allowance.spend(bytes);
    plan.bytes += bytes;
  }
  plan.layout =
      ON_BACKEND(product.runtime(), plan_spgemm({a, b, allowance.rest(), may_list}, {plan.dtype}));
  plan.bytes += plan.layout->bytes();
  plan.layout->relocate(
      [&](Buffer& buffer, int64_t bytes) { plan.workspace.adopt(buffer, bytes); });
  plan.workspace.require_room();
}

void check_types(const State& plan, const Matrix& a, const Matrix& b,
                 const SparseMatmulOptions& options) {
  const std::optional<DType> asked = options.dtype;
  if (asked == plan.dtype) return;
  DType widest = plan.widest;
  for (const Matrix* operand : {&a, &b}) {
    if (operand->values) widest = promote(widest, operand->values->dtype);
  }
  for (const auto& scalar : {options.alpha, options.beta}) {
    if (scalar) widest = promote(widest, *scalar);
  }
  if (!asked && widest == plan.widest) return;
  fail(ErrorKind::type, "the plan computes in {}, but this product is {}; plan with that dtype",
       name_of(plan.dtype), name_of(asked.value_or(widest)));
}

[[noreturn]] void refuse_pattern(std::string_view name) {
  fail(ErrorKind::value, "{} has another pattern than the one that was planned", name);
}

/// If the operand has the planned storage order, checks its pattern and substitutes the planned
/// one, which has any needed transpose cached.
Matrix on_planned_pattern(std::string_view name, Matrix given, const Matrix& planned) {
  require_same_device("the plan", planned.runtime(), name, given.runtime());
  const Csr& csr = planned.pattern->csr();
  if (given.shape() != planned.shape() || given.pattern->csr().nnz != csr.nnz) refuse_pattern(name);
  if (given.transposed != planned.transposed) return given;
  if (!equal(given.pattern->csr(), csr)) refuse_pattern(name);
  given.pattern = planned.pattern;
  return given;
}

/// Returns the operand's values by rows. An operand in the other storage order is checked only
/// here.
Values values_of(std::string_view name, const Matrix& given, const Matrix& planned, DType dtype) {
  const ByRows rows = by_rows(given, dtype);
  if (!equal(rows.csr, by_rows(planned, dtype).csr)) refuse_pattern(name);
  return rows.values;
}

SparseMatrix planned_product(State& plan, const SparseMatrix& a, const SparseMatrix& b,
                             const SparseMatmulOptions& options) {
  refuse_algebra(options);
  if (chooses(options)) {
    fail(ErrorKind::value, "a plan takes no top_k or threshold; use matmul");
  }
  const Product product(on_planned_pattern("the first operand", unwrap(a), plan.a),
                        on_planned_pattern("the second operand", unwrap(b), plan.b), plan.dtype,
                        options.memory_limit);
  check_types(plan, product.a, product.b, options);
  const Scaling scaling = scaling_of(options, plan.dtype);
  const Csr& csr = plan.pattern->csr();
  std::optional<ProductOut> out;
  if (options.out) out.emplace(unwrap(*options.out), product, scaling);
  if (out && (out->overlaps(product.a) || out->overlaps(product.b))) {
    fail(ErrorKind::value, "out overlaps an operand");
  }
  if (plan.workspace.overlaps(unwrap(a)) || plan.workspace.overlaps(unwrap(b)) ||
      (options.out && plan.workspace.overlaps(unwrap(*options.out)))) {
    fail(ErrorKind::value, "an operand or out overlaps the plan's workspace");
  }
  plan.workspace.require_intact();

  const bool direct = !out || out->lies_as(csr);
  Cost cost = product.values_cost(product.a) + product.values_cost(product.b);
  if (!direct) cost = cost + Cost{array_bytes(csr.nnz, plan.dtype), ScratchLimit::least};
  product.allowance.require(cost.peak());
  OperandValues values{{plan.dtype}, {}, {}, scaling};
  if (plan.layout || product.a.pattern != plan.a.pattern || product.b.pattern != plan.b.pattern) {
    values.a = values_of("the first operand", product.a, plan.a, plan.dtype);
    values.b = values_of("the second operand", product.b, plan.b, plan.dtype);
  }

  const auto run = [&](const Scaling& last_step, const Buffer& sums) {
    const std::lock_guard lock(plan.mutex);
    values.scaling = last_step;
    if (values.b.order && plan.gathered_b) values.b = gathered(values.b, *plan.gathered_b);
    plan.layout->run(values, sums);
  };
  if (!direct) {
    out->deliver(csr, product.allowance.left() - cost.kept, run);
    return *options.out;
  }
  const Dense sums = out ? out->values() : Dense::allocate(csr.runtime(), {csr.nnz}, plan.dtype);
  note_write(sums);
  mend_bools(sums);
  if (csr.nnz > 0) run(scaling, sums.buffer);
  return options.out ? *options.out : wrap(Matrix{plan.pattern, sums});
}

/// Whether a plan lists its products depends on the free memory, and the size of a workspace must
/// not. So only a plan in the pool `may_list` them.
std::shared_ptr<State> make_state(const SparseMatrix& a, const SparseMatrix& b,
                                  const SpgemmPlanOptions& options, bool may_list) {
  auto state = std::make_shared<State>();
  State& plan = *state;
  const Product product(unwrap(a), unwrap(b), std::nullopt, options.memory_limit);
  const std::optional<DType> promoted = promote_present(a.dtype(), b.dtype());
  plan.a = product.a;
  plan.b = product.b;
  plan.dtype = options.dtype.value_or(promoted.value_or(DType::float64));
  plan.widest = promote(plan.dtype, promoted.value_or(plan.dtype));
  product.runtime().require(plan.dtype);
  plan.workspace = Workspace(options.workspace, product.runtime(), {&unwrap(a), &unwrap(b)});
  if (!product.has_empty_operand()) analyse(plan, product, may_list);
  plan.pattern = std::make_shared<const Pattern>(plan.layout ? plan.layout->pattern()
                                                             : product.empty_pattern());
  return state;
}

}  // namespace

SpgemmPlan::SpgemmPlan(const SparseMatrix& a, const SparseMatrix& b,
                       const SpgemmPlanOptions& options) {
  operation("SpgemmPlan", [&] { state_ = make_state(a, b, options, !options.workspace); });
}

int64_t SpgemmPlan::workspace_bytes(const SparseMatrix& a, const SparseMatrix& b,
                                    const SpgemmPlanOptions& options) {
  return operation("workspace_bytes", [&] {
    // Transposes that are already kept leave a plan more of its limit, so they are made first.
    const Product product(unwrap(a), unwrap(b), std::nullopt, options.memory_limit);
    if (!product.has_empty_operand()) {
      product.allowance.require(product.whole_cost().peak());
      for (const Matrix* operand : {&product.a, &product.b}) product.factor(*operand);
    }
    return make_state(a, b, {options.dtype, options.memory_limit}, false)->workspace.bytes_needed();
  });
}

SparseMatrix SpgemmPlan::operator()(const SparseMatrix& a, const SparseMatrix& b,
                                    const SparseMatmulOptions& options) const {
  return operation("SpgemmPlan", [&] { return planned_product(*state_, a, b, options); });
}

SparseMatrix SpgemmPlan::pattern() const { return wrap(Matrix{state_->pattern}); }

DType SpgemmPlan::dtype() const { return state_->dtype; }

int64_t SpgemmPlan::bytes() const { return state_->bytes; }

}  // namespace sparsum
