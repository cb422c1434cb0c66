// Sparse times sparse within a memory limit, and the same bits under any.
#include <cmath>
#include <numeric>

#include "core/csr.hpp"
#include "spgemm/spgemm_support.hpp"

namespace sparsum::test {
namespace {

TEST_ON(SpgemmMemory, test_devices());

constexpr int64_t margin = 64'000'000;

/// `matmul`, whose scratch must be within the limit that the options give, or the default one.
SparseMatrix bounded_product(const SparseMatrix& a, const SparseMatrix& b,
                             const SparseMatmulOptions& options = {}) {
  std::optional<SparseMatrix> c;
  const int64_t peak = peak_of(a.device(), [&] { c = matmul(a, b, options); });
  EXPECT_LE(peak - (options.out ? 0 : pooled_bytes(*c)),
            options.memory_limit.value_or(bytes_of(a) + bytes_of(b) + bytes_of(*c) + margin));
  return *c;
}

int64_t bounded_count(const SparseMatrix& a, const SparseMatrix& b, int64_t limit) {
  int64_t nnz = 0;
  EXPECT_LE(peak_of(a.device(), [&] { nnz = SpgemmPlan::count(a, b, {.memory_limit = limit}); }),
            limit);
  return nnz;
}

/// The least limit that `work` does not refuse, found by granting what each refusal asks for.
int64_t least_limit_for(const std::function<void(int64_t)>& work) {
  for (int64_t limit = 0;;) {
    const int64_t asked = bytes_asked_by([&] { work(limit); });
    if (asked == 0) return limit;
    if (asked <= limit) throw std::logic_error("a refusal asks for no more than it was given");
    limit = asked;
  }
}

TEST_P(SpgemmMemory, TransposesThatDoNotFitGoByPanels) {
  const HostMatrix a = with_values(scattered(1500, 900, 28, 1));
  const HostMatrix b = with_values(scattered(900, 700, 3, 2));
  const SparseMatrix left = as_view(a, Op::transpose, device());
  const SparseMatrix right = on_device(b, device());
  const HostMatrix c = reference_product(a, b, DType::float64);
  constexpr int64_t limit = 1 << 18;
  EXPECT_TRUE(is_exactly(bounded_product(left, right, {.memory_limit = limit}), c));
  EXPECT_EQ(bounded_count(left, right, limit), c.pattern.nnz());
  EXPECT_ERROR(SpgemmPlan(left, right, {.memory_limit = limit}), memory, "at least");
}

TEST_P(SpgemmMemory, LargeViewsAndConversionsUnderAnyLimit) {
  const HostMatrix a = with_values(scattered(sized(6000, 100), 2500, 12, 1), DType::float32);
  const HostMatrix b = with_values(scattered(2500, 9000, sized(16, 6), 2), DType::float32);
  const HostMatrix c = reference_product(a, b, DType::float64);
  for (const int views : {0, 1, 2, 3}) {
    for (const int64_t limit : {300'000, 800'000, 1'500'000, 3'000'000}) {
      SCOPED_TRACE(testing::Message() << "views " << views << ", limit " << limit);
      const auto op = [&](int bit) { return (views & bit) != 0 ? Op::transpose : Op::none; };
      const SparseMatrix left = as_view(a, op(1), device(), DType::float32);
      const SparseMatrix right = as_view(b, op(2), device(), DType::float32);
      EXPECT_TRUE(is_exactly(
          bounded_product(left, right, {.dtype = DType::float64, .memory_limit = limit}), c));
      EXPECT_EQ(bounded_count(left, right, limit), c.pattern.nnz());
    }
  }
}

TEST_P(SpgemmMemory, LargeAdjointsWithWideOffsetsByPanels) {
  constexpr DType dtype = DType::complex128;
  const HostMatrix a = with_values(scattered(sized(4000, 300), 1000, 12, 1), dtype);
  const HostMatrix b = with_values(scattered(1000, 5000, 30, 2), dtype);
  const SparseMatrix left = as_view(a, Op::adjoint, device(), dtype);
  const WideOffsets wide;
  const SparseMatrix c =
      bounded_product(left, as_view(b, Op::adjoint, device(), dtype), {.memory_limit = 500'000});
  EXPECT_TRUE(is_exactly(c, reference_product(a, b, dtype)));
  EXPECT_EQ(c.offsets().dtype(), DType::int64);
}

TEST_P(SpgemmMemory, LargeViewsWithOrdersOfTwoWidths) {
  const HostMatrix a = with_values(scattered(3000, 3000, 2, 1));
  const HostMatrix b = with_values(scattered(3000, 3000, 4, 2));
  const SparseMatrix left = as_view(a, Op::transpose, device());
  const SparseMatrix right = as_view(b, Op::transpose, device());
  const Array x = Array::full({3000, 40}, 1, DType::float64, device());
  matmul(left, x);
  {
    const WideOffsets wide;
    matmul(right, x);
  }
  // Both patterns now keep their transposes, and the limit leaves no room to gather the values.
  EXPECT_TRUE(is_exactly(matmul(left, right, {.memory_limit = 130'000}),
                         reference_product(a, b, DType::float64)));
}

TEST_P(SpgemmMemory, LargeOutsAreWrittenByTiles) {
  const HostMatrix a = with_values(scattered(700, 500, sized(10, 1), 1));
  const HostMatrix b = with_values(scattered(500, 400, 60, 2));
  const SparseMatrix left = on_device(a, device());
  const SparseMatrix right = as_view(b, Op::transpose, device());
  const SparseMatrix c = matmul(left, on_device(b, device()));
  const SparseMatrix wider = all_ones(700, 400, device());
  for (const SparseMatrix& out : {c, to_csc(c), wider}) {
    const SparseMatrix expected = add(c, out, {.alpha = 0.3, .beta = -2});
    for (const int64_t limit : {300'000, 1'000'000, 4'000'000}) {
      const SparseMatrix result = bounded_product(
          left, right, {.alpha = 0.3, .beta = -2, .out = out.copy(), .memory_limit = limit});
      EXPECT_TRUE(holds(to_csr(result).values().value(), to_numbers(expected.values().value())));
    }
  }
  const SparseMatrix out = multiply(c, NAN);
  bounded_product(left, right, {.out = out, .memory_limit = 300'000});
  EXPECT_TRUE(holds(out.values().value(), to_numbers(c.values().value())));

  // Only the last tiles show that this one will not do.
  const SparseMatrix cut =
      vstack({all_ones(690, 400, device()), tril(all_ones(10, 400, device()))});
  EXPECT_ERROR(matmul(left, right, {.beta = 2, .out = cut, .memory_limit = 300'000}), value,
               "another pattern");
  EXPECT_TRUE(holds(cut.values().value(), Numbers(cut.nnz(), 1)));
}

TEST_P(SpgemmMemory, LargeFloorsAreRefusedWithBytesThatSuffice) {
  // One column is dense, so no panel of the transpose can be small.
  HostPattern pattern{.name = "busy", .cols = 3000};
  for (int32_t row = 0; row < sized(30'000, 1200); ++row) {
    std::vector<int32_t> columns = {0};
    for (int32_t i = 1; i < 16; ++i) columns.push_back((row * 7 + i * 191) % 3000);
    pattern.add_row(columns);
  }
  const HostMatrix a = with_values(pattern);
  const HostMatrix x = with_values(scattered(static_cast<int32_t>(pattern.rows()), 8, 1, 1));
  const HostMatrix c = reference_product(view(a, Op::transpose), x, DType::float64);
  const SparseMatrix left = on_device(a, device()).T();
  const SparseMatrix right = on_device(x, device());
  const int64_t limit = least_limit_for([&](int64_t bytes) {
    EXPECT_TRUE(is_exactly(bounded_product(left, right, {.memory_limit = bytes}), c));
  });
  EXPECT_LT(limit, 16 * pattern.nnz());

  // An operand that `out` overlaps is copied.
  const SparseMatrix ones = all_ones(sized(150, 70), sized(150, 70), device());
  least_limit_for(
      [&](int64_t bytes) { bounded_product(ones, ones, {.out = ones, .memory_limit = bytes}); });
  EXPECT_TRUE(holds(ones.values().value(), Numbers(ones.nnz(), sized(150, 70))));
}

TEST_P(SpgemmMemory, LargeSquareOfOnesNeedsNoScratchForItsProducts) {
  const int32_t order = sized(600, 150);
  const SparseMatrix a = all_ones(order, order, device());
  EXPECT_TRUE(holds(bounded_product(a, a).values().value(), Numbers(a.nnz(), order)));
}

TEST_P(SpgemmMemory, LargeGramMatrix) {
  HostPattern pattern{.name = "X", .cols = 1000};
  for (int32_t row = 0; row < sized(10'000, 1000); ++row) {
    std::vector<int32_t> columns(50);
    for (int32_t i = 0; i < 50; ++i) columns[i] = i * 20 + (row * (i + 1) + row / 20) % 20;
    pattern.add_row(columns);
  }
  for (const std::optional<int64_t> limit : {std::optional<int64_t>(), {6'000'000}}) {
    const SparseMatrix x = on_device(with_ones(pattern), device());
    const auto sums = bounded_product(x.T(), x, {.memory_limit = limit}).values().value();
    const std::vector<double> values = sums.to_vector<double>();
    EXPECT_EQ(std::reduce(values.begin(), values.end()), pattern.rows() * 50 * 50);
  }
}

/// Making the transpose would take three times the operand and more.
TEST_P(SpgemmMemory, LargeTransposeKeepsToTheDefaultLimit) {
  const int32_t order = sized(3000, 700);
  const SparseMatrix a = all_ones(order, order, device()).with_values(std::nullopt);
  const SparseMatrix sums = bounded_product(a.T(), all_ones(order, 1, device()));
  EXPECT_TRUE(holds(sums.values().value(), Numbers(order, order)));
}

TEST_P(SpgemmMemory, LargeResultThatCannotFitIsRefusedWithItsBytes) {
  // So many entries that their columns and values take twice the device's memory.
  const auto order = static_cast<int64_t>(std::sqrt(device().memory().total / 10));
  const SparseMatrix column = all_ones(order, 1, device());
  const int64_t nnz = order * order;
  const int64_t bytes = nnz * 20 + (order + 1) * size_of(offset_type(nnz));
  EXPECT_EQ(SpgemmPlan::count(column, column.T()), nnz);
  EXPECT_ERROR(matmul(column, column.T(), {.dtype = DType::complex128}), memory,
               "matmul: ", std::to_string(nnz) + " entries", std::to_string(bytes) + " bytes");
}

TEST(SpgemmThreads, LargeProductHasTheSameBitsOnAnyNumber) {
  const HostMatrix a = with_values(scattered(3000, 2000, 24, 1), DType::float32);
  const SparseMatrix matrix = on_device(a, Device(), DType::float32);
  const HostMatrix c = reference_product(view(a, Op::transpose), a, DType::float32);
  for (int threads = 1; threads <= 8; ++threads) {
    set_thread_count(threads);
    for (const std::optional<int64_t> limit : {std::optional<int64_t>(), {1 << 16}, {1 << 20}}) {
      check_product(matrix.T(), matrix, c, limit);
    }
  }
  set_thread_count(0);
}

}  // namespace
}  // namespace sparsum::test
