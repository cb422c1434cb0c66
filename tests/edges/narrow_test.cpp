// float16 and bfloat16 as stored types.
#include "support/support.hpp"

namespace sparsum::test {
namespace {

TEST_ON(NarrowTypes, test_devices());

/// The value of a finite bit pattern without a sign, from the type's definition.
double value_of(int bits, DType dtype) {
  const int digits = dtype == DType::float16 ? 10 : 7;
  const int exponent = bits >> digits;
  const int mantissa = bits % (1 << digits) + (exponent > 0 ? 1 << digits : 0);
  return std::ldexp(mantissa, std::max(exponent, 1) - (1 << (14 - digits)) + 1 - digits);
}

TEST_P(NarrowTypes, RoundToTheNearestAndTiesToEven) {
  for (const auto& [dtype, infinity] :
       {std::pair(DType::float16, 0x7C00), {DType::bfloat16, 0x7F80}}) {
    std::vector<float> given = {INFINITY, -INFINITY};
    std::vector<float> wanted = given;
    for (int bits = 0; bits < infinity; ++bits) {
      const float sign = bits % 3 == 0 ? -1 : 1;
      const auto low = static_cast<float>(value_of(bits, dtype));
      const float high =
          bits + 1 < infinity ? static_cast<float>(value_of(bits + 1, dtype)) : INFINITY;
      const auto tie = static_cast<float>((value_of(bits, dtype) + value_of(bits + 1, dtype)) / 2);
      for (const float x : {low, std::nextafter(tie, low), tie, std::nextafter(tie, high)})
        given.push_back(sign * x);
      for (const float x : {low, low, bits % 2 == 0 ? low : high, high}) wanted.push_back(sign * x);
    }
    EXPECT_EQ(array(given).astype(dtype).astype(DType::float32).to_vector<float>(), wanted)
        << dtype;
    EXPECT_TRUE(std::isnan(Array::full({1}, NAN, dtype, device()).item<float>()));
  }
}

TEST_P(NarrowTypes, MultiplyAndSumInFloat32) {
  const SparseMatrix wide = apply(generate("rmat:8"), "float32((i + j) % 5 - 2)").to(device());
  const Array x =
      apply(Array::full({256, 37}, 0, DType::float32, device()), "float32((3 * i + j) % 7)");
  const auto expect_rounded = [](const Array& found, const Array& wanted) {
    EXPECT_EQ(found.dtype(), DType::float16);
    EXPECT_EQ(found.shape(), wanted.shape());
    EXPECT_EQ(found.to_vector<float>(), wanted.astype(DType::float16).to_vector<float>());
  };
  const SparseMatrix a = wide.astype(DType::float16);
  const Array narrow = x.astype(DType::float16);
  expect_rounded(matmul(a, narrow), matmul(wide, x));
  expect_rounded(matmul(narrow.T(), a), matmul(x.T(), wide));
  expect_rounded(matmul(a.with_values({}), narrow), matmul(wide.with_values({}), x));
  expect_rounded(matmul(a, narrow.columns(2, 3).reshape({256})),
                 matmul(wide, x.columns(2, 3).reshape({256})));
  const Array others = apply(x, "float32(6 - x)");
  expect_rounded(*matmul(narrow, others.astype(DType::float16).T(), {.mask = a.T()}).values(),
                 *matmul(x, others.T(), {.mask = wide.T()}).values());
  EXPECT_EQ(matmul(a, x, {.alpha = 2}).to_vector<float>(),
            matmul(wide, x, {.alpha = 2}).to_vector<float>());
  // 2,049 is not a float16, so a sum in that type would stop at 2,048.
  const SparseMatrix row =
      SparseMatrix::from_dense(Array::full({1, 4000}, 1, DType::float32, device()));
  EXPECT_EQ(matmul(row.astype(DType::float16), Array::full({4000}, 1, DType::float16, device()))
                .item<float>(),
            4000);
}

TEST_P(NarrowTypes, Attend) {
  const SparseMatrix pattern = SparseMatrix::from_dense(array<float>({1, 1, 0, 0}).reshape({2, 2}));
  const Array q = Array::full({2, 4}, 1, DType::float16, device());
  const Array k = array<float>({0, 0, 0, 0, 1, 1, 0, 0}).reshape({2, 4}).astype(DType::float16);
  const Array v = array<float>({0, 0, 1, 1}).reshape({2, 2}).astype(DType::float16);
  EXPECT_THAT(
      attention(pattern, q, k, v, {.heads = 2, .scale = 0.5}).to_vector<double>(),
      testing::Pointwise(testing::DoubleNear(1e-3), {1 / (1 + std::exp(-1.0)), 0.5, 0.0, 0.0}));
  EXPECT_ERROR(attention(pattern, q, k, v, {.heads = 3}), value, "3 heads");
  EXPECT_ERROR(attention(pattern, q.astype(DType::float32), k, v), type, "one real type");
}

TEST(NarrowTypesOnTheCpu, AreRefusedElsewhere) {
  const SparseMatrix a = generate("poisson:2").astype(DType::bfloat16);
  EXPECT_ERROR(add(a, a), type, "bfloat16 is only for", "astype");
  EXPECT_ERROR(identity(2, {.dtype = DType::float16}), type, "float16 is only for");
  EXPECT_ERROR(matmul(a, Array::full({3}, 1, DType::bfloat16)), value, "8 columns");
}

}  // namespace
}  // namespace sparsum::test
