// The public `BuiltPreconditioner`.
#include "core/error.hpp"
#include "ops/base/operands.hpp"
#include "ops/base/systems.hpp"
#include "ops/primitives/evaluate.hpp"
#include "ops/structure/compressed.hpp"
#include "ops/triangular/sweep.hpp"
#include "solve/precondition/named.hpp"
#include "sparsum/precondition.hpp"

namespace sparsum {

struct detail::PreconditionerState {
  void build(const SparseMatrix& a) {
    require_kind("the matrix", a.dtype().value_or(dtype), dtype);
    const std::lock_guard lock(mutex);
    inverse = krylov::build(description, a, dtype, analyses);
  }

  template <class T>
  T get(T krylov::Inverse::* field) {
    const std::lock_guard lock(mutex);
    return inverse.*field;
  }

  NamedPreconditioner description;  ///< Without its matrix.
  DType dtype;
  Csr pattern;
  krylov::Analyses analyses{};
  krylov::Inverse inverse{};
  ForkSafeMutex mutex{};
};

namespace {

std::optional<Array> copy_of(const std::optional<Array>& x) {
  return x ? std::optional(x->copy()) : x;
}

}  // namespace

BuiltPreconditioner::BuiltPreconditioner(const NamedPreconditioner& description,
                                         const SparseMatrix& a, std::optional<DType> dtype) {
  operation("BuiltPreconditioner", [&] {
    const SparseMatrix source = description.matrix.value_or(a);
    require_floating(dtype);
    require_square("the matrix", source.shape());
    const DType type = dtype.value_or(computed_as(source.dtype()));
    unwrap(source).runtime().require(type);
    state_ = std::make_shared<detail::PreconditionerState>(
        NamedPreconditioner{description.specification,
                            {},
                            copy_of(description.near_null),
                            copy_of(description.coordinates)},
        type, arranged(unwrap(source), false, std::nullopt).csr);
    state_->build(source);
  });
}

Array BuiltPreconditioner::operator()(const Array& r, const std::optional<Array>& out) const {
  return operation("BuiltPreconditioner", [&] {
    Runtime& runtime = state_->pattern.runtime();
    require_columns("r", unwrap(r), runtime, state_->pattern.rows);
    require_kind("r", r.dtype(), dtype());
    require_fit(out, runtime, r.shape(), dtype());
    const Array result = out ? *out : wrap(Dense::allocate(runtime, r.shape(), dtype()));
    if (out) note_write(unwrap(result));
    const std::lock_guard lock(state_->mutex);
    const krylov::Inverse& inverse = state_->inverse;
    const auto apply = [&](const Dense& x, const Dense& y) {
      inverse.diagonal ? map_into(y, krylov::along_rows(*inverse.diagonal, y) * each(x))
                       : inverse.apply(wrap(x), wrap(y));
    };
    substitute(apply, unwrap(r), unwrap(result));
    return result;
  });
}

void BuiltPreconditioner::update(const SparseMatrix& a) {
  operation("BuiltPreconditioner::update", [&] {
    require_pattern(a, state_->pattern);
    state_->build(a);
  });
}

Device BuiltPreconditioner::device() const { return wrap(state_->pattern.runtime()); }

MatrixShape BuiltPreconditioner::shape() const {
  return {state_->pattern.rows, state_->pattern.cols};
}

DType BuiltPreconditioner::dtype() const { return state_->dtype; }

std::string BuiltPreconditioner::specification() const {
  return state_->get(&krylov::Inverse::specification);
}

double BuiltPreconditioner::shift() const { return state_->get(&krylov::Inverse::shift); }

int64_t BuiltPreconditioner::replaced_pivots() const {
  return state_->get(&krylov::Inverse::replaced_pivots);
}

std::vector<MultigridLevel> BuiltPreconditioner::levels() const {
  return state_->get(&krylov::Inverse::levels);
}

std::string BuiltPreconditioner::hierarchy() const {
  return state_->get(&krylov::Inverse::hierarchy);
}

int64_t BuiltPreconditioner::nnz() const { return state_->get(&krylov::Inverse::nnz); }

}  // namespace sparsum
