// Operands are made row-major first, so that a result does not depend on their layout.
#include "ops/reduce.hpp"

#include <fmt/format.h>

#include "algebra/operators.hpp"
#include "core/error.hpp"
#include "cpu/reduce.hpp"
#include "gpu/reduce.hpp"
#include "ops/backend.hpp"
#include "ops/copy.hpp"
#include "ops/operands.hpp"
#include "sparsum/reduce.hpp"

namespace sparsum {
namespace {

Reduction reduction_of(const Monoid& monoid) {
  if (monoid.name() == "plus") return Reduction::sum;
  if (monoid.name() == "times") return Reduction::product;
  if (monoid.name() == "min") return Reduction::min;
  if (monoid.name() == "max") return Reduction::max;
  fail(ErrorKind::value, "unknown monoid '{}'; the monoids are plus, times, min, max",
       monoid.name());
}

Scalar identity_of(Reduction reduction, DType dtype) {
  if (reduction != Reduction::min && reduction != Reduction::max) {
    return reduction == Reduction::product ? 1 : 0;
  }
  return dispatch(dtype, [&]<class T>() -> Scalar {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (std::same_as<T, bool>) return reduction == Reduction::min;
    return cast<T>(reduction == Reduction::min ? infinity : -infinity);
  });
}

}  // namespace

Dense reduced(Reduction reduction, const Dense& x, const Buffer& y) {
  if (x.size() == 0) return filled(x.runtime(), {1}, x.dtype, identity_of(reduction, x.dtype));
  const Dense result = Dense::allocate(x.runtime(), {1}, x.dtype);
  ON_BACKEND(x.runtime(), reduce(result, reduction, x, y));
  return result;
}

Array reduce(const Array& x, const ReduceOptions& options) {
  const Operation operation("reduce");
  const Reduction reduction = reduction_of(options.op);
  const bool widens = reduction == Reduction::sum && kind_of(x.dtype()) <= Kind::integer;
  const DType dtype = options.dtype.value_or(widens ? DType::int64 : x.dtype());
  if (reduction == Reduction::min || reduction == Reduction::max) {
    require_defined(Operator::min, dtype);
  }
  require_fit(options.out, unwrap(x).runtime(), {1}, dtype);
  return deliver(reduced(reduction, contiguous_as(unwrap(x), dtype)), options.out);
}

Array dot(const Array& x, const Array& y, const DotOptions& options) {
  const Operation operation("dot");
  require_same_device("x", unwrap(x).runtime(), "y", unwrap(y).runtime());
  if (x.shape() != y.shape()) {
    fail(ErrorKind::value, "the shapes ({}) and ({}) differ", fmt::join(x.shape(), ", "),
         fmt::join(y.shape(), ", "));
  }
  const DType dtype = options.dtype.value_or(promote(x.dtype(), y.dtype()));
  require_fit(options.out, unwrap(x).runtime(), {1}, dtype);
  return deliver(reduced(Reduction::dot, contiguous_as(unwrap(x), dtype),
                         contiguous_as(unwrap(y), dtype).buffer),
                 options.out);
}

Array norm(const Array& x, const NormOptions& options) {
  const Operation operation("norm");
  const DType dtype = options.dtype.value_or(promote(x.dtype(), Scalar(0.0)));
  if (kind_of(dtype) < Kind::real) {
    fail(ErrorKind::type, "a norm cannot be computed in {}", name_of(dtype));
  }
  require_fit(options.out, unwrap(x).runtime(), {1}, real_type(dtype));
  const Dense elements = contiguous_as(unwrap(x), dtype);
  Dense result = reduced(
      options.order == Norm::one ? Reduction::norm_one : Reduction::norm_infinity, elements);
  if (options.order == Norm::two) result = reduced(Reduction::norm_two, elements, result.buffer);
  result.dtype = real_type(dtype);  // A complex number begins with its real part.
  return deliver(result, options.out);
}

}  // namespace sparsum
