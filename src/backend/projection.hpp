#pragma once

#include <array>

#include "core/dense.hpp"

namespace sparsum {

/// One step of Gram-Schmidt on a group of vectors. It subtracts a combination of one group from w,
/// and then takes the inner products of the next group with w. All vectors are contiguous, and have
/// one real or complex type. A group may list a vector twice.
struct Projection {
  static constexpr int group_size = 4;
  using Group = std::array<Dense, group_size>;

  Dense w{};
  Group subtracted{};
  Group coefficients{};  ///< Each is a single number.
  Group measured{};
  Dense totals{};
  bool backwards = false;  ///< As in `FusedPass`.
};

}  // namespace sparsum
