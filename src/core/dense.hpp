#pragma once

#include <array>

#include "core/runtime.hpp"
#include "sparsum/array.hpp"

namespace sparsum {

/// The implementation of `Array`. A vector is held as a matrix of one column.
struct detail::Dense {
  /// Uninitialised and row-major.
  static Dense allocate(Runtime& runtime, const Shape& shape, DType dtype);
  /// The same, for a type that may have 16 bits.
  static Dense allocate_any(Runtime& runtime, const Shape& shape, DType dtype);
  static Dense vector(Buffer buffer, int64_t length, DType dtype) {
    return {.buffer = std::move(buffer), .dtype = dtype, .shape = {length, 1}};
  }
  /// Checks a user's shape, and lays it out row-major. The buffer is left to the caller.
  static Dense shaped(const Shape& shape, DType dtype);

  Runtime& runtime() const { return buffer.runtime(); }
  int64_t size() const { return shape[0] * shape[1]; }
  int64_t bytes() const { return size() * size_of(dtype); }
  Shape public_shape() const { return {shape.begin(), shape.begin() + rank}; }
  /// True if the array is row-major without gaps.
  bool contiguous() const;
  /// True if the array may hold bool bytes other than 0 and 1. Only expressions can read such
  /// bytes.
  bool may_hold_odd_bools() const {
    return dtype == DType::boolean && buffer.allocation->is_lent();
  }
  /// True if the strides guarantee that no two elements overlap.
  bool distinct() const;
  /// The bytes of the allocation from the lowest element to the end of the highest.
  Extent extent() const;

  Dense slice(int64_t begin, int64_t end) const;
  Dense column(int64_t index) const;
  /// `count` columns from `first` on, as an array of two dimensions.
  Dense columns(int64_t first, int64_t count) const;
  Dense transposed() const;

  Buffer buffer{};  ///< The first element.
  DType dtype = DType::float64;
  int rank = 1;
  std::array<int64_t, 2> shape{0, 1};
  std::array<int64_t, 2> strides{1, 1};
  bool read_only = false;
};

using detail::Dense;

/// One element of a contiguous int32 or int64 vector, on any device.
inline int64_t fetch_index(const Dense& array, int64_t index) {
  return array.dtype == DType::int64 ? fetch<int64_t>(array.buffer, index)
                                     : fetch<int32_t>(array.buffer, index);
}

/// True if the two arrays may share an element. The answer is exact for contiguous arrays, and for
/// vectors with the same stride, such as two columns of a matrix.
bool overlap(const Dense& a, const Dense& b);

}  // namespace sparsum
