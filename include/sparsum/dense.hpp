// Dense algebra for tall, thin arrays, such as a block of eigenvectors. The arrays may have any
// strides. The order of each sum depends only on the shapes, the layouts and the device.
#pragma once

#include <optional>

#include "sparsum/array.hpp"

namespace sparsum {

/// These options have the same meaning as in `MatmulOptions`.
struct GemmOptions {
  std::optional<Scalar> alpha{};
  std::optional<Scalar> beta{};
  std::optional<DType> dtype{};
  std::optional<Array> out{};
};

/// Returns alpha · a · b + beta · out. A vector on the left is a row, and a vector on the right is
/// a column. The result is then a vector too, and two vectors give a vector of one element.
SPARSUM_API Array gemm(const Array& a, const Array& b, const GemmOptions& options = {});
inline Array matmul(const Array& a, const Array& b) { return gemm(a, b); }

/// Returns Xᴴ Y, which has the inner product of each column of x with each column of y. The default
/// y is x.
SPARSUM_API Array gram(const Array& x, const std::optional<Array>& y = {});

/// Returns the Euclidean norm of each column. No intermediate square overflows or underflows.
/// Integers and bools give float64.
SPARSUM_API Array column_norms(const Array& x);

struct QrResult {
  Array q;  ///< Orthonormal columns, in the shape of x.
  Array r;  ///< Upper triangular, with a diagonal that is real and not negative.
};

/// Orthonormalises the columns of x from left to right, so that x = q · r. A column that depends on
/// the earlier ones becomes some other direction, and its element on the diagonal of r is zero to
/// rounding. x must have finite values, and no more columns than rows.
SPARSUM_API QrResult orthonormalize(const Array& x);

}  // namespace sparsum
