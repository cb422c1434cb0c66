#include "sparsum/elementwise.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "ops/backend.hpp"
#include "ops/compressed.hpp"
#include "ops/copy.hpp"
#include "ops/operands.hpp"
#include "ops/out.hpp"

namespace sparsum {
namespace {

const Dense* array_in(const ArrayOrScalar& x) {
  const auto* array = std::get_if<Array>(&x);
  return array ? &unwrap(*array) : nullptr;
}

/// The type of `typed` op `x`, where `typed` is that of the other operand, if it has one.
DType result_type(Arithmetic op, std::optional<DType> typed, const ArrayOrScalar& x) {
  const DType dtype = array_in(x) ? *promote_present(typed, array_in(x)->dtype)
                                  : promote(typed.value_or(DType::int64), std::get<Scalar>(x));
  return op == Arithmetic::divide ? promote(dtype, Scalar(0.0)) : dtype;
}

/// NumPy's rule: shapes are aligned at their ends, and a length of 1 yields to any other.
Shape common_shape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return common_shape(b, a);
  Shape shape = a;
  for (size_t i = 0; i < b.size(); ++i) {
    int64_t& length = shape[a.size() - b.size() + i];
    if (length == 1) length = b[i];
    if (b[i] != 1 && b[i] != length) {
      fail(ErrorKind::value, "the shapes ({}) and ({}) do not broadcast", fmt::join(a, ", "),
           fmt::join(b, ", "));
    }
  }
  return shape;
}

/// A thread may read the element that it is about to write, and no other of `to`.
bool is_safe_to_read(const Dense& x, const Dense& to) {
  const auto in_step = [&](int axis) {
    return to.shape[axis] == 1 || x.strides[axis] == to.strides[axis];
  };
  const bool is_to = x.buffer.allocation == to.buffer.allocation &&
                     x.buffer.offset == to.buffer.offset && in_step(0) && in_step(1);
  return is_to || !overlap(x, to);
}

/// factor · x as the kernel takes it for the result `to`, which has two dimensions.
Operand operand_for(const Dense& to, const ArrayOrScalar& x, const std::optional<Scalar>& factor) {
  const Element scale = Element::from(factor.value_or(1), to.dtype);
  // A product with a complex 1 would turn an infinity into NaN.
  const bool scales = scale.bytes != Element::from(1, to.dtype).bytes;
  if (const Dense* const array = array_in(x)) {
    const MatrixShape shape{to.shape[0], to.shape[1]};
    Dense view = broadcast(*array, shape);
    if (array->dtype != to.dtype || !is_safe_to_read(view, to)) {
      view = broadcast(copy_as(*array, to.dtype), shape);
    }
    return {view, scales ? std::optional(scale) : std::nullopt};
  }
  const Element value = Element::from(std::get<Scalar>(x), to.dtype);
  if (!scales) return {.factor = value};
  return {.factor = dispatch(to.dtype, [&]<class T>() {
            return Element::of(PlusTimes<T>::multiply(scale.as<T>(), value.as<T>()));
          })};
}

Array combine(Arithmetic op, const ArrayOrScalar& a, const ArrayOrScalar& b,
              const AddOptions& options) {
  const Dense* const first = array_in(a) ? array_in(a) : array_in(b);
  const Dense* const last = array_in(b) ? array_in(b) : first;
  if (first == nullptr) fail(ErrorKind::value, "one operand must be an array");
  Runtime& runtime = first->runtime();
  require_same_device("the first operand", runtime, "the second", last->runtime());
  const Shape shape = common_shape(first->public_shape(), last->public_shape());
  DType dtype = result_type(op, first->dtype, array_in(a) ? b : a);
  if (options.alpha) dtype = promote(dtype, *options.alpha);
  if (options.beta) dtype = promote(dtype, *options.beta);
  dtype = options.dtype.value_or(dtype);
  require_fit(options.out, runtime, shape, dtype);

  const Array result = options.out ? *options.out : wrap(Dense::allocate(runtime, shape, dtype));
  const Dense to = broadcast(unwrap(result), {shape.size() == 2 ? shape[0] : 1, shape.back()});
  const Operand left = operand_for(to, a, options.alpha);
  const Operand right = operand_for(to, b, options.beta);
  note_write(to);
  map_into(to, op, left, right);
  return result;
}

/// For each entry, the element of `x` at its position. `x` has the pattern's shape.
Dense elements_at(const Csr& a, const Dense& x) {
  if (x.strides[0] == 0) return take(x.transposed().column(0), a.column_array());
  if (x.strides[1] == 0) return take(x.column(0), rows_of(a));
  return take(flattened(x), rows_of(a) * a.cols + a.column_array());
}

SparseMatrix scale(Arithmetic op, const SparseMatrix& matrix, const ArrayOrScalar& b,
                   const SparseMultiplyOptions& options) {
  const Matrix& a = unwrap(matrix);
  const DType dtype = options.dtype.value_or(result_type(op, matrix.dtype(), b));
  const bool by_columns = options.out.value_or(matrix).is_csc();
  const auto [csr, values] = arranged(a, by_columns, dtype);

  ArrayOrScalar factors = b;
  if (const Dense* const x = array_in(b)) {
    require_same_device("the matrix", a.runtime(), "the dense operand", x->runtime());
    const Dense spread = broadcast(*x, a.shape());
    factors = wrap(elements_at(csr, by_columns ? spread.transposed() : spread));
  }
  if (!options.out) {
    return matrix.with_values(combine(op, wrap(*values), factors, {.dtype = dtype}),
                              {.copy = false});
  }
  const Array out = wrap(values_to_rewrite(unwrap(*options.out), csr, dtype));
  combine(op, wrap(*values), factors, {.dtype = dtype, .out = out});
  return *options.out;
}

}  // namespace

Array add(const ArrayOrScalar& a, const ArrayOrScalar& b, const AddOptions& options) {
  const Operation operation("add");
  return combine(Arithmetic::add, a, b, options);
}

Array multiply(const ArrayOrScalar& a, const ArrayOrScalar& b, const MultiplyOptions& options) {
  const Operation operation("multiply");
  return combine(Arithmetic::multiply, a, b, {.dtype = options.dtype, .out = options.out});
}

Array divide(const ArrayOrScalar& a, const ArrayOrScalar& b, const MultiplyOptions& options) {
  const Operation operation("divide");
  return combine(Arithmetic::divide, a, b, {.dtype = options.dtype, .out = options.out});
}

SparseMatrix multiply(const SparseMatrix& a, const ArrayOrScalar& b,
                      const SparseMultiplyOptions& options) {
  const Operation operation("multiply");
  return scale(Arithmetic::multiply, a, b, options);
}

SparseMatrix multiply(const ArrayOrScalar& a, const SparseMatrix& b,
                      const SparseMultiplyOptions& options) {
  return multiply(b, a, options);
}

SparseMatrix divide(const SparseMatrix& a, const ArrayOrScalar& b,
                    const SparseMultiplyOptions& options) {
  const Operation operation("divide");
  return scale(Arithmetic::divide, a, b, options);
}

}  // namespace sparsum
