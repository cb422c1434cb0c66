// Updates in place. The target keeps its type, and the positions outside the mask stay as they are.
// The operator's `x` is the old value and its `y` the new one; where there is no old value, the
// new one is stored.
#pragma once

#include <optional>
#include <variant>

#include "sparsum/mask.hpp"

namespace sparsum {

struct AssignOptions {
  /// By default the new value replaces the old.
  std::optional<Operator> op{};
  std::optional<Mask> mask{};
};

/// Writes a number, or the entries of something of the target's shape. Where a sparse source has
/// no entry the target stays, except that without `op` a sparse vector loses its own. It gains
/// entries as needed. A matrix cannot, so a number or an array goes to its stored entries, and a
/// sparse source must have no others.
SPARSUM_API void assign(const Container& target,
                        const std::variant<Scalar, Array, SparseVector, SparseMatrix>& source,
                        const AssignOptions& options = {});

struct AccumulateOptions {
  Operator op = "plus";
  std::optional<Mask> mask{};
};

/// As `assign` on vectors, and returns the entries that are new or changed, with their new values.
SPARSUM_API SparseVector accumulate(const std::variant<Array, SparseVector>& target,
                                    const std::variant<Array, SparseVector>& source,
                                    const AccumulateOptions& options = {});

}  // namespace sparsum
