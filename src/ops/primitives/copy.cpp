#include "ops/primitives/copy.hpp"

#include "core/dtype.hpp"
#include "cpu/primitives/copy.hpp"
#include "cpu/primitives/narrow.hpp"
#include "cpu/runtime/runtime.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/narrow.hpp"
#include "ops/base/backend.hpp"
#include "ops/primitives/evaluate.hpp"

namespace sparsum {

void copy_into(const Dense& to, const Dense& from, bool conjugate) {
  if (!is_narrow(to.dtype) && !is_narrow(from.dtype))
    return map_into(to, conjugate ? call("conj", {each(from)}) : each(from));
  if (to.dtype != from.dtype && to.dtype != DType::float32 && from.dtype != DType::float32)
    return copy_into(to, copy_as(from, DType::float32));
  if (to.size() > 0) ON_BACKEND(to.runtime(), convert(to, from));
}

void copy_into(const Dense& to, const Values& from) {
  if (to.size() > 0) ON_BACKEND(to.runtime(), copy(to, from));
}

Dense copy_as(const Dense& from, DType dtype, bool conjugate) {
  const Dense to = Dense::allocate_any(from.runtime(), from.public_shape(), dtype);
  copy_into(to, from, conjugate);
  return to;
}

Dense contiguous_as(const Dense& from, DType dtype) {
  const bool is_ready = from.contiguous() && from.dtype == dtype && !from.may_hold_odd_bools();
  return is_ready ? from : copy_as(from, dtype);
}

void mend_bools(const Dense& array) {
  if (array.may_hold_odd_bools()) map_into(array, each(array));
}

Dense copy_to(const Dense& from, Runtime& runtime) {
  if (&runtime == &from.runtime()) return copy_as(from, from.dtype);
  if (!runtime.is_cpu() && !from.runtime().is_cpu()) {
    return copy_to(copy_to(from, cpu::runtime()), runtime);
  }
  const Dense to = Dense::allocate_any(runtime, from.public_shape(), from.dtype);
  if (to.size() == 0) return to;
  const Dense source = contiguous_as(from, from.dtype);
  if (runtime.is_cpu()) {
    source.runtime().download(to.buffer.as<void>(), source.buffer, to.bytes());
  } else {
    runtime.upload(to.buffer, source.buffer.as<void>(), to.bytes());
  }
  return to;
}

void fill(const Dense& to, const Scalar& value) {
  const Element element = Element::from(value, to.dtype);
  if (to.size() > 0) ON_BACKEND(to.runtime(), fill(to, element));
}

Dense filled(Runtime& runtime, const Shape& shape, DType dtype, const Scalar& value) {
  const Dense array = Dense::allocate(runtime, shape, dtype);
  fill(array, value);
  return array;
}

bool equal(const Csr& a, const Csr& b) {
  if (a.rows != b.rows || a.cols != b.cols || a.nnz != b.nnz) return false;
  const auto same = [](const Dense& left, const Dense& right) {
    if (left.buffer.allocation == right.buffer.allocation &&
        left.buffer.offset == right.buffer.offset && left.dtype == right.dtype) {
      return true;
    }
    return ON_BACKEND(left.runtime(), equal(left, right));
  };
  return same(a.offset_array(), b.offset_array()) && same(a.column_array(), b.column_array());
}

}  // namespace sparsum
