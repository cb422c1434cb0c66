#pragma once

#include "sparsum/detail/foreign.hpp"

namespace sparsum::cpu {

void multiply(const detail::ForeignMatrix& a, const Array& x, const Array& y);
bool multiply_transposed(const detail::ForeignMatrix& a, const Array& x, const Array& y);
void multiply(const detail::ForeignMatrix& a, const detail::ForeignMatrix& b, const Array& c);

}  // namespace sparsum::cpu
