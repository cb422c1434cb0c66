// Two operands combined position by position. Dense ones are fully present, and broadcast as in
// NumPy. A sparse result has no entries outside the mask, and a dense one has zeros there.
#pragma once

#include <optional>
#include <variant>

#include "sparsum/mask.hpp"

namespace sparsum {

struct AddOptions {
  /// "plus" by default.
  std::optional<Operator> op{};
  std::optional<Mask> mask{};
  /// Factors for the operands of "plus". Both are one by default.
  std::optional<Scalar> alpha{};
  std::optional<Scalar> beta{};
  /// The type to compute in. By default the operands and scalars promote as in NumPy.
  std::optional<DType> dtype{};
  /// Where the result goes. It has the result's kind, shape and type, and may be an operand. A
  /// matrix must have the result's pattern too.
  std::optional<Container> out{};
};

struct MultiplyOptions {
  /// "times" by default.
  std::optional<Operator> op{};
  std::optional<Mask> mask{};
  std::optional<DType> dtype{};
  std::optional<Container> out{};
};

struct DivideOptions {
  std::optional<DType> dtype{};
  std::optional<Container> out{};
};

/// alpha · a + beta · b, or `op`, on the union. An entry of one alone is only scaled.
SPARSUM_API Array add(const ArrayOrScalar& a, const ArrayOrScalar& b,
                      const AddOptions& options = {});
SPARSUM_API SparseVector add(const SparseVector& a, const SparseVector& b,
                             const AddOptions& options = {});
SPARSUM_API SparseMatrix add(const SparseMatrix& a, const SparseMatrix& b,
                             const AddOptions& options = {});
SPARSUM_API Array add(const std::variant<SparseVector, SparseMatrix>& a, const Array& b,
                      const AddOptions& options = {});
SPARSUM_API Array add(const Array& a, const std::variant<SparseVector, SparseMatrix>& b,
                      const AddOptions& options = {});

/// a · b, or `op`, on the intersection. Beside a matrix, an m × 1 array goes with the rows, and a
/// 1 × n array or a vector with the columns.
SPARSUM_API Array multiply(const ArrayOrScalar& a, const ArrayOrScalar& b,
                           const MultiplyOptions& options = {});
SPARSUM_API SparseVector multiply(const SparseVector& a, const SparseVector& b,
                                  const MultiplyOptions& options = {});
SPARSUM_API SparseVector multiply(const SparseVector& a, const ArrayOrScalar& b,
                                  const MultiplyOptions& options = {});
SPARSUM_API SparseVector multiply(const ArrayOrScalar& a, const SparseVector& b,
                                  const MultiplyOptions& options = {});
SPARSUM_API SparseMatrix multiply(const SparseMatrix& a, const SparseMatrix& b,
                                  const MultiplyOptions& options = {});
SPARSUM_API SparseMatrix multiply(const SparseMatrix& a, const ArrayOrScalar& b,
                                  const MultiplyOptions& options = {});
SPARSUM_API SparseMatrix multiply(const ArrayOrScalar& a, const SparseMatrix& b,
                                  const MultiplyOptions& options = {});

/// Integers are divided in float64, unless `dtype` says otherwise.
SPARSUM_API Array divide(const ArrayOrScalar& a, const ArrayOrScalar& b,
                         const DivideOptions& options = {});
SPARSUM_API SparseVector divide(const SparseVector& a, const ArrayOrScalar& b,
                                const DivideOptions& options = {});
SPARSUM_API SparseMatrix divide(const SparseMatrix& a, const ArrayOrScalar& b,
                                const DivideOptions& options = {});

}  // namespace sparsum
