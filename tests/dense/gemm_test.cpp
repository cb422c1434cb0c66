// Products of dense arrays, against a serial loop. The values are small whole numbers, so the
// comparison is exact.
#include "ops/dense/gemm.hpp"

#include "core/handles.hpp"
#include "support/support.hpp"

namespace sparsum::test {
namespace {

using Elements = std::vector<std::complex<double>>;

TEST_ON(DenseProducts, test_devices());

Array whole_numbers(int64_t rows, int64_t cols, DType dtype, Device device, bool by_columns) {
  Elements values;
  for (int64_t n = 0; n < rows * cols; ++n)
    values.emplace_back((n * n + rows) % 7 - 3, (n + cols) % 3 - 1);
  const Array flat = Array(values).astype(dtype).to(device);
  return by_columns ? flat.reshape({cols, rows}).T() : flat.reshape({rows, cols});
}

Elements elements_in(const Array& x) { return x.to(Device()).to_vector<std::complex<double>>(); }

Elements serial_product(const Array& a, const Array& b, bool conjugates = false) {
  const int64_t depth = b.shape()[0];
  const int64_t cols = b.shape()[1];
  const Elements left = elements_in(a);
  const Elements right = elements_in(b);
  Elements c(a.shape()[0] * cols);
  for (int64_t n = 0; n < std::ssize(c); ++n) {
    for (int64_t k = 0; k < depth; ++k) {
      const std::complex<double> factor = left[n / cols * depth + k];
      c[n] += (conjugates ? conj(factor) : factor) * right[k * cols + n % cols];
    }
  }
  return c;
}

TEST_P(DenseProducts, MatchASerialLoopInEveryLayout) {
  const std::vector<std::array<int64_t, 3>> shapes = {{0, 3, 2},    {2, 0, 3},   {1, 1, 1},
                                                      {9, 1100, 5}, {3, 700, 1}, {1100, 9, 3},
                                                      {3, 5, 600},  {35, 21, 19}};
  std::vector types = {DType::float64, DType::complex64};
  if (device() == Device() || is_thorough())
    types.insert(types.end(), {DType::float32, DType::complex128, DType::int32});
  for (const DType dtype : types) {
    for (int layout = 0; const auto [rows, depth, cols] : shapes) {
      SCOPED_TRACE(fmt::format("{} x {} x {} in {}", rows, depth, cols, name_of(dtype)));
      const Array a = whole_numbers(rows, depth, dtype, device(), ++layout % 2 == 0);
      const Array b = whole_numbers(depth, cols, dtype, device(), layout % 3 == 0);
      EXPECT_EQ(elements_in(matmul(a, b)), serial_product(a, b));
      if (depth > 100) {
        EXPECT_EQ(elements_in(gram(a.T(), b)), serial_product(a, b, true));
      }
    }
  }
}

TEST_P(DenseProducts, ScaleAndAddToOut) {
  for (const auto& [rows, depth] : {std::pair(40, 3), {3, 400}, {3, 0}}) {
    const Array a = whole_numbers(rows, depth, DType::float64, device(), true);
    const Array b = whole_numbers(depth, 3, DType::float64, device(), false);
    const Array wide = whole_numbers(rows, 5, DType::float64, device(), false);
    const Array out = wide.columns(1, 4);
    const Elements first_column = elements_in(wide.columns(0, 1));
    Elements expected = serial_product(a, b);
    std::ranges::transform(expected, elements_in(out), expected.begin(),
                           [](auto sum, auto old) { return 2.0 * sum - 3.0 * old; });
    gemm(a, b, {.alpha = 2, .beta = -3, .out = out});
    EXPECT_EQ(elements_in(out), expected);
    EXPECT_EQ(elements_in(wide.columns(0, 1)), first_column);
  }
}

/// The taller array takes a GPU several panels.
TEST_P(DenseProducts, CombineColumnsInPlace) {
  for (const auto& [rows, cols] : {std::pair(300, 3), {sized(7000, 300), 20}}) {
    const Array a = whole_numbers(rows, 22, DType::float64, device(), true);
    const Array b = whole_numbers(22, cols, DType::float64, device(), false);
    const Elements expected = serial_product(a, b);
    combine_columns(unwrap(a.columns(1, cols + 1)), unwrap(a), unwrap(b));
    EXPECT_EQ(elements_in(a.columns(1, cols + 1)), expected);
  }
}

TEST(DenseProductsLarge, HaveMoreColumnsThanATile) {
  const Array x = whole_numbers(1200, 260, DType::complex64, {}, false);
  const Array thin = whole_numbers(260, 2, DType::complex64, {}, false);
  const Array product = matmul(x, thin);
  EXPECT_EQ(elements_in(product), serial_product(x, thin));
  EXPECT_EQ(elements_in(gram(x, x.columns(0, 2))), serial_product(x.T(), x.columns(0, 2), true));
  EXPECT_EQ(elements_in(gram(x.columns(0, 2), x)), serial_product(x.columns(0, 2).T(), x, true));
}

}  // namespace
}  // namespace sparsum::test
