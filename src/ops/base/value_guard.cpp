#include "ops/base/value_guard.hpp"

#include "core/error.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/evaluate.hpp"

namespace sparsum {

ValueGuard::ValueGuard(const Matrix& a, const char* holder) : matrix_(a), holder_(holder) {
  if (!a.values) return;
  watch_ = a.values->buffer.allocation->watch(a.values->extent());
  matrix_.values->buffer.allocation.reset();
}

ValueGuard::State ValueGuard::state_after_news() const {
  if (watch_->was_replaced) {
    fail(ErrorKind::value, "the matrix gained entries after {} took its values; make {} again",
         holder_, holder_);
  }
  if (!watch_->was_lent) {
    fail(ErrorKind::value, "the matrix's values were rewritten after {} took them; call update",
         holder_);
  }
  // Borrowed memory without an owner may be freed once its last handle has gone.
  const auto allocation = watch_->allocation.lock();
  if (!allocation) return State::unchanged;
  return allocation->is_lent() ? State::lent : State::returned;
}

std::optional<Matrix> ValueGuard::matrix() const {
  Matrix a = matrix_;
  if (!a.values) return a;
  a.values->buffer.allocation = watch_->allocation.lock();
  return a.values->buffer ? std::optional(a) : std::nullopt;
}

void ValueGuard::keep_copy() {
  const std::optional<Matrix> a = matrix();
  if (a && state() == State::lent) copy_ = copy_as(*a->values, a->values->dtype);
}

Matrix ValueGuard::snapshot() const {
  Matrix a = matrix().value();
  if (copy_) a.values = copy_;
  return a;
}

bool ValueGuard::may_differ() const {
  const std::optional<Matrix> a = matrix();
  const State now = state();
  if (now == State::unchanged || !a) return false;
  // Once a loan has ended, the holder takes the values again, so later calls need no comparison.
  if (now == State::returned || !copy_) return true;
  const Expr differs = differ(each(*a->values), each(*copy_));
  return copy_->size() > 0 &&
         fetch<bool>(
             reduced(a->runtime(), copy_->size(), binary("max", DType::boolean), differs).buffer);
}

}  // namespace sparsum
