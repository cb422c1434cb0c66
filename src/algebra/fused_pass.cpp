// Joins the expressions of a fused pass into one list of steps. A read of a vector that the pass
// has already written is replaced by the value that was stored.
#include "algebra/fused_pass.hpp"

#include <algorithm>
#include <ranges>

namespace sparsum {
namespace {

bool is_same_element(const Expr& a, const Expr& b) {
  if (a->form != Expr::Form::element) return false;
  const Buffer& first = array_of(a).buffer;
  const Buffer& second = array_of(b).buffer;
  return first.allocation == second.allocation && first.offset == second.offset;
}

/// Appends the expression's steps that are not yet listed, and returns the index of its last step.
size_t join(std::vector<Step>& steps, const Expr& expr) {
  std::vector<size_t> places;
  for (Step step : steps_of(expr)) {
    const auto known = std::ranges::find(steps, &*step.expr, [](auto& s) { return &*s.expr; });
    places.push_back(known - steps.begin());
    if (known != steps.end()) continue;
    for (size_t n = 0; n < step.expr->inputs.size(); ++n) step.inputs[n] = places[step.inputs[n]];
    steps.push_back(std::move(step));
  }
  return places.back();
}

}  // namespace

FusedPass::Joined FusedPass::joined() const {
  Joined all;
  std::vector<Store> earlier;
  const auto add = [&](const Expr& expr) {
    Expr forwarded = expr.rewritten(Variable::row, Variable::column, [&](const Expr& leaf) {
      for (const Store& store : std::views::reverse(earlier)) {
        if (is_same_element(leaf, store.to)) return store.value;
      }
      return leaf;
    });
    all.results.push_back(join(all.steps, forwarded));
    return forwarded;
  };
  for (const Store& store : stores) {
    if (store.index() != nullptr) add(*store.index());
    earlier.push_back({store.to, add(store.value)});
  }
  for (const Expr& summand : summands) add(summand);
  return all;
}

}  // namespace sparsum
