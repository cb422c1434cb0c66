#include "solve/precondition/inverse.hpp"

#include "core/error.hpp"
#include "ops/primitives/indexing.hpp"
#include "solve/krylov/space.hpp"
#include "sparsum/transpose.hpp"

namespace sparsum::krylov {
namespace {

/// Row i of the result is row picks[i] of the operand, times scales[i]. Both parts are optional.
struct RowMove {
  void operator()(const Dense& to, const Dense& from) const {
    Expr value = each(from);
    if (picks) {
      Expr index = along_rows(*picks, to);
      if (to.shape[1] > 1)
        index = index * Expr::scalar(to.shape[1]) + Expr::variable(Variable::column);
      value = at(Dense::vector(from.buffer, from.size(), from.dtype), index);
    }
    map_into(to, scales ? along_rows(*scales, to) * value : value);
  }

  std::optional<Dense> picks{};
  std::optional<Dense> scales{};
};

}  // namespace

Expr along_rows(const Dense& vector, const Dense& array) {
  return each({vector.buffer, vector.dtype, array.rank, array.shape, {1, 0}});
}

LinearFunction multiplier(const SparseMatrix& a, const SpmvPlan& plan) {
  return [a, plan, converted = std::make_shared<std::optional<SparseMatrix>>()](const Array& x,
                                                                                const Array& y) {
    if (unwrap(x).rank == 1) return void(plan(x, {.out = y}));
    if (!*converted) *converted = to_csr(a.dtype() == plan.dtype() ? a : a.astype(plan.dtype()));
    matmul(**converted, x, {.out = y});
  };
}

LinearFunction multiplier(const SparseMatrix& a) { return multiplier(a, SpmvPlan(a)); }

LinearFunction in_original_order(LinearFunction inverse, const Arrangement& arrangement,
                                 Runtime& runtime) {
  if (arrangement.does_nothing()) return inverse;
  RowMove there;
  RowMove back;
  if (!arrangement.rows.empty()) there.picks = on_device(arrangement.rows, runtime);
  if (!arrangement.columns.empty()) back.picks = on_device(inverted(arrangement.columns), runtime);
  if (const auto& scales = arrangement.scales) {
    there.scales = there.picks ? take(scales->rows, *there.picks) : scales->rows;
    back.scales = scales->columns;
  }
  return [=, inverse = std::move(inverse), room = Room()](const Array& x, const Array& y) {
    there(unwrap(y), unwrap(x));
    const Dense& solved = room.like(unwrap(y));
    inverse(y, wrap(solved));
    back(unwrap(y), solved);
  };
}

std::shared_ptr<const Elimination> elimination_of(const Csr& pattern, Analyses& analyses) {
  return analyses.of<Elimination>(
      "amd", pattern, [&] { return std::make_shared<Elimination>(Adjacency(pattern)); });
}

void add_ordering(Arrangement& arrangement, const Csr& a, std::string_view name,
                  Analyses& analyses) {
  if (name == "natural") return;
  const Csr pattern = arrangement({a}).csr;
  if (name == "amd") return arrangement.reorder(elimination_of(pattern, analyses)->order);
  arrangement.reorder(*analyses.of<Order>(std::string(name), pattern, [&] {
    const Ordering method = name == "rcm" ? Ordering::rcm : Ordering::color;
    return std::make_shared<Order>(order_of(Adjacency(pattern), method));
  }));
}

std::optional<int64_t> first_of_other_sign(const Dense& diagonal) {
  const Expr first = real(number_in(diagonal, 0));
  const Expr part = real(each(diagonal));
  return first_without(diagonal.runtime(), diagonal.size(),
                       where(first > 0, part, 0 - part) > call("abs", {each(diagonal)}) / 2);
}

void require_one_sign(const Dense& diagonal, std::string_view user) {
  if (const auto row = first_of_other_sign(diagonal)) {
    fail(ErrorKind::value,
         "{} needs a Hermitian definite matrix, and row {} shows that this is none; use "
         "incomplete_lu",
         user, mention::index(*row));
  }
}

}  // namespace sparsum::krylov
