// Products with a dense matrix: SpMM, its winners, and SDDMM.
#include <cmath>

#include "support/reference.hpp"
#include "support/support.hpp"

namespace sparsum {
namespace {

using test::holds;
using test::HostMatrix;
using test::HostPattern;
using test::Number;
using test::Numbers;
using test::Op;
using test::to_matrix;

TEST_ON(Spmm, test::test_devices());
TEST_ON(Sddmm, test::test_devices());

enum class Layout { by_rows, by_columns, shifted };

/// Row-major numbers as a 2-D array. A shifted one has gaps, and no alignment.
Array laid_out(const Numbers& numbers, int64_t rows, int64_t width, DType dtype, Device device,
               Layout layout = Layout::by_rows) {
  Array plain = test::to_array(numbers, dtype, device).reshape({rows, width});
  if (layout == Layout::by_rows) return plain;
  if (layout == Layout::by_columns) return plain.T().copy().T();
  Array view = Array::full({rows, width + 3}, 1, dtype, device).T().slice(1, width + 1).T();
  assign(view, plain);
  return view;
}

/// Calls `term(element of the result, value, element of x, k)` in ascending k.
template <class Visit>
void for_each_term(const HostMatrix& a, const Numbers& x, int64_t width, const Visit& term) {
  for (int64_t i = 0; i < a.pattern.rows(); ++i) {
    for (int64_t p = a.pattern.offsets[i]; p < a.pattern.offsets[i + 1]; ++p) {
      const int32_t k = a.pattern.columns[p];
      for (int64_t c = 0; c < width; ++c) term(i * width + c, a.values[p], x[k * width + c], k);
    }
  }
}

Numbers product_of(const HostMatrix& a, const Numbers& x, int64_t width) {
  Numbers y(a.pattern.rows() * width);
  for_each_term(a, x, width, [&](int64_t at, Number u, Number v, int32_t) { y[at] += u * v; });
  return y;
}

void check_spmm(const HostPattern& pattern, int64_t width, DType dtype, Device device,
                Op op = Op::none, Layout layout = Layout::by_rows) {
  SCOPED_TRACE(testing::Message() << pattern.name << ", " << width << " wide, " << dtype);
  const HostMatrix stored{pattern, test::whole_numbers(pattern.nnz(), dtype, 1)};
  const SparseMatrix a = view(to_matrix(pattern, stored.values, dtype, device), op);
  const Numbers numbers = test::whole_numbers(a.cols() * width, dtype, 2);
  const Numbers expected = product_of(view(stored, op), numbers, width);
  const Array x = laid_out(numbers, a.cols(), width, dtype, device, layout);
  const Array y = laid_out(Numbers(expected.size(), 7), a.rows(), width, dtype, device, layout);
  test::as_small_and_as_large(device, [&] {
    assign(y, 7);
    EXPECT_TRUE(holds(matmul(a, x, {.out = y}), expected));
  });
  if (layout != Layout::by_rows) {
    EXPECT_TRUE(holds(matmul(x.T(), a.T()).T(), expected));
  }
}

void check_winners(const HostPattern& pattern, int64_t width, DType dtype, bool is_min,
                   Device device) {
  SCOPED_TRACE(testing::Message() << pattern.name << ", " << width << " wide, " << dtype);
  const HostMatrix a{pattern, test::whole_numbers(pattern.nnz(), dtype, 1)};
  const Numbers x = test::whole_numbers(pattern.cols * width, dtype, 2);
  Numbers best(pattern.rows() * width, 9);
  Numbers ks(best.size(), -1);
  for_each_term(a, x, width, [&](int64_t at, Number u, Number v, int32_t k) {
    const double lead = (u * v - best[at]).real();
    if (ks[at] == -1.0 || (is_min ? lead < 0 : lead > 0))
      std::tie(best[at], ks[at]) = std::pair(u * v, k);
  });
  const Array winners = Array::full({pattern.rows(), width}, 5, DType::int32, device);
  EXPECT_TRUE(
      holds(matmul(to_matrix(pattern, a.values, dtype, device),
                   laid_out(x, pattern.cols, width, dtype, device),
                   {.semiring = is_min ? "min_times" : "max_times", .fill = 9, .winners = winners}),
            best));
  EXPECT_TRUE(holds(winners, ks));
}

void check_sddmm(const HostPattern& pattern, int64_t depth, DType dtype, Device device,
                 Layout layout = Layout::by_rows) {
  SCOPED_TRACE(testing::Message() << pattern.name << ", " << depth << " deep, " << dtype);
  const Numbers u = test::whole_numbers(pattern.rows() * depth, dtype, 1);
  const Numbers v = test::whole_numbers(pattern.cols * depth, dtype, 2);
  Numbers expected(pattern.nnz());
  for (int64_t i = 0; i < pattern.rows(); ++i) {
    for (int64_t p = pattern.offsets[i]; p < pattern.offsets[i + 1]; ++p) {
      for (int64_t k = 0; k < depth; ++k)
        expected[p] += u[i * depth + k] * v[pattern.columns[p] * depth + k];
    }
  }
  const SparseMatrix mask = to_matrix(pattern, device);
  const Array left = laid_out(u, pattern.rows(), depth, dtype, device, layout);
  const Array right = laid_out(v, pattern.cols, depth, dtype, device, layout);
  EXPECT_TRUE(holds(*matmul(left, right.T(), {.mask = mask}).values(), expected));
  const SparseMatrix turned = matmul(right, left.T(), {.mask = mask.T()});
  EXPECT_EQ(turned.shape(), mask.T().shape());
  EXPECT_TRUE(holds(*turned.values(), expected));
}

/// Rows that are short, empty, long among short ones, and long enough to span several tiles.
HostPattern mixed_rows(int32_t longest) {
  HostPattern pattern{"mixed", longest};
  for (const int32_t length : {3, 0, 1, 60, 2, 2, longest, 0, 0, 5, longest - 1, 100, 100, 1, 0}) {
    std::vector<int32_t> row(length);
    for (int32_t n = 0; n < length; ++n) row[n] = n * (longest / length);
    pattern.add_row(row);
  }
  return pattern;
}

TEST_P(Spmm, OneOfEachKind) {
  check_spmm(mixed_rows(700), 8, DType::float32, device());
  check_winners(mixed_rows(700), 5, DType::float32, false, device());
  check_sddmm(mixed_rows(200), 20, DType::float32, device());
}

TEST_P(Spmm, AwkwardPatternsAtAnyWidth) {
  for (const HostPattern& pattern : test::awkward_patterns()) {
    for (const int64_t width : {0, 1, 3, 8, 44})
      check_spmm(pattern, width, DType::float32, device());
    check_winners(pattern, 3, DType::float32, false, device());
  }
  for (int64_t width = 2; width < 700; width += 1 + width / 3) {
    check_spmm(mixed_rows(120), width, DType::float32, device());
  }
}

TEST_P(Spmm, AnyLayoutViewAndType) {
  const HostPattern pattern = mixed_rows(400);
  for (const Layout layout : {Layout::by_columns, Layout::shifted}) {
    check_spmm(pattern, 12, DType::float32, device(), Op::none, layout);
    check_spmm(pattern, 7, DType::float64, device(), Op::transpose, layout);
  }
  check_spmm(pattern, 8, DType::int32, device());
  const test::WideOffsets wide;
  check_spmm(pattern, 3, DType::complex128, device(), Op::adjoint);
}

TEST_P(Spmm, LargeRowsAreSummedInPieces) {
  check_spmm(mixed_rows(60'000), 12, DType::float32, device());
  check_winners(mixed_rows(60'000), 3, DType::int32, true, device());
  check_spmm(mixed_rows(20'000), 520, DType::float32, device());
}

TEST_P(Spmm, LargeColumnMajorArrayPassesTheIdentity) {
  constexpr int64_t rows = 1'400'000;
  const Array x = laid_out(test::whole_numbers(8 * rows, DType::float32, 1), rows, 8,
                           DType::float32, device(), Layout::by_columns);
  const std::vector<float> elements = x.to_vector<float>();
  EXPECT_EQ(matmul(identity(rows, {DType::float32, device()}), x).to_vector<float>(), elements);
  const Array y = matmul(x, identity(8, {DType::float32, device()}));
  EXPECT_EQ(y.shape(), x.shape());
  EXPECT_EQ(y.to_vector<float>(), elements);
}

TEST_P(Spmm, TheBitsDependOnNeitherLayoutNorThreads) {
  const HostPattern pattern = mixed_rows(device().kind() == DeviceKind::cpu ? 50'000 : 1'000);
  const SparseMatrix a =
      to_matrix(pattern, test::fractions(pattern.nnz(), 1), DType::float32, device());
  const auto product = [&](Layout layout) {
    const Numbers x = test::fractions(pattern.cols * 8, 2);
    return matmul(a, laid_out(x, pattern.cols, 8, DType::float32, device(), layout))
        .to_vector<float>();
  };
  const std::vector<float> usual = product(Layout::by_rows);
  set_thread_count(5);
  EXPECT_EQ(product(Layout::shifted), usual);
  set_thread_count(0);
}

TEST_P(Spmm, OutIsScaledAndMayBeTheOperand) {
  const SparseMatrix swap =
      to_matrix({"swap", 2, {0, 1, 2}, {1, 0}}, {1, 1}, DType::float32, device());
  const Array x = array<float>({1, 2, 3, 4, 5, 6}).reshape({2, 3});
  EXPECT_TRUE(holds(matmul(swap, x, {.alpha = 2, .beta = 10, .out = x}), {18, 30, 42, 42, 54, 66}));
  const Array y = Array::full({2, 3}, NAN, DType::float32, device());
  EXPECT_TRUE(holds(matmul(swap, x, {.out = y}), {42, 54, 66, 18, 30, 42}));
}

TEST_P(Spmm, WinnersPassOverNanAndFollowTheMask) {
  const SparseMatrix a =
      to_matrix({"", 3, {0, 0, 3}, {0, 1, 2}}, {1, 1, 1}, DType::float32, device());
  const Array x = array<float>({-5, NAN, NAN, -3, 4, NAN, -3, 4, NAN}).reshape({3, 3});
  const Array winners = Array::empty({2, 3}, DType::int32, device());
  const Array y = matmul(a, x, {.semiring = "max_times", .winners = winners});
  EXPECT_THAT(y.to_vector<float>(),
              testing::ElementsAre(-INFINITY, -INFINITY, -INFINITY, -3, 4, testing::IsNan()));
  EXPECT_TRUE(holds(winners, {-1, -1, -1, 1, 1, -1}));

  const Array mask = array<int32_t>({1, 0, 1, 1, 1, 1}).reshape({3, 2});
  matmul(x.T(), a.T(), {.semiring = "max_times", .mask = mask, .winners = winners.T()});
  EXPECT_TRUE(holds(winners, {-1, -1, -1, -1, 1, -1}));

  const Array one = Array::empty({2}, DType::int32, device());
  matmul(a, array<float>({1, 3, 2}), {.semiring = "max_times", .winners = one});
  EXPECT_TRUE(holds(one, {-1, 1}));
  EXPECT_ERROR(matmul(a, x, {.winners = winners}), value, "min or max");
  EXPECT_ERROR(matmul(a, x, {.semiring = "min_plus", .winners = one}), value, "(2, 3)", "(2)");
  EXPECT_ERROR(matmul(a, x, {.semiring = "min_plus", .winners = y}), type, "int32");
}

TEST_P(Sddmm, AwkwardPatternsAtAnyDepth) {
  for (const HostPattern& pattern : test::awkward_patterns()) {
    for (const int64_t depth : {0, 3, 40}) check_sddmm(pattern, depth, DType::float32, device());
  }
  check_sddmm(mixed_rows(400), 8, DType::float32, device(), Layout::by_columns);
  check_sddmm(mixed_rows(400), 13, DType::float64, device(), Layout::shifted);
  const test::WideOffsets wide;
  check_sddmm(mixed_rows(400), 3, DType::complex64, device());
}

TEST_P(Sddmm, IntegersLoseNoTerm) {
  for (const DType dtype : {DType::int32, DType::int64}) {
    for (const int64_t depth : {37, 40, 69, 72})
      check_sddmm(mixed_rows(100), depth, dtype, device());
    if (device() != Device()) break;  // Each type costs a GPU back end some programs.
  }
}

TEST_P(Sddmm, TakesSemiringsPredicatesAndOut) {
  const Array u = array<float>({1, 2, 3, 4, 5, 6}).reshape({2, 3});
  const Array v = array<float>({1, 0, 0, 9, 2, 1}).reshape({3, 2});
  const SparseMatrix mask =
      to_matrix({"", 2, {0, 2, 3}, {0, 1, 1}}, {1, -1, 1}, DType::float32, device());
  const Semiring farthest("max", "x - y");
  EXPECT_TRUE(holds(*matmul(u, v, {.semiring = farthest, .mask = mask}).values(), {2, 2, 5}));
  EXPECT_TRUE(
      holds(*matmul(u, v, {.semiring = farthest, .mask = to_csc(mask)}).values(), {2, 2, 5}));
  const Mask positive(mask, {.where = "positive"});
  EXPECT_TRUE(holds(to_dense(matmul(u, v, {.mask = positive, .alpha = 2})), {14, 0, 0, 102}));

  const SparseMatrix out = mask.copy();
  matmul(u, v, {.mask = mask, .beta = 10, .out = out});
  EXPECT_TRUE(holds(*out.values(), {17, 11, 61}));
  matmul(u, v, {.mask = positive, .accumulate = "minus", .out = out});
  EXPECT_TRUE(holds(*out.values(), {10, 11, 10}));

  EXPECT_ERROR(matmul(u, v, {}), value, "sparse matrix as mask");
  EXPECT_ERROR(matmul(u, u, {.mask = mask}), value, "(2, 3) and (2, 3)");
  EXPECT_ERROR(matmul(v, u, {.mask = mask}), value, "3 x 3", "2 x 2");
  EXPECT_ERROR(matmul(u, v, {.mask = mask, .memory_limit = 8}), memory, "24 bytes");
}

TEST_P(Sddmm, MakesNoDenseResult) {
  constexpr int64_t order = 100'000;
  const SparseMatrix mask = identity(order, {DType::float32, device()});
  const Array ones = Array::full({order, 4}, 1, DType::float32, device());
  const auto product = [&] { return matmul(ones, ones.T(), {.mask = mask}); };
  EXPECT_TRUE(holds(*product().values(), Numbers(order, 4)));
  EXPECT_LT(test::scratch_of(device(), product), order);
}

}  // namespace
}  // namespace sparsum
