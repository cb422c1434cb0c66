#include "core/dense.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "core/dtype.hpp"
#include "core/error.hpp"

namespace sparsum {

Dense Dense::shaped(const Shape& shape, DType dtype) {
  if (shape.empty() || shape.size() > 2) {
    fail(ErrorKind::value, "an array has one or two dimensions, not {}", shape.size());
  }
  const int64_t rows = shape[0];
  const int64_t cols = shape.size() == 2 ? shape[1] : 1;
  if (rows < 0 || cols < 0) {
    fail(ErrorKind::value, "the shape ({}) is negative", fmt::join(shape, ", "));
  }
  if (cols > 0 && rows > INT64_MAX / 2 / size_of(dtype) / cols) {
    fail(ErrorKind::memory, "an array of shape ({}) has more bytes than can be addressed",
         fmt::join(shape, ", "));
  }
  return {.dtype = dtype,
          .rank = static_cast<int>(shape.size()),
          .shape = {rows, cols},
          .strides = {cols, 1}};
}

Dense Dense::allocate(Runtime& runtime, const Shape& shape, DType dtype) {
  require_arithmetic(dtype);
  return allocate_any(runtime, shape, dtype);
}

Dense Dense::allocate_any(Runtime& runtime, const Shape& shape, DType dtype) {
  runtime.require(widened(dtype));
  Dense dense = shaped(shape, dtype);
  dense.buffer = runtime.allocate(dense.bytes());
  return dense;
}

bool Dense::contiguous() const {
  if (size() == 0) return true;
  return (shape[0] == 1 || strides[0] == shape[1]) && (shape[1] == 1 || strides[1] == 1);
}

bool Dense::distinct() const {
  const int64_t down = std::abs(strides[0]);
  const int64_t across = std::abs(strides[1]);
  if (size() <= 1) return true;
  if (shape[0] == 1 || shape[1] == 1) return (shape[0] == 1 ? across : down) > 0;
  return (across > 0 && down > across * (shape[1] - 1)) ||
         (down > 0 && across > down * (shape[0] - 1));
}

Extent Dense::extent() const {
  if (size() == 0) return {buffer.offset, buffer.offset};
  Extent extent{buffer.offset, buffer.offset + size_of(dtype)};
  for (const int axis : {0, 1}) {
    const int64_t reach = (shape[axis] - 1) * strides[axis] * size_of(dtype);
    (reach < 0 ? extent.begin : extent.end) += reach;
  }
  return extent;
}

Dense Dense::slice(int64_t begin, int64_t end) const {
  Dense view = *this;
  if (begin < end) view.buffer = buffer + begin * strides[0] * size_of(dtype);
  view.shape[0] = end - begin;
  return view;
}

Dense Dense::column(int64_t index) const {
  Dense view = *this;
  view.buffer.offset += index * strides[1] * size_of(dtype);
  view.rank = 1;
  view.shape[1] = 1;
  return view;
}

Dense Dense::columns(int64_t first, int64_t count) const {
  Dense view = count > 0 && shape[0] > 0 ? column(first) : *this;
  view.rank = 2;
  view.shape[1] = count;
  return view;
}

Dense Dense::transposed() const {
  Dense view = *this;
  if (rank == 2) {
    std::ranges::reverse(view.shape);
    std::ranges::reverse(view.strides);
  }
  return view;
}

bool overlap(const Dense& a, const Dense& b) {
  const auto distance = a.buffer.allocation->distance_to(*b.buffer.allocation);
  if (!distance || !a.extent().meets(b.extent() + *distance)) return false;

  const int64_t width = size_of(a.dtype);
  const int64_t period = std::abs(a.strides[0]) * width;
  const bool in_step = a.shape[1] == 1 && b.shape[1] == 1 && a.dtype == b.dtype &&
                       a.strides[0] == b.strides[0] && period > 0;
  if (!in_step) return true;
  const int64_t phase = std::abs(b.buffer.offset + *distance - a.buffer.offset) % period;
  return phase < width || period - phase < width;
}

}  // namespace sparsum
