#include "solve/dense_reference.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Lstsq, test_devices());

Rows tall_rows(DType dtype) {
  Rows rows = dominant_rows(60, dtype, 1);
  for (Numbers& row : rows) row.resize(25);
  return rows;
}

Numbers by_normal_equations(const Rows& a, const Numbers& b, double damp) {
  const size_t width = a[0].size();
  Rows gram(width, Numbers(width));
  Numbers right(width);
  for (size_t j = 0; j < width; ++j) {
    gram[j][j] = damp * damp;
    for (size_t i = 0; i < a.size(); ++i) {
      right[j] += conj(a[i][j]) * b[i];
      for (size_t k = 0; k < width; ++k) gram[j][k] += conj(a[i][j]) * a[i][k];
    }
  }
  return eliminated(gram, right);
}

TEST_P(Lstsq, AgreesWithTheNormalEquations) {
  for (const DType dtype : solver_types(device())) {
    const Rows rows = tall_rows(dtype);
    const Numbers b = whole_numbers(60, dtype, 2);
    for (const double damp : {0.0, 3.0}) {
      const SolveResult result =
          lstsq(matrix_of(rows, dtype, device()), to_array(b, dtype, device()), {damp});
      EXPECT_TRUE(result) << dtype << result.message;
      EXPECT_EQ(result.method, SolverMethod::lsmr);
      const Numbers x = by_normal_equations(rows, b, damp);
      EXPECT_TRUE(is_close(result.x, x, std::max(tolerance_for(dtype), 1e-7))) << dtype;
      Numbers r = dense_product(rows, x);
      for (size_t i = 0; i < r.size(); ++i) r[i] -= b[i];
      EXPECT_NEAR(result.residual, norm_of(r), 1e-4);
      EXPECT_EQ(std::ssize(result.history), result.iterations + 1);
      EXPECT_NEAR(result.history.back(), std::hypot(norm_of(r), damp * norm_of(x)), 1e-4);
    }
  }
}

TEST_P(Lstsq, FindsTheShortestOfManySolutions) {
  const auto x_for = [&](const Rows& rows, const std::vector<double>& b) {
    const SolveResult result = lstsq(matrix_of(rows, DType::float64, device()), array(b));
    EXPECT_TRUE(result);
    return result.x;
  };
  EXPECT_TRUE(is_close(x_for({{1, 2, 2}}, {9}), {1, 2, 2}, 1e-12));
  EXPECT_TRUE(is_close(x_for({{1, 3, 0}, {1, 3, 0}, {0, 0, 0}}, {5, 15, 7}), {1, 3, 0}, 1e-12));
  EXPECT_TRUE(holds(x_for({{0, 0}}, {1}), {0, 0}));
  EXPECT_TRUE(holds(x_for({{1, 2}}, {0}), {0, 0}));
  EXPECT_TRUE(holds(x_for({}, {}), {}));
  EXPECT_TRUE(is_close(x_for({{0x1p600}, {0x1p600}}, {0x1p-300, 0x3p-300}), {0x2p-900}, 1e-12));
}

TEST_P(Lstsq, ColumnsOfAnySizeGetTheirCoefficients) {
  Rows rows = tall_rows(DType::float64);
  const Numbers b = whole_numbers(60, DType::float64, 2);
  const Numbers expected = by_normal_equations(rows, b, 0);
  std::vector<double> scales(25);
  for (int j = 0; j < 25; ++j) scales[j] = std::pow(3.0, j - 12);
  for (Numbers& row : rows) std::ranges::transform(row, scales, row.begin(), std::multiplies());
  const SolveResult result =
      lstsq(matrix_of(rows, DType::float64, device()), to_array(b, DType::float64, device()));
  EXPECT_TRUE(result) << result.message;
  EXPECT_TRUE(is_close(multiply(result.x, array(scales)), expected, 1e-7));
}

TEST_P(Lstsq, RowsOfAnySizeGiveTheSameShortestSolution) {
  Rows rows = dominant_rows(90, DType::float64, 1);
  rows.resize(60);
  Numbers b = whole_numbers(60, DType::float64, 2);
  const auto fitted = [&] {
    return lstsq(matrix_of(rows, DType::float64, device()), to_array(b, DType::float64, device()));
  };
  const SolveResult even = fitted();
  for (int i = 0; i < 60; ++i) {
    for (Number& value : rows[i]) value *= std::pow(1.4, i);
    b[i] *= std::pow(1.4, i);
  }
  const SolveResult result = fitted();
  EXPECT_TRUE(result);
  EXPECT_EQ(std::ssize(result.history), result.iterations + 1);
  EXPECT_TRUE(is_close(result.x, to_numbers(even.x), 1e-6));
}

TEST_P(Lstsq, ClaimsNoFitThatItHasNotFound) {
  const Array b = array<double>({1, 2, 3});
  const SolveResult tiny =
      lstsq(matrix_of({{1, 0}, {1, 0}, {0, 1e-170}}, DType::float64, device()), b);
  EXPECT_TRUE(!tiny || tiny.residual < 0.71);
  const SolveResult huge = lstsq(matrix_of({{1, 1}, {3, 3}, {1, 1}}, DType::float64, device()), b,
                                 {}, {.guess = array<double>({1e17, -1e17})});
  EXPECT_FALSE(huge);
}

TEST_P(Lstsq, TakesColumnsAndOptions) {
  const Rows rows = tall_rows(DType::float64);
  const SparseMatrix a = matrix_of(rows, DType::float64, device());
  const Array b = to_array(fractions(180, 3), DType::float64, device()).reshape({60, 3});
  const SolveResult result = lstsq(a, b);
  EXPECT_TRUE(result);
  for (int64_t j = 0; j < 3; ++j) {
    EXPECT_TRUE(is_close(column_of(result.x, j),
                         by_normal_equations(rows, to_numbers(column_of(b, j)), 0), 1e-7));
  }
  EXPECT_EQ(lstsq(a, b, {}, {.rtol = 1e-6, .guess = result.x, .out = result.x}).iterations, 0);
  const SolveResult cut =
      lstsq(a, b, {}, {.callback = [](int64_t done, double) { return done < 2; }});
  EXPECT_EQ(std::pair(cut.reason, cut.iterations), std::pair(StopReason::callback, int64_t{2}));
  EXPECT_THAT(lstsq(a, b, {}, {.max_iterations = 1}).message,
              testing::HasSubstr("lsmr reached the iteration limit"));
  EXPECT_EQ(lstsq(a, divide(b, 0)).reason, StopReason::not_finite);
  EXPECT_ERROR(lstsq(a, b, {.damp = -1}), value, "damp");
  EXPECT_ERROR(lstsq(a, b, {}, {.guess = b}), value, "guess", "(25, 3)");
}

}  // namespace
}  // namespace sparsum::test
