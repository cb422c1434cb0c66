#include "gpu/elementwise.hpp"

#include "gpu/runtime.hpp"

namespace sparsum::gpu {
namespace {

Module& module(const Dense& x) {
  return device_of(x.buffer).load(arithmetic_program("elementwise", x.dtype));
}

}  // namespace

Program arithmetic_program(std::string_view file, DType dtype) {
  Program program{"arithmetic", file};
  program.over({dtype}).type("Real", real_type(dtype));
  program.constant("IS_INTEGER", kind_of(dtype) <= Kind::integer ? 1 : 0);
  program.constant("IS_COMPLEX", kind_of(dtype) == Kind::complex ? 1 : 0);
  return program.constant("HIGHEST", dispatch(dtype, []<class T>() {
                            return cast<int64_t>(std::numeric_limits<T>::max());
                          }));
}

void map(const Dense& to, Arithmetic op, const Operand& a, const Operand& b) {
  const Dense x = a.array.value_or(Dense{});
  const Dense y = b.array.value_or(Dense{});
  const Element unused = Element::from(0, to.dtype);
  module(to).launch("map", threads(to.size()), to.buffer, to.strides[0], to.strides[1], to.shape[0],
                    to.shape[1], static_cast<int32_t>(op), x.buffer, x.strides[0], x.strides[1],
                    a.factor.value_or(unused), a.array.has_value(), a.array && a.factor, y.buffer,
                    y.strides[0], y.strides[1], b.factor.value_or(unused), b.array.has_value(),
                    b.array && b.factor);
}

void flag_unlike(const Dense& flags, const Dense& x, const Element& value) {
  module(x).launch("flag_unlike", threads(x.size()), flags.buffer, x.buffer, x.size(), value);
}

void flag_larger(const Dense& flags, const Dense& x, double size) {
  const Element limit =
      dispatch(x.dtype, [&]<class T>() { return Element::of(as_magnitude<T>(size)); });
  module(x).launch("flag_larger", threads(x.size()), flags.buffer, x.buffer, x.size(), limit);
}

}  // namespace sparsum::gpu
