#pragma once

#include "algebra/elementwise.hpp"

namespace sparsum {

/// A vector of one element. `x`, and `y` if it is needed, are contiguous and of one type.
Dense reduced(Reduction reduction, const Dense& x, const Buffer& y = {});

}  // namespace sparsum
