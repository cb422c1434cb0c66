#pragma once

#include "core/dense.hpp"

namespace sparsum {

/// Some of the positions below `size`, as bits. With the ranks, any member's number is one lookup
/// and one count of bits away, for three bits of memory a position.
struct Subset {
  /// Uninitialised.
  static Subset allocate(Runtime& runtime, int64_t size) {
    const int64_t words = size / 32 + 1;
    return {size, 0, Dense::allocate(runtime, {words}, DType::uint32),
            Dense::allocate(runtime, {words + 1}, DType::int64)};
  }

  int64_t size = 0;
  int64_t members = 0;
  Dense words;  ///< They have room for the position `size` too, which is no member.
  Dense ranks;  ///< The members before each word, and after the last.
};

}  // namespace sparsum
