// Converts between the public handles and their implementations.
#pragma once

#include "core/dtype.hpp"
#include "core/matrix.hpp"
#include "sparsum/vector.hpp"

namespace sparsum {

/// The implementation of `SparseVector`: a matrix of one column, stored as the transpose of one
/// row. An operation that writes to the vector may replace the matrix.
struct detail::Vector {
  Matrix column;
};

struct detail::Access {
  template <class Handle>
  static auto& impl(const Handle& handle) {
    return *handle.impl_;
  }

  template <class Plan>
  static auto& state(const Plan& plan) {
    return *plan.state_;
  }

  template <class Handle, class Pointer>
  static Handle make(Pointer impl) {
    return Handle(std::move(impl));
  }
};

inline Runtime& unwrap(const Device& device) { return detail::Access::impl(device); }
/// These two are for the few operations that take the types of 16 bits. `unwrap` refuses those.
inline const Dense& unwrap_any(const Array& array) { return detail::Access::impl(array); }
inline const Matrix& unwrap_any(const SparseMatrix& matrix) { return detail::Access::impl(matrix); }

inline const Dense& unwrap(const Array& array) {
  require_arithmetic(unwrap_any(array).dtype);
  return unwrap_any(array);
}
inline const Matrix& unwrap(const SparseMatrix& matrix) {
  if (const auto& values = unwrap_any(matrix).values) require_arithmetic(values->dtype);
  return unwrap_any(matrix);
}

/// Like `Array::span` on a contiguous host array, but does not mark the memory as lent. It is for
/// the library's own use.
template <class T>
std::span<T> elements_of(const Array& array) {
  const std::span<const T> elements = array.span<const T>();
  return {const_cast<T*>(elements.data()), elements.size()};
}

inline Matrix unwrap(const SparseVector& vector) { return detail::Access::impl(vector).column; }

inline void replace(const SparseVector& vector, Matrix column) {
  detail::Access::impl(vector).column = std::move(column);
}

inline SparseVector wrap_column(Matrix column) {
  return detail::Access::make<SparseVector>(
      std::make_shared<detail::Vector>(detail::Vector{std::move(column)}));
}

inline Device wrap(Runtime& runtime) { return detail::Access::make<Device>(&runtime); }

inline Array wrap(Dense dense) {
  return detail::Access::make<Array>(std::make_shared<const Dense>(std::move(dense)));
}

inline SparseMatrix wrap(Matrix matrix) {
  return detail::Access::make<SparseMatrix>(std::make_shared<const Matrix>(std::move(matrix)));
}

/// A matrix on a pattern that is known to be canonical.
inline SparseMatrix wrap(Csr csr, std::optional<Dense> values) {
  return wrap(Matrix{std::make_shared<const Pattern>(std::move(csr)), std::move(values)});
}

}  // namespace sparsum
