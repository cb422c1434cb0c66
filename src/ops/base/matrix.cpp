// The `SparseMatrix` handle: properties, views and copies.
#include "core/dtype.hpp"
#include "core/error.hpp"
#include "core/handles.hpp"
#include "ops/primitives/copy.hpp"

namespace sparsum {
namespace {

Array read_only(Dense dense) {
  dense.read_only = true;
  return wrap(std::move(dense));
}

bool is_borrowed(const Buffer& buffer) {
  return buffer.allocation->source == Allocation::Source::borrowed;
}

/// A pattern is immutable, so a pattern that Sparsum owns is shared rather than copied.
Matrix matrix_on(Matrix matrix, Runtime& runtime) {
  Csr csr = matrix.pattern->csr();
  if (matrix.values) matrix.values = copy_to(*matrix.values, runtime);
  if (&runtime != &csr.runtime() || is_borrowed(csr.offsets) || is_borrowed(csr.columns)) {
    csr.offsets = copy_to(csr.offset_array(), runtime).buffer;
    csr.columns = copy_to(csr.column_array(), runtime).buffer;
    matrix.pattern = std::make_shared<const Pattern>(std::move(csr));
  }
  return matrix;
}

}  // namespace

Device SparseMatrix::device() const { return wrap(impl_->runtime()); }

MatrixShape SparseMatrix::shape() const { return impl_->shape(); }

int64_t SparseMatrix::nnz() const { return impl_->pattern->csr().nnz; }

std::optional<DType> SparseMatrix::dtype() const {
  return impl_->values ? std::optional(impl_->values->dtype) : std::nullopt;
}

bool SparseMatrix::is_csc() const { return impl_->transposed; }

Array SparseMatrix::offsets() const {
  return operation("offsets", [&] { return read_only(impl_->pattern->csr().offset_array()); });
}

Array SparseMatrix::indices() const {
  return operation("indices", [&] { return read_only(impl_->pattern->csr().column_array()); });
}

std::optional<Array> SparseMatrix::values() const {
  return operation("values", [&]() -> std::optional<Array> {
    const auto& values = impl_->values;
    if (!values) return std::nullopt;
    return impl_->conjugated ? read_only(copy_as(*values, values->dtype, true)) : wrap(*values);
  });
}

SparseMatrix SparseMatrix::T() const {
  return operation("T", [&] {
    Matrix view = *impl_;
    view.transposed = !view.transposed;
    return wrap(std::move(view));
  });
}

SparseMatrix SparseMatrix::H() const {
  return operation("H", [&] {
    Matrix view = *T().impl_;
    view.conjugated =
        view.values && kind_of(view.values->dtype) == Kind::complex && !view.conjugated;
    return wrap(std::move(view));
  });
}

SparseMatrix SparseMatrix::copy() const {
  return operation("copy", [&] { return wrap(matrix_on(*impl_, impl_->runtime())); });
}

SparseMatrix SparseMatrix::to(Device device) const {
  return operation("to", [&] {
    return device == this->device() ? *this : wrap(matrix_on(*impl_, unwrap(device)));
  });
}

SparseMatrix SparseMatrix::astype(DType dtype) const {
  return operation("astype", [&]() -> SparseMatrix {
    if (this->dtype() == dtype) return *this;
    Matrix result = *impl_;
    result.values = result.values ? copy_as(*result.values, dtype, result.conjugated)
                                  : unwrap_any(Array::full({nnz()}, 1, dtype, device()));
    result.conjugated = false;
    return wrap(std::move(result));
  });
}

}  // namespace sparsum
