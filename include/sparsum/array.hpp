#pragma once

#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <variant>
#include <vector>

#include "sparsum/device.hpp"
#include "sparsum/dtype.hpp"
#include "sparsum/export.hpp"

namespace sparsum {

namespace detail {
struct Dense;
}

/// The lengths of an array's one or two dimensions.
using Shape = std::vector<int64_t>;

struct BorrowOptions {
  Device device{};
  /// The stride of each dimension, in elements. The default is row-major.
  std::vector<int64_t> strides{};
  /// The distance in bytes from `data` to the first element.
  int64_t byte_offset = 0;
  /// Sparsum keeps this owner until the last handle is gone and the work queued on the memory has
  /// ended.
  std::shared_ptr<const void> owner{};
  bool read_only = false;
};

/// A dense, strided array of one or two dimensions. A copy of the handle refers to the same array.
class SPARSUM_API Array {
 public:
  /// Copies a vector, span or other contiguous range of numbers.
  template <std::ranges::contiguous_range Range>
  explicit Array(const Range& values, Device device = {})
      : Array(borrow(std::span(values)).copy_to(device)) {}

  /// Returns an array whose elements are not initialised.
  static Array empty(const Shape& shape, DType dtype, Device device = {});
  /// Returns an array in which every element is `value`.
  static Array full(const Shape& shape, Scalar value, DType dtype, Device device = {});

  /// Returns a view of the caller's memory. `data` is a host pointer, a CUDA device pointer or a
  /// `cl_mem`.
  static Array borrow(void* data, const Shape& shape, DType dtype,
                      const BorrowOptions& options = {});

  /// Returns a view of host memory. The view is read-only if `T` is const.
  template <class T, size_t Extent>
  static Array borrow(std::span<T, Extent> values, std::shared_ptr<const void> owner = {}) {
    return borrow(const_cast<std::remove_const_t<T>*>(values.data()), {std::ssize(values)},
                  dtype_of<T>(), {.owner = std::move(owner), .read_only = std::is_const_v<T>});
  }

  Device device() const;
  DType dtype() const;
  Shape shape() const;
  /// Returns the stride of each dimension, in elements.
  std::vector<int64_t> strides() const;
  int64_t size() const;
  bool read_only() const;

  /// Returns the pointer that, with `byte_offset`, locates the first element. Both have the same
  /// meaning as in `borrow`. The offset is 0 except on OpenCL. Work queued on the current stream
  /// after this call sees the finished array. Unless the array is read-only, plans assume from then
  /// on that you may write through the pointer.
  void* data() const;
  int64_t byte_offset() const;

  /// Returns a view of the elements, or the rows of a 2-D array, in the range [begin, end).
  Array slice(int64_t begin, int64_t end) const;
  /// Returns a view of the columns of a 2-D array in the range [begin, end).
  Array columns(int64_t begin, int64_t end) const;
  /// Returns a view with the dimensions swapped.
  Array T() const;
  /// Returns a view with the given shape, in which the elements keep their row-major order. The
  /// call fails if that would need a copy.
  Array reshape(const Shape& shape) const;

  /// Returns a row-major copy.
  Array copy() const { return copy_to(device()); }
  /// Returns this array if it is already on `device`, and otherwise a copy on `device`.
  Array to(Device device) const { return device == this->device() ? *this : copy_to(device); }
  /// Returns this array if its type is already `dtype`, and otherwise a converted copy.
  Array astype(DType dtype) const;

  /// Returns a span over the elements of a row-major array on the CPU. `U` must be the array's
  /// type, and must be const if the array is read-only. Unless `U` is const, plans assume from then
  /// on that you may write through the span.
  template <class U>
  std::span<U> span() const {
    return {static_cast<U*>(host_data(dtype_of<U>(), !std::is_const_v<U>)),
            static_cast<size_t>(size())};
  }

  /// Copies the elements from any device into a vector, in row-major order and converted to `U`.
  template <class U>
  std::vector<U> to_vector() const {
    const Array host = copy_to(Device()).astype(dtype_of<U>());
    const auto elements = host.span<const U>();
    return {elements.begin(), elements.end()};
  }

  /// Returns the element of a one-element array on any device, converted to `U`.
  template <class U>
  U item() const {
    return reshape({1}).to_vector<U>().front();
  }

 private:
  friend detail::Access;
  explicit Array(std::shared_ptr<const detail::Dense> impl) : impl_(std::move(impl)) {}

  Array copy_to(Device device) const;
  void* host_data(DType expected, bool writing) const;

  std::shared_ptr<const detail::Dense> impl_;
};

/// An array, or a number that stands for an array filled with that number.
using ArrayOrScalar = std::variant<Array, Scalar>;

}  // namespace sparsum
