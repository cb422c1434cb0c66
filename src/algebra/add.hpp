#pragma once

#include "algebra/semiring.hpp"
#include "core/csr.hpp"

namespace sparsum {

/// One side of alpha · A + beta · B. Both sides have one type of offsets and one of values.
struct Addend {
  Csr csr;
  Buffer values;
  Element factor;
  bool scales;  ///< Otherwise the factor is left out: one times a complex infinity is NaN.
};

}  // namespace sparsum
