#include "cpu/spmv/foreign_products.hpp"

#include "core/error.hpp"

namespace sparsum {

void detail::multiply(const ForeignMatrix& a, const Array& x, const Array& y) {
  operation("matmul", [&] { cpu::multiply(a, x, y); });
}

bool detail::multiply_transposed(const ForeignMatrix& a, const Array& x, const Array& y) {
  return operation("matmul", [&] { return cpu::multiply_transposed(a, x, y); });
}

void detail::multiply(const ForeignMatrix& a, const ForeignMatrix& b, const Array& c) {
  operation("matmul", [&] { cpu::multiply(a, b, c); });
}

}  // namespace sparsum
