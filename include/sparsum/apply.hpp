// An operator on each entry `x`, at row `i` and column `j`. A vector is a column.
// With a `std::string` as the operator, write `sparsum::apply`, or C++ finds `std::apply`.
#pragma once

#include <optional>

#include "sparsum/mask.hpp"

namespace sparsum {

struct ApplyOptions {
  /// A sparse result has no entries outside it, and a dense one has zeros there.
  std::optional<Mask> mask{};
  /// The type to compute in. By default the operator decides: "sqrt" of integers is float64.
  std::optional<DType> dtype{};
  /// As for `add`.
  std::optional<Container> out{};
};

SPARSUM_API Array apply(const Array& x, const Operator& op, const ApplyOptions& options = {});
SPARSUM_API SparseVector apply(const SparseVector& v, const Operator& op,
                               const ApplyOptions& options = {});
SPARSUM_API SparseMatrix apply(const SparseMatrix& a, const Operator& op,
                               const ApplyOptions& options = {});

struct SelectOptions {
  std::optional<Mask> mask{};
  std::optional<Container> out{};
};

/// The entries for which the predicate is true or nonzero.
SPARSUM_API SparseVector select(const SparseVector& v, const Operator& predicate,
                                const SelectOptions& options = {});
SPARSUM_API SparseMatrix select(const SparseMatrix& a, const Operator& predicate,
                                const SelectOptions& options = {});
/// The same for the elements of a dense vector.
SPARSUM_API SparseVector select(const Array& x, const Operator& predicate,
                                const SelectOptions& options = {});

}  // namespace sparsum
