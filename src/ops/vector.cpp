// The `SparseVector` handle, and its ways to and from dense vectors.
#include "sparsum/vector.hpp"

#include "core/error.hpp"
#include "ops/backend.hpp"
#include "ops/indexing.hpp"
#include "ops/operands.hpp"

namespace sparsum {

struct detail::Vector {
  SparseMatrix row;  ///< 1 × size, in CSR.
};

namespace {

const SparseMatrix& row_of(const SparseVector& v) { return detail::Access::impl(v).row; }

SparseVector vector_of(SparseMatrix row) {
  return detail::Access::make<SparseVector>(
      std::make_shared<detail::Vector>(detail::Vector{std::move(row)}));
}

void require_match(const SparseVector& v, const Dense& x) {
  require_same_device("the sparse vector", unwrap(v.device()), "the dense one", x.runtime());
  require_rank("the dense vector", x, 1);
  if (x.size() != v.size()) {
    fail(ErrorKind::value, "the sparse vector has size {}, but the dense one {}", v.size(),
         x.size());
  }
}

}  // namespace

SparseVector SparseVector::from_coo(int64_t size, const Array& indices,
                                    const std::optional<Array>& values, const CooOptions& options) {
  const Operation operation("from_coo");
  check_shape(1, size);
  Runtime& runtime = unwrap(indices).runtime();
  const Dense columns = checked_indices("element", indices, runtime, size, options.base);
  const Dense rows = iota(runtime, columns.size(), options.base, 0);
  return vector_of(SparseMatrix::from_coo({1, size}, wrap(rows), wrap(columns), values, options));
}

SparseVector SparseVector::from_dense(const Array& x, const FromDenseOptions& options) {
  const Operation operation("from_dense");
  require_rank("the array", unwrap(x), 1);
  return vector_of(sparsum::from_dense(x.reshape({1, x.size()}), options));
}

Device SparseVector::device() const { return impl_->row.device(); }

int64_t SparseVector::size() const { return impl_->row.cols(); }

int64_t SparseVector::nnz() const { return impl_->row.nnz(); }

std::optional<DType> SparseVector::dtype() const { return impl_->row.dtype(); }

Array SparseVector::indices() const { return impl_->row.indices(); }

std::optional<Array> SparseVector::values() const {
  std::optional<Dense> values = unwrap(impl_->row).values;
  if (!values) return std::nullopt;
  values->read_only = true;
  return wrap(std::move(*values));
}

SparseVector SparseVector::copy() const { return vector_of(impl_->row.copy()); }

SparseVector SparseVector::to(Device device) const {
  return device == this->device() ? *this : vector_of(impl_->row.to(device));
}

Array to_dense(const SparseVector& v, const ToDenseOptions& options) {
  const Operation operation("to_dense");
  const Dense result =
      flattened(unwrap(to_dense(row_of(v), {.fill = options.fill, .dtype = options.dtype})));
  require_fit(options.out, result.runtime(), {v.size()}, result.dtype);
  return deliver(result, options.out);
}

SparseVector gather(const Array& x, const SparseVector& at) {
  const Operation operation("gather");
  require_match(at, unwrap(x));
  const Array values = wrap(take(unwrap(x), unwrap(at.indices())));
  return vector_of(row_of(at).with_values(values, {.copy = false}));
}

void scatter(const SparseVector& v, const Array& y) {
  const Operation operation("scatter");
  const Dense& target = unwrap(y);
  require_match(v, target);
  require_writable("the dense vector", target);
  const Dense values = values_for(target, v.dtype() ? *v.values() : ArrayOrScalar(1), v.nnz());
  note_write(target);
  put(target, unwrap(v.indices()), values);
}

}  // namespace sparsum
