#include "sparsum/spgemm.hpp"

#include "core/error.hpp"
#include "core/handles.hpp"
#include "cpu/spgemm.hpp"
#include "gpu/spgemm.hpp"
#include "ops/backend.hpp"
#include "ops/operands.hpp"
#include "ops/out.hpp"
#include "ops/transpose.hpp"

namespace sparsum {

struct detail::SpgemmPlanState {
  DType dtype;
  std::unique_ptr<SpgemmLayout> layout;
  std::shared_ptr<const Pattern> pattern;
};

namespace {

DType type_of(const SparseMatrix& a, const SparseMatrix& b, std::optional<DType> dtype) {
  return dtype.value_or(promote_present(a.dtype(), b.dtype()).value_or(DType::int64));
}

Factors factors_of(const SparseMatrix& a, const SparseMatrix& b, std::optional<int64_t> limit) {
  return {by_rows(unwrap(a.with_values({})), DType::int64).csr,
          by_rows(unwrap(b.with_values({})), DType::int64).csr,
          {limit.value_or(12 * (a.nnz() + b.nnz()) + 64'000'000), !limit}};
}

FactorValues values_of(const SparseMatrix& a, const SparseMatrix& b, DType dtype,
                       const SparseMatmulOptions& options) {
  return {{dtype},
          by_rows(unwrap(a), dtype).values,
          by_rows(unwrap(b), dtype).values,
          Scaling::of(options.alpha, options.beta, dtype)};
}

}  // namespace

SparseMatrix matmul(const SparseMatrix& a, const SparseMatrix& b,
                    const SparseMatmulOptions& options) {
  const Operation operation("matmul");
  const DType dtype = type_of(a, b, options.dtype);
  auto [csr, values] =
      ON_BACKEND(unwrap(a).runtime(),
                 spgemm(factors_of(a, b, options.memory_limit), values_of(a, b, dtype, options)));
  return wrap(csr, Dense::vector(values, csr.nnz, dtype));
}

SpgemmPlan::SpgemmPlan(const SparseMatrix& a, const SparseMatrix& b,
                       const SpgemmPlanOptions& options)
    : state_(std::make_shared<detail::SpgemmPlanState>()) {
  const Operation operation("SpgemmPlan");
  state_->dtype = type_of(a, b, options.dtype);
  state_->layout = ON_BACKEND(unwrap(a).runtime(),
                              plan_spgemm(factors_of(a, b, options.memory_limit), {state_->dtype}));
  state_->pattern = std::make_shared<const Pattern>(state_->layout->pattern());
}

int64_t SpgemmPlan::count(const SparseMatrix& a, const SparseMatrix& b,
                          const SpgemmPlanOptions& options) {
  const Operation operation("SpgemmPlan::count");
  return ON_BACKEND(unwrap(a).runtime(), count_product(factors_of(a, b, options.memory_limit)));
}

SparseMatrix SpgemmPlan::operator()(const SparseMatrix& a, const SparseMatrix& b,
                                    const SparseMatmulOptions& options) const {
  const Operation operation("SpgemmPlan");
  const Csr& csr = state_->pattern->csr();
  const Dense values = options.out ? values_to_rewrite(unwrap(*options.out), csr, dtype())
                                   : Dense::allocate(csr.runtime(), {csr.nnz}, dtype());
  state_->layout->run(values_of(a, b, dtype(), options), values.buffer);
  return options.out ? *options.out : wrap(Matrix{state_->pattern, values});
}

SparseMatrix SpgemmPlan::pattern() const { return wrap(Matrix{state_->pattern}); }

DType SpgemmPlan::dtype() const { return state_->dtype; }

int64_t SpgemmPlan::bytes() const { return state_->layout->bytes(); }

}  // namespace sparsum
