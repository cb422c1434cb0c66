#include "sparsum/add.hpp"

#include "core/error.hpp"
#include "core/handles.hpp"
#include "cpu/add.hpp"
#include "gpu/add.hpp"
#include "ops/backend.hpp"
#include "ops/copy.hpp"
#include "ops/operands.hpp"
#include "ops/out.hpp"
#include "sparsum/transpose.hpp"

namespace sparsum {
namespace {

/// `matrix` is stored by rows.
Addend addend(const SparseMatrix& matrix, const std::optional<Scalar>& scalar, DType dtype) {
  const Element factor = Element::from(scalar.value_or(1), dtype);
  return {.csr = unwrap(matrix).pattern->csr(),
          .values = unwrap(matrix.astype(dtype).values().value()).buffer,
          .factor = factor,
          .scales = factor.bytes != Element::from(1, dtype).bytes};
}

Dense values_of(const Addend& addend, DType dtype) {
  return Dense::vector(addend.values, addend.csr.nnz, dtype);
}

/// Values that `to` overlaps are copied first, unless they are `to` itself.
void keep_apart(Addend& addend, const Dense& to) {
  const Dense values = values_of(addend, to.dtype);
  const bool same =
      values.buffer.allocation == to.buffer.allocation && values.buffer.offset == to.buffer.offset;
  if (!same && overlap(values, to)) addend.values = copy_as(values, to.dtype).buffer;
}

Matrix add_on_one_pattern(const std::shared_ptr<const Pattern>& pattern, Addend a, Addend b,
                          DType dtype, const std::optional<SparseMatrix>& out) {
  Runtime& runtime = a.csr.runtime();
  const Dense sums = out ? values_to_rewrite(unwrap(*out), a.csr, dtype)
                         : Dense::allocate(runtime, {a.csr.nnz}, dtype);
  keep_apart(a, sums);
  keep_apart(b, sums);
  ON_BACKEND(runtime, add_values(sums, a, b));
  return {pattern, sums};
}

/// Only the other operand has entries, so the sum is that one, scaled.
Matrix add_to_nothing(const SparseMatrix& matrix, const Addend& lone, DType dtype) {
  // Adding -0 changes no number, not even a zero's sign.
  const Scalar zero = kind_of(dtype) == Kind::complex ? Scalar(std::complex(-0.0, -0.0)) : -0.0;
  const Addend zeros{lone.csr, filled(lone.csr.runtime(), {lone.csr.nnz}, dtype, zero).buffer,
                     lone.factor, false};
  return add_on_one_pattern(unwrap(matrix).pattern, lone, zeros, dtype, {});
}

Matrix add_on_union(Addend a, Addend b, DType dtype) {
  if (a.csr.offset_type != b.csr.offset_type) {
    for (Csr* csr : {&a.csr, &b.csr}) {
      csr->offsets = contiguous_as(csr->offset_array(), DType::int64).buffer;
      csr->offset_type = DType::int64;
    }
  }
  auto [csr, sums] = ON_BACKEND(a.csr.runtime(), add(a, b, Algebra{dtype}));
  return {std::make_shared<const Pattern>(std::move(csr)), std::move(sums)};
}

SparseMatrix add_by_rows(const SparseMatrix& a, const SparseMatrix& b,
                         const SparseAddOptions& options) {
  const DType dtype = options.dtype.value_or(promoted_type(a, b, options.alpha, options.beta));
  const Addend left = addend(a, options.alpha, dtype);
  const Addend right = addend(b, options.beta, dtype);
  if (equal(left.csr, right.csr)) {
    return wrap(add_on_one_pattern(unwrap(a).pattern, left, right, dtype, options.out));
  }

  Matrix sum;
  if (a.nnz() > 0 && b.nnz() > 0) {
    sum = add_on_union(left, right, dtype);
  } else {
    sum = a.nnz() > 0 ? add_to_nothing(a, left, dtype) : add_to_nothing(b, right, dtype);
  }
  if (options.out) {
    copy_into(values_to_rewrite(unwrap(*options.out), sum.pattern->csr(), dtype), *sum.values);
  }
  return wrap(std::move(sum));
}

}  // namespace

SparseMatrix add(const SparseMatrix& a, const SparseMatrix& b, const SparseAddOptions& options) {
  const Operation operation("add");
  require_same_device("the first operand", unwrap(a).runtime(), "the second", unwrap(b).runtime());
  if (a.shape() != b.shape()) {
    fail(ErrorKind::value, "the shapes {} x {} and {} x {} differ", a.rows(), a.cols(), b.rows(),
         b.cols());
  }
  // The work runs by columns if that is how the result is wanted, or how both operands lie.
  const bool by_columns = options.out ? options.out->is_csc() : a.is_csc() && b.is_csc();
  const auto turned = [&](const SparseMatrix& matrix) { return by_columns ? matrix.T() : matrix; };
  const SparseMatrix sum = add_by_rows(to_csr(turned(a)), to_csr(turned(b)), options);
  return options.out ? *options.out : turned(sum);
}

}  // namespace sparsum
