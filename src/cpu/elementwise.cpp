#include "cpu/elementwise.hpp"

#include "core/parallel.hpp"

namespace sparsum::cpu {
namespace {

/// An operand along one row. A lone factor is an array with a stride of 0.
template <class T>
class OperandRow {
 public:
  OperandRow(const Operand& operand, int64_t row)
      : factor_(operand.factor.value_or(Element{}).as<T>()),
        scales_(operand.array && operand.factor),
        first_(operand.array ? operand.array->buffer.as<const T>() + row * operand.array->strides[0]
                             : &factor_),
        stride_(operand.array ? operand.array->strides[1] : 0) {}
  OperandRow(const OperandRow&) = delete;

  T operator[](int64_t column) const {
    const T value = first_[column * stride_];
    return scales_ ? PlusTimes<T>::multiply(factor_, value) : value;
  }

 private:
  T factor_;
  bool scales_;
  const T* first_;
  int64_t stride_;
};

template <class T>
T compute(Arithmetic op, T a, T b) {
  if (op == Arithmetic::add) return PlusTimes<T>::add(a, b);
  return op == Arithmetic::multiply ? PlusTimes<T>::multiply(a, b) : quotient(a, b);
}

/// The elements from `begin` up to `end`, counted in row-major order.
template <class T>
void map_range(const Dense& to, Arithmetic op, const Operand& a, const Operand& b, int64_t begin,
               int64_t end) {
  const int64_t cols = to.shape[1];
  const auto [down, across] = to.strides;
  for (int64_t row = begin / cols; row * cols < end; ++row) {
    T* const target = to.buffer.as<T>() + row * down;
    const OperandRow<T> left(a, row);
    const OperandRow<T> right(b, row);
    const int64_t stop = std::min(end - row * cols, cols);
    for (int64_t j = std::max<int64_t>(begin - row * cols, 0); j < stop; ++j) {
      target[j * across] = compute(op, left[j], right[j]);
    }
  }
}

template <class T>
bool is_nan(T value) {
  if constexpr (is_complex<T>) {
    return is_nan(value.real()) || is_nan(value.imag());
  } else {
    return std::floating_point<T> && std::isnan(static_cast<double>(value));
  }
}

template <class T, class Predicate>
void flag(const Dense& flags, const Dense& x, const Predicate& holds) {
  auto* const target = flags.buffer.as<int64_t>();
  const T* const source = x.buffer.as<const T>();
  parallel_ranges(x.size(), default_grain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) target[i] = holds(source[i]) ? 1 : 0;
  });
}

}  // namespace

void map(const Dense& to, Arithmetic op, const Operand& a, const Operand& b) {
  const auto kernel = dispatch(to.dtype, []<class T>() { return &map_range<T>; });
  parallel_ranges(to.size(), default_grain,
                  [&](int64_t begin, int64_t end) { kernel(to, op, a, b, begin, end); });
}

void flag_unlike(const Dense& flags, const Dense& x, const Element& value) {
  dispatch(x.dtype, [&]<class T>() {
    flag<T>(flags, x, [b = value.as<T>()](T a) { return a != b && !(is_nan(a) && is_nan(b)); });
  });
}

void flag_larger(const Dense& flags, const Dense& x, double size) {
  dispatch(x.dtype, [&]<class T>() {
    flag<T>(flags, x, [limit = as_magnitude<T>(size)](T a) { return !(magnitude(a) <= limit); });
  });
}

}  // namespace sparsum::cpu
