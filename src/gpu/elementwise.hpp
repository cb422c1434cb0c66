#pragma once

#include "algebra/elementwise.hpp"
#include "gpu/program.hpp"

namespace sparsum::gpu {

/// to = a op b, all of one shape and type. An operand that overlaps `to` is `to` itself.
void map(const Dense& to, Arithmetic op, const Operand& a, const Operand& b);

/// Each sets an int64 to 1 or 0 for every element of the contiguous `x`. One NaN is like another,
/// and larger than anything.
void flag_unlike(const Dense& flags, const Dense& x, const Element& value);
void flag_larger(const Dense& flags, const Dense& x, double size);

/// The program of a kernel file that stands on arithmetic.cl.
Program arithmetic_program(std::string_view file, DType dtype);

}  // namespace sparsum::gpu
