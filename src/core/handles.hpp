// Between the public handles and what stands behind them.
#pragma once

#include "core/matrix.hpp"

namespace sparsum {

struct detail::Access {
  template <class Handle>
  static auto& impl(const Handle& handle) {
    return *handle.impl_;
  }

  template <class Handle, class Pointer>
  static Handle make(Pointer impl) {
    return Handle(std::move(impl));
  }
};

inline Runtime& unwrap(const Device& device) { return detail::Access::impl(device); }
inline const Dense& unwrap(const Array& array) { return detail::Access::impl(array); }
inline const Matrix& unwrap(const SparseMatrix& matrix) { return detail::Access::impl(matrix); }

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
