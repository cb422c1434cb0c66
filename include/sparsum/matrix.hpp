#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "sparsum/array.hpp"

namespace sparsum {

namespace detail {
struct Matrix;
}

struct MatrixShape {
  int64_t rows = 0;
  int64_t cols = 0;

  bool operator==(const MatrixShape&) const = default;
};

struct ConstructOptions {
  /// If false, the matrix borrows the arrays, or fails where it cannot. Borrowed offsets and
  /// indices must not change.
  bool copy = true;
  /// If false, the caller vouches that the indices are in range, ascending and free of repeats.
  bool validate = true;
};

/// What becomes of triplets at one position, taken in the order given.
enum class Combine { plus, min, max, first, last };

struct CooOptions {
  /// The number of the first row and column: 0 or 1.
  int base = 0;
  /// By default values add up, and triplets without values collapse. With `plus` spelled out, those
  /// are counted in int64.
  std::optional<Combine> combine{};
};

struct FromDenseOptions {
  /// Elements equal to this are left out. Zero by default; NaN matches any NaN.
  std::optional<Scalar> fill{};
};

struct ValuesOptions {
  /// If false, the matrix borrows the values, or fails where it cannot.
  bool copy = true;
};

struct Bsr;

/// A sparse matrix: a shared, immutable pattern with sorted indices, and its values.
/// A copy of the handle is the same matrix.
class SPARSUM_API SparseMatrix {
 public:
  /// From row offsets, column indices (each int32 or int64) and values, all on one device.
  /// Without values, every entry is one. Items past the last offset are ignored. Unsorted rows
  /// are put in order, and repeats add up; the caller's arrays never change.
  static SparseMatrix from_csr(MatrixShape shape, const Array& offsets, const Array& indices,
                               const std::optional<Array>& values = {},
                               const ConstructOptions& options = {});
  /// The same from column offsets and row indices.
  static SparseMatrix from_csc(MatrixShape shape, const Array& offsets, const Array& indices,
                               const std::optional<Array>& values = {},
                               const ConstructOptions& options = {});

  /// From triplets in any order: row and column indices (each int32 or int64) and values, all on
  /// one device.
  static SparseMatrix from_coo(MatrixShape shape, const Array& rows, const Array& columns,
                               const std::optional<Array>& values = {},
                               const CooOptions& options = {});
  static SparseMatrix from_dense(const Array& x, const FromDenseOptions& options = {});
  /// Every element of every block becomes an entry. Blocks may be unsorted, and repeats add up.
  static SparseMatrix from_bsr(const Bsr& blocks);

  Device device() const;
  MatrixShape shape() const;
  int64_t rows() const { return shape().rows; }
  int64_t cols() const { return shape().cols; }
  int64_t nnz() const;
  /// Empty for a matrix without values.
  std::optional<DType> dtype() const;

  /// Whether the three arrays below run by column (CSC) rather than by row (CSR).
  bool is_csc() const;
  /// Read-only; int32 or int64.
  Array offsets() const;
  /// Read-only; int32.
  Array indices() const;
  /// The matrix's own values; for a conjugated view, a read-only conjugated copy.
  std::optional<Array> values() const;

  /// The transpose, as a view.
  SparseMatrix T() const;
  /// The conjugate transpose, as a view.
  SparseMatrix H() const;
  /// This pattern with other values, in the order of `indices`, or with none.
  SparseMatrix with_values(const std::optional<Array>& values,
                           const ValuesOptions& options = {}) const;

  /// A matrix that shares no writable or borrowed memory with this one.
  SparseMatrix copy() const;
  /// This matrix if it is on `device` already, else a copy there.
  SparseMatrix to(Device device) const;
  /// This pattern with converted values; ones, if it has none.
  SparseMatrix astype(DType dtype) const;

 private:
  friend detail::Access;
  explicit SparseMatrix(std::shared_ptr<const detail::Matrix> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<const detail::Matrix> impl_;
};

}  // namespace sparsum
