#include "solve/automatic/floating.hpp"

#include "core/handles.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/indexing.hpp"
#include "ops/structure/compressed.hpp"
#include "solve/krylov/engine.hpp"
#include "sparsum/graph.hpp"

namespace sparsum::krylov {
namespace {

/// The connected parts of a matrix's graph.
class Parts {
 public:
  Parts(const Space& space, const SparseMatrix& a) : space_(space) {
    if (space.system().join) return;
    const Dense labels = unwrap(graph::components(a));
    members_ = wrap(csr_of(a.rows(), iota(labels.runtime(), a.rows() + 1), labels), {});
  }

  /// An expression that gives each row the sum over its part.
  Expr sum_of(const Expr& value) const {
    const Expr summand = value.as(space_.dtype());
    if (!members_) {
      const Dense total = space_.numbers(1);
      space_.pass({}, {summand}, total)();
      return number_in(total, 0);
    }
    const Array summands = wrap(evaluated(*space_.system().runtime, members_->rows(), summand));
    return each(unwrap(matmul(*members_, matmul(members_->T(), summands))));
  }

 private:
  const Space& space_;
  std::optional<SparseMatrix> members_;  ///< It has the entry (i, p) if row i lies in part p.
};

}  // namespace

std::optional<Dense> without_floating_means(const System& system, const SparseMatrix& a,
                                            const Dense& b, const SolveOptions& options) {
  const Space space(system);
  const Expr ones = space.vector();
  const Expr work = space.vector();
  map_into(array_of(ones), 1);
  space.product(ones, work)();
  const Expr rounding = Expr::scalar(8 * epsilon_of(system.dtype)).as(real_type(system.dtype));
  const Parts parts(space, a);
  const Expr is_fixed =
      parts.sum_of(call("abs", {work}) > rounding * each(system.row_sizes.value()));
  const Expr size = parts.sum_of(ones);

  const Dense result = copy_as(b, system.dtype);
  const Norm norm_of_work(space, work);
  bool is_beyond = false;
  for (int64_t j = 0; j < b.shape[1]; ++j) {
    const Dense column = result.column(j);
    map_into(array_of(work), each(column));
    const double goal = std::max(rtol_of(options, system.dtype) * norm_of_work(), options.atol);
    map_into(array_of(work), where(is_fixed, 0, parts.sum_of(work) / size));
    is_beyond = norm_of_work() > goal || is_beyond;
    map_into(column, each(column) - work);
  }
  return is_beyond ? std::optional(result) : std::nullopt;
}

}  // namespace sparsum::krylov
