#pragma once

#include <memory>
#include <optional>

#include "sparsum/convert.hpp"
#include "sparsum/matrix.hpp"

namespace sparsum {

namespace detail {
struct Vector;
}

/// A vector in which each entry is present or absent. A copy of the handle is the same vector.
class SPARSUM_API SparseVector {
 public:
  /// From int32 or int64 indices in any order, as for `SparseMatrix::from_coo`.
  static SparseVector from_coo(int64_t size, const Array& indices,
                               const std::optional<Array>& values = {},
                               const CooOptions& options = {});
  static SparseVector from_dense(const Array& x, const FromDenseOptions& options = {});
  /// A vector without entries.
  static SparseVector empty(int64_t size, DType dtype, Device device = {});

  Device device() const;
  int64_t size() const;
  int64_t nnz() const;
  /// Empty for a vector without values, whose entries are all one.
  std::optional<DType> dtype() const;

  /// Read-only; int32, ascending.
  Array indices() const;
  /// Read-only; in the order of `indices`.
  std::optional<Array> values() const;

  SparseVector copy() const;
  /// This vector if it is on `device` already, else a copy there.
  SparseVector to(Device device) const;
  /// These entries with converted values; ones, if it has none.
  SparseVector astype(DType dtype) const;

 private:
  friend detail::Access;
  explicit SparseVector(std::shared_ptr<detail::Vector> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<detail::Vector> impl_;
};

SPARSUM_API Array to_dense(const SparseVector& v, const ToDenseOptions& options = {});

/// The elements of `x` at the positions that `at` holds.
SPARSUM_API SparseVector gather(const Array& x, const SparseVector& at);

/// Writes the entries of `v` into `y`, whose other elements stay.
SPARSUM_API void scatter(const Array& y, const SparseVector& v);

}  // namespace sparsum
