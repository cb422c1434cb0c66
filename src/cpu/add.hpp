#pragma once

#include "algebra/add.hpp"

namespace sparsum::cpu {

/// The sum on the union of the two patterns, both of which have entries.
std::pair<Csr, Dense> add(const Addend& a, const Addend& b, const Algebra& algebra);

/// The sum's values, where the patterns are equal. `to` may be the values of either.
void add_values(const Dense& to, const Addend& a, const Addend& b);

}  // namespace sparsum::cpu
