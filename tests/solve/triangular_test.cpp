#include <fmt/core.h>

#include "core/handles.hpp"
#include "gpu/runtime/runtime.hpp"
#include "solve/dense_reference.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Triangular, test_devices());
TEST_ON(LargeTriangular, test_devices());

TEST_P(Triangular, EveryTriangleViewAndType) {
  for (const DType dtype : solver_types(device())) {
    const Rows rows = dominant_rows(150, dtype, 1);
    const SparseMatrix a = matrix_of(rows, dtype, device());
    const Numbers b = whole_numbers(150, dtype, 2);
    for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
      for (const int form : {0, 1, 2, 3}) {
        SCOPED_TRACE(fmt::format("{} {} {}", name_of(dtype), static_cast<int>(op), form));
        const bool lower = form % 2 == 0;
        const bool unit = form >= 2;
        EXPECT_TRUE(
            is_close(solve_triangular(view(a, op), to_array(b, dtype, device()), {lower, unit}),
                     substituted(viewed(rows, op), b, lower, unit), tolerance_for(dtype)));
      }
    }
  }
}

TEST_P(Triangular, OneOfEachKind) {
  constexpr DType dtype = DType::complex64;
  const Rows rows = dominant_rows(40, dtype, 3, true);
  const SparseMatrix a = matrix_of(rows, dtype, device());
  const Numbers b = whole_numbers(40, dtype, 2);
  EXPECT_TRUE(is_close(solve_triangular(a, to_array(b, dtype, device()), {.lower = false}),
                       substituted(rows, b, false), 1e-5));
  EXPECT_TRUE(is_close(IncompleteLu().build(a)(to_array(b, dtype, device())),
                       eliminated(rows, b, false), 1e-5));
  // Only NVIDIA's cards run this program, and it must reach the test of their compiler too.
  if (device() != Device())
    static_cast<gpu::GpuRuntime&>(unwrap(device())).load(gpu::Program{"levels"});
}

/// A GPU sweeps the upper triangle in the reverse of the lower one's order, where that is right.
TEST_P(Triangular, FactorsWhoseTrianglesHaveEqualSizes) {
  constexpr int order = 300;
  for (const auto& [below, above] : {std::pair{7, 7}, {7, 5}, {5, 7}, {1, 40}}) {
    Rows rows(order, Numbers(order));
    for (int i = 0; i < order; ++i) rows[i][i] = 3 + i % 4;
    for (int i = 0; i < order - 40; ++i) {
      rows[i + below][i] = -1;
      rows[i][i + above] = 1.5;
    }
    const Numbers b = whole_numbers(order, DType::float64, 2);
    const auto built = IncompleteLu().build(matrix_of(rows, DType::float64, device()));
    EXPECT_TRUE(
        is_close(built(to_array(b, DType::float64, device())), eliminated(rows, b, false), 1e-12))
        << below << " " << above;
  }
}

TEST_P(Triangular, TakesColumnsInAnyLayoutAndWorksInPlace) {
  const Rows rows = dominant_rows(70, DType::float64, 4);
  const TriangularPlan plan(triu(matrix_of(rows, DType::float64, device())));
  const Array b = to_array(fractions(70 * 5, 5), DType::float64, device()).reshape({5, 70}).T();
  const Array x = plan(b);
  for (int64_t j = 0; j < 5; ++j) {
    EXPECT_TRUE(
        is_close(column_of(x, j), substituted(rows, to_numbers(column_of(b, j)), false), 1e-12));
  }
  plan(b, {.out = b});
  EXPECT_TRUE(holds(b, to_numbers(x)));
  EXPECT_EQ(plan(Array::empty({70, 0}, DType::float64, device())).shape(), (Shape{70, 0}));
  EXPECT_EQ(solve_triangular(identity(0, {.device = device()}), array<double>({})).size(), 0);
}

TEST_P(Triangular, PlansFollowTheirValues) {
  const SparseMatrix a = matrix_of({{2, 0}, {1, 4}}, DType::float64, device());
  const Array b = array<double>({2, 9});
  TriangularPlan plan(a);
  multiply(a, 2, {.out = a});
  EXPECT_ERROR(plan(b), value, "TriangularPlan: ", "call update");
  plan.update(a);
  EXPECT_TRUE(holds(plan(b), {0.5, 1}));
  EXPECT_ERROR(plan.update(a.T()), value, "another pattern");
  EXPECT_ERROR(plan.update(multiply(a, 0)), value, "row 0 has a zero");
  EXPECT_TRUE(holds(plan(b), {0.5, 1}));
  if (device() != Device()) return;
  a.values()->span<double>()[0] = 2;
  EXPECT_TRUE(holds(plan(b), {1, 0.875}));
}

TEST_P(Triangular, PassesOnWhatIsNotFinite) {
  // A GPU marks the elements of x that are not ready with this NaN.
  const auto all_ones = std::bit_cast<double>(~uint64_t{0});
  const SparseMatrix a = matrix_of({{1, 0, 0}, {1, 1, 0}, {0, 0, 1}}, DType::float64, device());
  const auto x = solve_triangular(a, array<double>({all_ones, 1, 2})).to_vector<double>();
  EXPECT_THAT(x, testing::ElementsAre(testing::IsNan(), testing::IsNan(), 2));
}

TEST(TriangularArguments, AreRefused) {
  const SparseMatrix full = matrix_of({{1, 1}, {1, 0}}, DType::float64, {});
  const Array b(std::vector<double>{1, 2});
  EXPECT_ERROR(solve_triangular(full, b), value, "above the diagonal in row 0", "lower");
  EXPECT_ERROR(solve_triangular(full, b, {.lower = true}), value, "singular", "row 1");
  EXPECT_TRUE(
      holds(solve_triangular(full.with_values({}), b.astype(DType::int32), {true, true}), {1, 1}));
  EXPECT_ERROR(solve_triangular(matrix_of({{1, 0}}, DType::float64, {}), b), value, "square");
  EXPECT_ERROR(solve_triangular(identity(3), b), value, "length 3");
  EXPECT_ERROR(TriangularPlan(identity(2, {DType::float32}))(b), type, "b is float64");
}

/// Wide levels, a few deep ones, and rows of very different lengths.
TEST_P(LargeTriangular, SolvesAndFactorisesWithTheSameBitsOnAnyThreads) {
  const std::string side = std::to_string(sized(48, 12));
  for (const std::string& specification :
       {"stencil7:" + side, std::string("rmat:12"), std::string("band:3000:9:40")}) {
    const SparseMatrix beside = select(generate(specification), "i != j");
    const SparseMatrix host =
        add(from_diagonal(add(reduce(beside, {.per = Per::row}), 1)), beside, {.beta = -1});
    const SparseMatrix a = host.to(device());
    const Array x = to_array(fractions(a.rows(), 1), DType::float64, {});
    const Array b = matmul(tril(host), x).to(device());
    const auto results = [&] {
      return std::array{solve_triangular(a, b, {.lower = true}), IncompleteLu().build(a)(b)};
    };
    const auto first = results();
    EXPECT_TRUE(is_close(first[0], to_numbers(x), 1e-12)) << specification;
    for (const int threads : {1, 5}) {
      set_thread_count(threads);
      EXPECT_TRUE(is_close(first[1], to_numbers(IncompleteLu().build(host)(b.to({}))), 1e-12));
      const auto again = results();
      for (const size_t n : {0, 1}) EXPECT_TRUE(holds(again.at(n), to_numbers(first.at(n))));
    }
    set_thread_count(0);
  }
}

}  // namespace
}  // namespace sparsum::test
