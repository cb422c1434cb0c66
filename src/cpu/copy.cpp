#include "cpu/copy.hpp"

#include <atomic>

#include "core/parallel.hpp"
#include "cpu/values.hpp"

namespace sparsum::cpu {
namespace {

struct Span {
  int64_t begin;
  int64_t end;
};

template <class To, class From>
void copy_tile(const Dense& to, const Dense& from, bool conjugates, Span rows, Span columns) {
  To* const target = to.buffer.as<To>();
  const From* const source = from.buffer.as<const From>();
  const auto [to_down, to_across] = to.strides;
  const auto [from_down, from_across] = from.strides;
  for (int64_t j = columns.begin; j < columns.end; ++j) {
    for (int64_t i = rows.begin; i < rows.end; ++i) {
      const From value = source[i * from_down + j * from_across];
      target[i * to_down + j * to_across] = cast<To>(conjugates ? conjugate(value) : value);
    }
  }
}

}  // namespace

void copy(const Dense& to, const Dense& from, bool conjugate) {
  const auto kernel = dispatch(to.dtype, [&]<class To>() {
    return dispatch(from.dtype, []<class From>() { return &copy_tile<To, From>; });
  });
  // A tile is walked column by column, so it must stay in the cache from one to the next.
  const auto [rows, cols] = to.shape;
  const int64_t height = std::min(rows, cols == 1 ? default_grain : 128);
  const int64_t width = default_grain / height;
  const int64_t tiles_across = ceil_div(cols, width);
  parallel_for(ceil_div(rows, height) * tiles_across, [&](int64_t tile) {
    const int64_t top = tile / tiles_across * height;
    const int64_t left = tile % tiles_across * width;
    kernel(to, from, conjugate, {top, std::min(rows, top + height)},
           {left, std::min(cols, left + width)});
  });
}

void copy(const Dense& to, const Values& from) {
  dispatch(to.dtype, [&]<class T>() {
    T* const target = to.buffer.as<T>();
    const ValueReader<T> source(from);
    parallel_ranges(to.size(), default_grain, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) target[i] = source[i];
    });
  });
}

void fill(const Dense& to, const Element& value) {
  dispatch(to.dtype, [&]<class T>() {
    parallel_ranges(to.size(), default_grain, [&](int64_t begin, int64_t end) {
      std::fill(to.buffer.as<T>() + begin, to.buffer.as<T>() + end, value.as<T>());
    });
  });
}

bool equal(const Dense& a, const Dense& b) {
  const IndexView left(a.buffer, a.dtype);
  const IndexView right(b.buffer, b.dtype);
  std::atomic<bool> same = true;
  parallel_ranges(a.size(), default_grain, [&](int64_t begin, int64_t end) {
    int64_t difference = 0;
    for (int64_t i = begin; i < end; ++i) difference |= left[i] ^ right[i];
    if (difference != 0) same = false;
  });
  return same;
}

}  // namespace sparsum::cpu
