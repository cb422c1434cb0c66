#include "core/csr.hpp"

#include <atomic>

#include "core/error.hpp"

namespace sparsum {
namespace {
std::atomic<int64_t> narrow_offset_limit = std::numeric_limits<int32_t>::max();
}

void check_shape(int64_t rows, int64_t cols) {
  if (rows < 0 || cols < 0) fail(ErrorKind::value, "the shape {} x {} is negative", rows, cols);
  if (rows > max_dimension || cols > max_dimension) {
    fail(ErrorKind::value, "the shape {} x {} is past the limit of {} rows or columns", rows, cols,
         max_dimension);
  }
}

DType offset_type(int64_t nnz) { return nnz > narrow_offset_limit ? DType::int64 : DType::int32; }

int64_t set_narrow_offset_limit(int64_t nnz) { return narrow_offset_limit.exchange(nnz); }

Csr Csr::allocate(Runtime& runtime, int64_t rows, int64_t cols, int64_t nnz) {
  const DType type = sparsum::offset_type(nnz);
  return {.rows = rows,
          .cols = cols,
          .nnz = nnz,
          .offset_type = type,
          .offsets = runtime.allocate((rows + 1) * size_of(type)),
          .columns = runtime.allocate<int32_t>(nnz)};
}

}  // namespace sparsum
