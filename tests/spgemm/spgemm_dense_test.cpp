// The CPU's method for products whose rows have few entries.
#include <numeric>

#include "spgemm/spgemm_support.hpp"

namespace sparsum::test {
namespace {

/// Joins each run of `size` rows into one column.
HostPattern aggregates(int32_t rows, int32_t size) {
  HostPattern pattern{.name = "aggregates", .cols = (rows + size - 1) / size};
  for (int32_t row = 0; row < rows; ++row) pattern.add_row({row / size});
  return pattern;
}

TEST(SpgemmDense, ProductsOfFewRowsHaveTheBitsOfTheSerialLoop) {
  const HostMatrix b = with_values(scattered(400, 12, 3, 2), DType::float64, 2);
  // The sample grows from no row to four.
  for (const int32_t rows : {15, 16, 17, 32, 70}) {
    const HostMatrix a = with_values(scattered(rows, 400, 90, rows));
    const HostMatrix expected = reference_product(a, b, DType::float64);
    check_product(on_device(a, Device()), on_device(b, Device()), expected);
    check_product(as_view(a, Op::transpose, Device(), DType::float64), on_device(b, Device()),
                  expected);
  }
}

TEST(SpgemmDense, TinyRowsWithoutRepeatsHaveTheBitsOfTheSerialLoop) {
  const HostMatrix a = with_values(scattered(3000, 3000, 6, 1));
  const SparseMatrix matrix = on_device(a, Device());
  check_product(matrix, matrix, reference_product(a, a, DType::float64));
}

TEST(SpgemmDense, LargeProductsHaveTheBitsOfTheSerialLoop) {
  HostPattern left = scattered(9000, 3000, 70, 1);
  std::vector<int32_t> all(3000);
  std::iota(all.begin(), all.end(), 0);
  // The sample misses this row, whose result is too long to sort by ranking.
  left.add_row(all);
  for (const DType dtype : {DType::float64, DType::float32}) {
    const HostMatrix a = with_values(left, dtype);
    for (const HostPattern& right : {aggregates(3000, 100), scattered(3000, 150, 4, 2)}) {
      const HostMatrix b = with_values(right, dtype, 2);
      const HostMatrix expected = reference_product(a, b, dtype);
      for (const int threads : {1, 5}) {
        set_thread_count(threads);
        check_product(on_device(a, Device(), dtype), on_device(b, Device(), dtype), expected);
      }
      const auto check_view = [&] {
        check_product(as_view(a, Op::transpose, Device(), dtype), on_device(b, Device(), dtype),
                      expected);
      };
      check_view();
      const WideOffsets wide;
      check_view();
    }
  }
  set_thread_count(0);
}

TEST(SpgemmDense, LargeRangesOutgrowTheRoomThatTheSampleSuggests) {
  // Empty rows fill whole batches, and the last rows have more entries than the average.
  HostPattern left{.name = "uneven", .cols = 3000};
  for (int32_t row = 0; row < 12'000; ++row) {
    std::vector<int32_t> columns(3 * int{row >= 4000} + 6 * int{row >= 9000});
    std::iota(columns.begin(), columns.end(), row * 7 % 2990);
    left.add_row(columns);
  }
  const HostMatrix a = with_values(left);
  const HostMatrix b = with_values(scattered(3000, 40, 24, 2), DType::float64, 2);
  const HostMatrix expected = reference_product(a, b, DType::float64);
  set_thread_count(2);
  // The limit leaves room for the columns of only some rows.
  for (const std::optional<int64_t> limit : {std::optional<int64_t>(), {600'000}})
    check_product(on_device(a, Device()), on_device(b, Device()), expected, limit);
  set_thread_count(0);
}

}  // namespace
}  // namespace sparsum::test
