// The cycle as an operator. tests/python/test_multigrid.py has the hard systems.
#include "../../examples/beam.hpp"
#include "solve/dense_reference.hpp"

namespace sparsum::test {
namespace {

using testing::HasSubstr;

TEST_ON(Multigrids, test_devices());
TEST_ON(LargeMultigrids, test_devices());

std::vector<Multigrid> both_coarsenings() {
  return {{.coarsening = "aggregation", .max_coarse = 8},
          {.coarsening = "classical", .max_coarse = 8}};
}

/// In a complex type, the links get phases that vary slowly, and the matrix stays Hermitian.
SparseMatrix grid_of(int side, DType dtype) {
  const SparseMatrix grid = generate("poisson:" + std::to_string(side));
  if (!is_complex_type(dtype)) return grid.astype(dtype);
  const SparseMatrix skew = add(tril(grid), triu(grid), {.beta = -1});
  return add(grid, skew, {.beta = std::complex(0.0, 0.02)}).astype(dtype);
}

Number dot_of(const Numbers& u, const Numbers& v) {
  return std::inner_product(u.begin(), u.end(), v.begin(), Number(), std::plus(),
                            [](Number x, Number y) { return conj(x) * y; });
}

/// The largest factor by which a cycle shrinks an error in the energy norm, by the power method.
double contraction_of(const BuiltPreconditioner& cycle, const Rows& a) {
  Numbers error = fractions(std::ssize(a), 1);
  const auto energy = [&] { return std::sqrt(std::abs(dot_of(error, dense_product(a, error)))); };
  double factor = energy();
  for (int step = 0; step < 12; ++step) {
    for (Number& element : error) element /= factor;
    const Numbers correction =
        to_numbers(cycle(to_array(dense_product(a, error), cycle.dtype(), cycle.device())));
    std::ranges::transform(error, correction, error.begin(), std::minus());
    factor = energy();
  }
  return factor;
}

TEST_P(Multigrids, AreHermitianAndShrinkEveryError) {
  for (const DType dtype : solver_types(device())) {
    const SparseMatrix a = grid_of(7, dtype);
    const Numbers u = whole_numbers(a.rows(), dtype, 1);
    const Numbers v = whole_numbers(a.rows(), dtype, 2);
    for (const Multigrid& description : both_coarsenings()) {
      SCOPED_TRACE(description.coarsening + " " + std::string(name_of(dtype)));
      const BuiltPreconditioner cycle = description.build(a.to(device()));
      ASSERT_GE(cycle.levels().size(), 3);
      EXPECT_EQ(cycle.levels()[1].rows, description.build(a).levels()[1].rows);
      const auto applied = [&](const Numbers& r) {
        return to_numbers(cycle(to_array(r, dtype, device())));
      };
      EXPECT_LE(std::abs(dot_of(u, applied(v)) - dot_of(applied(u), v)),
                1e-5 * std::abs(dot_of(u, applied(u))));
      EXPECT_LT(contraction_of(cycle, rows_of_matrix(a)), 0.4);
    }
  }
}

TEST_P(Multigrids, InvertASmallMatrix) {
  for (const DType dtype : solver_types(device())) {
    const Rows rows = dominant_rows(30, dtype, 1);
    const Numbers r = whole_numbers(30, dtype, 2);
    const BuiltPreconditioner cycle = Multigrid().build(matrix_of(rows, dtype, device()));
    EXPECT_TRUE(
        is_close(cycle(to_array(r, dtype, device())), eliminated(rows, r), tolerance_for(dtype)));
  }
}

TEST_P(Multigrids, UpdateAndKeepTheirInterpolationWhileItSuits) {
  const SparseMatrix a = generate("poisson:7").to(device());
  const Array r =
      to_array(fractions(2 * a.rows(), 1), DType::float64, device()).reshape({a.rows(), 2});
  const Multigrid description{.max_coarse = 8};
  BuiltPreconditioner cycle = description.build(a);
  const Numbers first = to_numbers(cycle(r));
  cycle.update(multiply(a, -4));
  EXPECT_TRUE(is_close(multiply(cycle(r), -4), first, 1e-6));

  const auto on_host = [&](const char* value) { return apply(generate("poisson:7"), value); };
  const SparseMatrix uneven = on_host("i == j ? x : x * (1 - (i + j) % 5 / 16.0)");
  cycle.update(uneven.to(device()));
  EXPECT_LT(contraction_of(cycle, rows_of_matrix(uneven)), 0.4);
  EXPECT_FALSE(holds(cycle(r), to_numbers(description.build(uneven.to(device()))(r))));

  const SparseMatrix stretched =
      on_host("i == j ? 204 : (abs(i - j) == 1 ? -100 : x)").to(device());
  cycle.update(stretched);
  const Numbers last = to_numbers(description.build(stretched)(r));
  EXPECT_TRUE(holds(cycle(r), last));
  EXPECT_ERROR(cycle.update(on_host("i == 3 && j == 3 ? 0 : x").to(device())), value, "row 3");
  EXPECT_TRUE(holds(cycle(r), last));
}

TEST_P(Multigrids, TakeResidualsBeyondTheRangeOfTheirLevels) {
  const SparseMatrix a = generate("poisson:7").to(device());
  const Array r = to_array(fractions(a.rows(), 1), DType::float64, device());
  const Numbers exact = to_numbers(Multigrid{.precision = "full"}.build(a)(r));
  for (const double scale : {1e-120, 1e120}) {
    const BuiltPreconditioner cycle = Multigrid().build(multiply(a, scale));
    EXPECT_THAT(cycle.hierarchy(), HasSubstr("float32"));
    EXPECT_TRUE(is_close(multiply(cycle(r), scale), exact, 1e-5));
    EXPECT_TRUE(is_close(cycle(multiply(r, scale)), exact, 1e-5));
    EXPECT_TRUE(holds(cycle(multiply(r, 0)), Numbers(a.rows())));
  }
}

TEST_P(LargeMultigrids, FindTheNodesOfABodyAndUseItsRotations) {
  const Beam beam(24, 3);
  const SparseMatrix a = beam.stiffness().to(device());
  const Array x = to_array(fractions(a.rows(), 1), DType::float64, device());
  const auto solved = [&](const Multigrid& description) {
    const SolveResult result =
        solve(a, matmul(a, x), {.preconditioner = description}, {.rtol = 1e-10});
    EXPECT_TRUE(is_close(result.x, to_numbers(x), 1e-5));
    return result;
  };
  const SolveResult plain = solved({});
  EXPECT_THAT(plain.hierarchy, HasSubstr("nodes with 3 unknowns, for 3 near-null vectors"));
  for (const double origin : {0.0, 1e9}) {
    const SolveResult result = solved({.coordinates = add(beam.coordinates(), origin)});
    EXPECT_LE(result.iterations, 22);
    EXPECT_LT(2 * result.iterations, plain.iterations);
  }
}

TEST_P(LargeMultigrids, HaveTheSameBitsOnEveryRunAndAnyThreads) {
  const SparseMatrix a =
      apply(generate("poisson:" + std::to_string(sized(32, 8))), "i == j ? x + i % 7 / 700.0 : x")
          .to(device());
  const Array b = to_array(fractions(a.rows(), 1), DType::float64, device());
  for (const Multigrid& description : both_coarsenings()) {
    const SolveResult first = solve(a, b, {.preconditioner = description});
    EXPECT_LE(first.iterations, 12);
    set_thread_count(5);
    EXPECT_TRUE(holds(solve(a, b, {.preconditioner = description}).x, to_numbers(first.x)));
    set_thread_count(0);
  }
}

TEST(MultigridLimits, Hold) {
  const SparseMatrix a = generate("poisson:4");
  const auto ones = [](int64_t rows, int64_t cols) {
    return Array::full({rows, cols}, 1, DType::float64);
  };
  const auto refuses = [&](const Multigrid& description, const char* words) {
    EXPECT_ERROR(description.build(a), value, words);
  };
  refuses({.block_size = 3}, "64 rows are no whole number of nodes of 3");
  refuses({.near_null = ones(63, 1)}, "must have 64 rows");
  refuses({.near_null = ones(64, 33)}, "1 to 32 columns");
  refuses({.near_null = multiply(ones(64, 1), 0)}, "column 0 of near_null is zero");
  refuses({.near_null = divide(ones(64, 1), 0)}, "not finite");
  refuses({.coordinates = ones(16, 4)}, "2 or 3 columns");
  refuses({.coordinates = ones(64, 2)}, "each of the 32 nodes");
  refuses({.block_size = 1, .coordinates = ones(64, 3)}, "3 or 6, not 1");
  refuses({.near_null = ones(64, 1), .coordinates = ones(32, 2)}, "not both");
  refuses({.coarsening = "classical", .block_size = 2}, "takes no blocks");
  refuses({.max_coarse = 5000}, "at most 2048");
  EXPECT_ERROR(Multigrid().build(apply(a, "i == 7 ? x / 0 : x")), value, "row 7", "not finite");
  EXPECT_ERROR(Multigrid().build(tril(a, {-1})), value, "row 1 has none");
  EXPECT_ERROR(BuiltPreconditioner({"jacobi", {}, ones(64, 1)}, a), value, "only multigrid");
  EXPECT_TRUE(Jacobi().build(a).levels().empty());
}

}  // namespace
}  // namespace sparsum::test
