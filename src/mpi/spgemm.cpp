// Distributed SpGEMM. A rank computes its rows of A · B as one local product: its part of A times
// the rows of B that match that part's columns. Those are the rank's own rows of B, with the rows
// fetched from other ranks before and after them.
#include "mpi/arrangement.hpp"
#include "mpi/assemble.hpp"
#include "mpi/ghost_rows.hpp"
#include "ops/primitives/copy.hpp"

namespace sparsum {
namespace mpi {
namespace {

void require_operands(const DistributedMatrix& a, const DistributedMatrix& b) {
  require_group(group_of(a), group_of(b));
  if (a.cols() != b.rows()) {
    fail(ErrorKind::value, "{} x {} and {} x {} cannot be multiplied", a.rows(), a.cols(), b.rows(),
         b.cols());
  }
}

}  // namespace

DistributedMatrix matmul(const DistributedMatrix& a, const DistributedMatrix& b,
                         const SparseMatmulOptions& options) {
  return group_of(a).together("matmul", [&] {
    require_operands(a, b);
    group_of(a).insist_on(options.alpha, options.top_k, options.threshold);
    const MatrixView right = by_rows(unwrap(b));
    const MatrixView left = arranged(unwrap(a), unwrap(a).rows(), right.rows());
    GhostRows factor(*left.part, *right.part);
    const SparseMatrix local =
        sparsum::matmul(left.part->local, factor.with_values_of(right.part->local),
                        {.alpha = options.alpha,
                         .memory_limit = options.memory_limit,
                         .top_k = options.top_k,
                         .threshold = options.threshold});
    group_of(a).insist_on(local.dtype());
    return wrap(view_of(group_of(a), left.rows(), factor.columns(), local));
  });
}

}  // namespace mpi

struct detail::DistributedPlanState {
  DistributedPlanState(mpi::Arrangement left, mpi::Arrangement right, const MatrixView& a,
                       const MatrixView& b)
      : left(std::move(left)),
        right(std::move(right)),
        right_type(b.part->local.dtype()),
        factor(*a.part, *b.part),
        local(a.part->local, factor.with_values_of(b.part->local)),
        layout(std::make_shared<const mpi::Layout>(a.group(), a.rows(), factor.columns(),
                                                   local.pattern().nnz())) {}

  mpi::Arrangement left;
  mpi::Arrangement right;
  std::optional<DType> right_type;
  mpi::GhostRows factor;
  SpgemmPlan local;
  std::shared_ptr<const mpi::Layout> layout;
};

namespace mpi {

SpgemmPlan::SpgemmPlan(const DistributedMatrix& a, const DistributedMatrix& b) {
  group_of(a).run("SpgemmPlan", [&] {
    require_operands(a, b);
    Arrangement left(unwrap(a), unwrap(a).rows(), unwrap(b).rows());
    Arrangement right(unwrap(b), unwrap(b).rows(), unwrap(b).columns());
    const MatrixView first = left("a", unwrap(a));
    const MatrixView second = right("b", unwrap(b));
    state_ = std::make_shared<detail::DistributedPlanState>(std::move(left), std::move(right),
                                                            first, second);
  });
}

int64_t SpgemmPlan::count(const DistributedMatrix& a, const DistributedMatrix& b,
                          std::optional<int64_t> memory_limit) {
  return group_of(a).together("count", [&] {
    require_operands(a, b);
    const MatrixView right = by_rows(unwrap(b.with_values({})));
    const MatrixView left = arranged(unwrap(a.with_values({})), unwrap(a).rows(), right.rows());
    GhostRows factor(*left.part, *right.part);
    return group_of(a).sum(sparsum::SpgemmPlan::count(left.part->local,
                                                      factor.with_values_of(right.part->local),
                                                      {.memory_limit = memory_limit}));
  });
}

DistributedMatrix SpgemmPlan::operator()(const DistributedMatrix& a, const DistributedMatrix& b,
                                         const SpgemmRunOptions& options) const {
  const std::optional<DistributedMatrix>& out = options.out;
  detail::DistributedPlanState& plan = *state_;
  Group& group = *plan.layout->group;
  return group.together("SpgemmPlan", [&] {
    const MatrixView left = plan.left("the first operand", unwrap(a));
    const MatrixView right = plan.right("the second operand", unwrap(b));
    if (b.dtype() != plan.right_type) {
      fail(ErrorKind::type, "the second operand has another type than was planned");
    }
    sparsum::SparseMatmulOptions own;
    if (out) {
      const MatrixView& target = unwrap(*out);
      if (target.part->layout != plan.layout || target.transposed || target.conjugated) {
        fail(ErrorKind::value, "out must be an earlier result of this plan");
      }
      group.agree();  // Either all ranks drop their plans, or none does.
      target.part->multipliers.clear();
      own.out = target.part->local;
    }
    const SparseMatrix local =
        plan.local(left.part->local, plan.factor.with_values_of(right.part->local), own);
    return out ? *out : wrap(view_of(plan.layout, local));
  });
}

}  // namespace mpi
}  // namespace sparsum
