// Products against the serial reference: each pattern, type and view, with and without a plan.
#include <cmath>

#include "support/reference.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Spmv, test_devices());

constexpr int64_t plenty = int64_t{1} << 40;

/// With room for the layout that the inspector wants, however small the matrix.
SpmvPlan roomy_plan(const SparseMatrix& a, DType dtype) {
  return SpmvPlan(a, {.dtype = dtype, .memory_limit = plenty});
}

void check_products(const HostPattern& pattern, DType dtype, Op op, Device device,
                    bool has_values = true) {
  SCOPED_TRACE(testing::Message() << pattern.name << ", " << dtype << ", op "
                                  << static_cast<int>(op));
  const Numbers values =
      has_values ? whole_numbers(pattern.nnz(), dtype, 1) : Numbers(pattern.nnz(), 1);
  const SparseMatrix a =
      view(has_values ? to_matrix(pattern, values, dtype, device) : to_matrix(pattern, device), op);
  const Numbers x = whole_numbers(a.cols(), dtype, 2);
  const Numbers product = reference_product(pattern, values, op, x);

  const Numbers before = whole_numbers(a.rows(), dtype, 3);
  const Scalar alpha = dtype == DType::boolean ? Scalar(true) : 2;
  const Scalar beta = dtype == DType::boolean ? Scalar(true) : 3;
  Numbers updated = product;
  for (size_t i = 0; i < updated.size(); ++i) updated[i] = 2.0 * product[i] + 3.0 * before[i];

  const Array operand = to_array(x, dtype, device);
  const auto poisoned = [&] { return to_array(Numbers(a.rows(), NAN), dtype, device); };
  as_small_and_as_large(device, [&] {
    EXPECT_TRUE(holds(matmul(a, operand, {.out = poisoned()}), product));
    EXPECT_TRUE(holds(
        matmul(a, operand, {.alpha = alpha, .beta = beta, .out = to_array(before, dtype, device)}),
        updated));

    const SpmvPlan plan = roomy_plan(a, dtype);
    SCOPED_TRACE(plan.layout());
    EXPECT_TRUE(holds(plan(operand, {.out = poisoned()}), product));
    EXPECT_TRUE(
        holds(plan(operand, {.alpha = alpha, .beta = beta, .out = to_array(before, dtype, device)}),
              updated));
  });
}

void check_both_ways(const std::vector<HostPattern>& patterns, DType dtype, Device device) {
  for (const HostPattern& pattern : patterns) {
    for (const Op op : {Op::none, Op::transpose}) check_products(pattern, dtype, op, device);
  }
}

TEST_P(Spmv, AwkwardPatterns) { check_both_ways(awkward_patterns(), DType::float64, device()); }

TEST_P(Spmv, LargePatterns) { check_both_ways(large_patterns(), DType::float64, device()); }

TEST_P(Spmv, LargePatternsInTheWidestType) {
  for (const HostPattern& pattern : large_patterns()) {
    check_products(pattern, DType::complex128, Op::none, device());
  }
}

TEST_P(Spmv, WideOffsets) {
  const WideOffsets wide;
  ASSERT_EQ(to_matrix(pattern_named("band"), device()).offsets().dtype(), DType::int64);
  check_both_ways({pattern_named("power law"), pattern_named("one row")}, DType::float64, device());
}

TEST_P(Spmv, LargePatternsWithWideOffsets) {
  const WideOffsets wide;
  check_both_ways(
      {pattern_named("uniform"), pattern_named("large power law"), pattern_named("giant row")},
      DType::float64, device());
}

TEST_P(Spmv, EveryType) {
  for (const DType dtype : {DType::boolean, DType::int32, DType::uint32, DType::int64,
                            DType::float32, DType::complex64, DType::complex128}) {
    check_products(pattern_named("power law"), dtype, Op::none, device());
  }
}

TEST_P(Spmv, Adjoint) {
  const HostPattern& pattern = pattern_named("power law");
  check_products(pattern, DType::complex64, Op::adjoint, device());
  check_products(pattern, DType::float64, Op::adjoint, device());

  // H of T is the plain conjugate.
  Numbers values = whole_numbers(pattern.nnz(), DType::complex64, 1);
  const SparseMatrix conjugated = to_matrix(pattern, values, DType::complex64, device()).T().H();
  for (Number& value : values) value = std::conj(value);
  const Numbers x = whole_numbers(pattern.cols, DType::complex64, 2);
  EXPECT_TRUE(holds(matmul(conjugated, to_array(x, DType::complex64, device())),
                    reference_product(pattern, values, Op::none, x)));
}

TEST_P(Spmv, WithoutValues) {
  for (const char* name : {"power law", "blocks"}) {
    for (const Op op : {Op::none, Op::transpose}) {
      check_products(pattern_named(name), DType::float64, op, device(), false);
    }
  }
}

TEST_P(Spmv, LargePatternsWithoutValues) {
  check_products(pattern_named("large power law"), DType::float64, Op::none, device(), false);
}

TEST_P(Spmv, LargePatternsBringOutEachLayout) {
  const AsLarge large;
  const auto layout = [](const char* name) {
    return roomy_plan(to_matrix(pattern_named(name), device()), DType::float64).layout();
  };
  using testing::HasSubstr;
  EXPECT_THAT(layout("large stencil"), HasSubstr("row slices"));
  EXPECT_THAT(layout("large stencil"), HasSubstr(" 0."));  // Under one index byte per entry.
  if (device().kind() == DeviceKind::cpu) {
    EXPECT_THAT(layout("uniform"), HasSubstr("column tiles"));
  } else {
    EXPECT_THAT(layout("uniform"), HasSubstr("column panels"));
    EXPECT_THAT(layout("large power law"), HasSubstr("busiest columns first"));
    EXPECT_THAT(layout("large band"), HasSubstr("x in local memory"));
  }
}

TEST_P(Spmv, EveryLayoutRepeatsItsBits) {
  for (const char* name : {"giant rows", "large power law", "large band"}) {
    const HostPattern& pattern = pattern_named(name);
    const Numbers values = fractions(pattern.nnz(), 1);
    for (const Op op : {Op::none, Op::transpose}) {
      SCOPED_TRACE(name);
      const auto matrix = [&] {
        return view(to_matrix(pattern, values, DType::float32, device()), op);
      };
      const Numbers x = fractions(matrix().cols(), 2);
      const Array operand = to_array(x, DType::float32, device());
      const Numbers exact = reference_product(pattern, values, op, x);
      as_small_and_as_large(device(), [&] {
        const Numbers unplanned = to_numbers(matmul(matrix(), operand));
        const Numbers planned = to_numbers(SpmvPlan(matrix())(operand));
        EXPECT_TRUE(holds(Array(unplanned), exact, 1e-3));
        EXPECT_TRUE(holds(Array(planned), exact, 1e-3));
        for (const int threads : {1, 3, 8, 0}) {
          set_thread_count(threads);
          const SparseMatrix a = matrix();
          EXPECT_TRUE(holds(matmul(a, operand), unplanned));
          EXPECT_TRUE(holds(SpmvPlan(a)(operand), planned));
        }
      });
    }
  }
}

TEST_P(Spmv, UnusedInfinityStaysOut) {
  // Short rows share slices with longer ones, and none of them uses column 0 or the last.
  HostPattern pattern{.name = "ragged", .cols = 50};
  for (int32_t row = 0; row < 100; ++row) {
    std::vector<int32_t> columns;
    for (int32_t k = 0; k <= row % 7; ++k) columns.push_back(1 + (row + 5 * k) % 48);
    pattern.add_row(columns);
  }
  const Numbers values = whole_numbers(pattern.nnz(), DType::float64, 1);
  Numbers x = whole_numbers(pattern.cols, DType::float64, 2);
  x.front() = INFINITY;
  x.back() = NAN;
  const SparseMatrix a = to_matrix(pattern, values, DType::float64, device());
  const Numbers expected = reference_product(pattern, values, Op::none, x);
  EXPECT_TRUE(holds(matmul(a, to_array(x, DType::float64, device())), expected));
  EXPECT_TRUE(
      holds(roomy_plan(a, DType::float64)(to_array(x, DType::float64, device())), expected));
}

TEST_P(Spmv, LargePatternsKeepAComplexInfinityAcrossPanels) {
  const AsLarge large;
  const SparseMatrix a = to_matrix(pattern_named("uniform"), device());
  const SparseMatrix huge =
      a.with_values(Array::full({a.nnz()}, 1e308, DType::complex128, device()));
  const Array x = Array::full({a.cols()}, Number(10, 10), DType::complex128, device());
  EXPECT_TRUE(holds(SpmvPlan(huge)(x), Numbers(a.rows(), {INFINITY, INFINITY})));
}

TEST_P(Spmv, IntegersWrap) {
  const auto a = SparseMatrix::from_csr({1, 2}, Array(std::vector{0, 2}), Array(std::vector{0, 1}),
                                        Array(std::vector{INT32_MAX, 1 << 30}))
                     .to(device());
  EXPECT_EQ(matmul(a, array<int32_t>({1, 5})).to_vector<int32_t>(),
            std::vector{INT32_MIN + (1 << 30) - 1});
}

}  // namespace
}  // namespace sparsum::test
