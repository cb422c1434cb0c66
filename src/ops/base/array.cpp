// The `Array` handle.
#include <cstdlib>

#include "core/dtype.hpp"
#include "core/error.hpp"
#include "core/handles.hpp"
#include "ops/base/operands.hpp"
#include "ops/primitives/copy.hpp"

namespace sparsum {
namespace {

/// A CPU reads a complex number as two reals, and a GPU in one load.
int64_t alignment_of(DType dtype, const Runtime& runtime) {
  return size_of(dtype) / (runtime.is_cpu() && kind_of(dtype) == Kind::complex ? 2 : 1);
}

void set_strides(Dense& dense, const std::vector<int64_t>& strides) {
  if (std::ssize(strides) != dense.rank) {
    fail(ErrorKind::value, "{} strides do not fit {} dimensions", strides.size(), dense.rank);
  }
  for (int axis = 0; axis < dense.rank; ++axis) {
    const int64_t longest =
        INT64_MAX / 4 / size_of(dense.dtype) / std::max<int64_t>(dense.shape[axis], 1);
    if (strides[axis] > longest || strides[axis] < -longest) {
      fail(ErrorKind::value, "a stride of {} reaches past any memory", strides[axis]);
    }
    dense.strides[axis] = strides[axis];
  }
}

}  // namespace

Array Array::empty(const Shape& shape, DType dtype, Device device) {
  return operation("empty",
                   [&] { return wrap(Dense::allocate_any(unwrap(device), shape, dtype)); });
}

Array Array::full(const Shape& shape, Scalar value, DType dtype, Device device) {
  return operation("full", [&] {
    return wrap(filled(unwrap(device), shape, widened(dtype), value)).astype(dtype);
  });
}

Array Array::borrow(void* data, const Shape& shape, DType dtype, const BorrowOptions& options) {
  return operation("borrow", [&] {
    Runtime& runtime = unwrap(options.device);
    runtime.require(widened(dtype));
    Dense dense = Dense::shaped(shape, dtype);
    dense.read_only = options.read_only;
    if (!options.strides.empty()) set_strides(dense, options.strides);
    if (data == nullptr && dense.size() > 0) fail(ErrorKind::value, "the pointer is null");

    // The allocation starts at the lowest element, or else at the start of the `cl_mem`.
    const Extent reach = dense.extent();
    const bool addressed = runtime.has_addresses() && data != nullptr;
    const int64_t first = addressed ? -reach.begin : options.byte_offset;
    if (first + reach.begin < 0) fail(ErrorKind::value, "the array begins before its buffer");
    void* const handle = addressed ? static_cast<char*>(data) + options.byte_offset - first : data;
    if (((addressed ? reinterpret_cast<intptr_t>(handle) : 0) + first) %
            alignment_of(dtype, runtime) !=
        0) {
      fail(ErrorKind::value, "{} on {} must be aligned to {} bytes", name_of(dtype),
           runtime.info().name, alignment_of(dtype, runtime));
    }
    dense.buffer = runtime.borrow(handle, first + reach.end, options.owner) + first;
    return wrap(std::move(dense));
  });
}

Device Array::device() const { return wrap(impl_->runtime()); }

DType Array::dtype() const { return impl_->dtype; }

Shape Array::shape() const { return impl_->public_shape(); }

std::vector<int64_t> Array::strides() const {
  return {impl_->strides.begin(), impl_->strides.begin() + impl_->rank};
}

int64_t Array::size() const { return impl_->size(); }

bool Array::read_only() const { return impl_->read_only; }

void* Array::data() const {
  return operation("data", [&] {
    if (!read_only()) impl_->buffer.allocation->begin_loan();
    return detail::address_of(*this);
  });
}

int64_t Array::byte_offset() const {
  return impl_->runtime().has_addresses() ? 0 : impl_->buffer.offset;
}

Array Array::slice(int64_t begin, int64_t end) const {
  return operation("slice", [&] {
    if (begin < 0 || begin > end || end > impl_->shape[0]) {
      fail(ErrorKind::index, "[{}, {}) is not within a length of {}", begin, end, impl_->shape[0]);
    }
    return wrap(impl_->slice(begin, end));
  });
}

Array Array::columns(int64_t begin, int64_t end) const {
  return operation("columns", [&] {
    require_rank("the array", *impl_, 2);
    return T().slice(begin, end).T();
  });
}

Array Array::T() const {
  return operation("T", [&] { return wrap(impl_->transposed()); });
}

Array Array::reshape(const Shape& shape) const {
  return operation("reshape", [&] {
    Dense view = Dense::shaped(shape, dtype());
    if (view.size() != size()) {
      fail(ErrorKind::value, "the array has {} elements, not {}", size(), view.size());
    }
    const auto [rows, cols] = impl_->shape;
    if (rows == 1 || cols == 1) {
      for (int64_t& stride : view.strides) stride *= impl_->strides[cols == 1 ? 0 : 1];
    } else if (!impl_->contiguous()) {
      fail(ErrorKind::value, "the array is not row-major; use copy");
    }
    view.buffer = impl_->buffer;
    view.read_only = read_only();
    return wrap(std::move(view));
  });
}

Array Array::astype(DType dtype) const {
  return operation("astype",
                   [&] { return dtype == impl_->dtype ? *this : wrap(copy_as(*impl_, dtype)); });
}

Array Array::copy_to(Device device) const {
  return operation(device == this->device() ? "copy" : "to",
                   [&] { return wrap(sparsum::copy_to(*impl_, unwrap(device))); });
}

void* Array::host_data(DType expected, bool writing) const {
  return operation("span", [&] {
    if (!impl_->runtime().is_cpu()) {
      fail(ErrorKind::value, "the array is on {}; use to_vector, or move it with `to`",
           device().name());
    }
    if (expected != dtype()) {
      fail(ErrorKind::type, "the array holds {}, not {}", name_of(dtype()), name_of(expected));
    }
    if (!impl_->contiguous()) fail(ErrorKind::value, "the array is not row-major; use copy");
    if (writing && read_only()) fail(ErrorKind::value, "the array is read-only; ask for const");
    if (writing) impl_->buffer.allocation->begin_loan();
    return impl_->buffer.as<void>();
  });
}

}  // namespace sparsum
