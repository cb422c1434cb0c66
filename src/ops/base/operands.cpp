#include "ops/base/operands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "ops/base/backend.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/evaluate.hpp"

namespace sparsum {

Dense flattened(const Dense& x) {
  return Dense::vector(contiguous_as(x, x.dtype).buffer, x.size(), x.dtype);
}

Dense broadcast(const Dense& x, MatrixShape shape) {
  Dense view = x;
  view.rank = 2;
  if (x.rank == 1) view = view.transposed();
  const std::array lengths = {shape.rows, shape.cols};
  for (const int axis : {0, 1}) {
    if (view.shape[axis] == 1) {
      view.strides[axis] = 0;
    } else if (view.shape[axis] != lengths[axis]) {
      fail(ErrorKind::value, "the shape ({}) does not broadcast to {} x {}",
           fmt::join(x.public_shape(), ", "), shape.rows, shape.cols);
    }
  }
  view.shape = lengths;
  return view;
}

void require_rank(std::string_view name, const Dense& array, int rank) {
  if (array.rank == rank) return;
  fail(ErrorKind::value, "{} must have {}, but the shape is ({})", name,
       rank == 1 ? "one dimension" : "two dimensions", fmt::join(array.public_shape(), ", "));
}

void require_writable(std::string_view name, const Dense& array) {
  if (array.read_only) fail(ErrorKind::value, "{} is read-only", name);
  if (!array.distinct()) {
    fail(ErrorKind::value, "the strides of {} do not keep its elements apart", name);
  }
}

void require_fit(const std::optional<Array>& out, const Runtime& runtime, const Shape& shape,
                 DType dtype) {
  if (!out) return;
  require_same_device("the operand", runtime, "out", unwrap(*out).runtime());
  if (out->shape() != shape) {
    fail(ErrorKind::value, "the result has shape ({}), but out has ({})", fmt::join(shape, ", "),
         fmt::join(out->shape(), ", "));
  }
  if (out->dtype() != dtype) {
    fail(ErrorKind::type, "the result is {}, but out is {}", name_of(dtype), name_of(out->dtype()));
  }
  require_writable("out", unwrap(*out));
}

void note_write(const Dense& array) {
  array.runtime().lend_to_capture(array.buffer);
  array.buffer.allocation->note_write(array.extent());
}

Array deliver(const Dense& result, const std::optional<Array>& out) {
  if (!out) return wrap(result);
  note_write(unwrap(*out));
  copy_into(unwrap(*out), result);
  return *out;
}

Dense checked_indices(std::string_view axis, const Array& indices, const Runtime& runtime,
                      int64_t bound, int64_t base) {
  const Dense& given = unwrap(indices);
  const std::string name = fmt::format("the list of {}s", axis);
  require_same_device("the operand", runtime, name, given.runtime());
  require_rank(name, given, 1);
  if (given.dtype != DType::int32 && given.dtype != DType::int64) {
    fail(ErrorKind::type, "{} must be int32 or int64, not {}", name, name_of(given.dtype));
  }
  const Dense list = contiguous_as(given, DType::int64);
  const Expr is_inside =
      both(each(list) >= Expr::scalar(base), Expr::scalar(base + bound) > each(list));
  if (const auto bad = first_without(list.runtime(), list.size(), is_inside)) {
    fail(ErrorKind::index, "{} {} at position {} is outside the {} {}s", axis,
         mention::index(fetch_index(list, *bad)), *bad, bound, axis);
  }
  return list;
}

Dense values_for(const Dense& target, const ArrayOrScalar& values, int64_t count) {
  if (const auto* scalar = std::get_if<Scalar>(&values)) {
    return filled(target.runtime(), {count}, target.dtype, *scalar);
  }
  const Dense& given = unwrap(std::get<Array>(values));
  require_same_device("the target", target.runtime(), "the source of values", given.runtime());
  require_rank("the values", given, 1);
  if (given.size() != count) {
    fail(ErrorKind::value, "there are {} positions, but {} values", count, given.size());
  }
  if (kind_of(given.dtype) > kind_of(target.dtype)) {
    fail(ErrorKind::type, "{} values do not fit {}; use astype", name_of(given.dtype),
         name_of(target.dtype));
  }
  return copy_as(given, target.dtype);
}

}  // namespace sparsum
