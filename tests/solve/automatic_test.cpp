// The automatic choice, the direct solver, and right-hand sides with many columns.
#include "solve/dense_reference.hpp"

namespace sparsum::test {
namespace {

using testing::HasSubstr;

TEST_ON(Automatic, test_devices());
TEST_ON(LargeAutomatic, test_devices());

Array random_side(const SparseMatrix& a) {
  return matmul(a, to_array(fractions(a.cols(), 1), DType::float64, a.device()));
}

double share_left(const SparseMatrix& a, const Array& x, const Array& b) {
  const Array right = b.to({});
  return norm(add(matmul(a.to({}), x.to({})), right, {.beta = -1})).item<double>() /
         norm(right).item<double>();
}

/// Also checks that a call that names the choice has the same bits, and that the history is whole.
SolveResult solved(const SparseMatrix& a, const Array& b) {
  SolveResult result = solve(a, b);
  EXPECT_TRUE(result) << result.message;
  EXPECT_LE(share_left(a, result.x, b), 1e-8);
  EXPECT_EQ(std::ssize(result.history), result.iterations + 1);
  EXPECT_EQ(result.history.back(), result.residual);
  EXPECT_TRUE(holds(solve(a, b, {result.method, NamedPreconditioner{result.preconditioner}}).x,
                    to_numbers(result.x)));
  return result;
}

/// The Laplacian of a graph, whose rows add up to zero.
SparseMatrix laplacian_of(const SparseMatrix& graph) {
  const SparseMatrix edges = apply(select(graph, "i != j"), "1.0");
  return add(from_diagonal(reduce(edges, {.per = Per::row})), edges, {.beta = -1});
}

TEST_P(Automatic, SolvesSmallSystemsDirectly) {
  for (const DType dtype : solver_types(device())) {
    for (const bool is_hermitian : {false, true}) {
      const Rows rows = dominant_rows(50, dtype, 1, is_hermitian);
      const Numbers b = whole_numbers(50, dtype, 2);
      const SolveResult result =
          solve(matrix_of(rows, dtype, device()), to_array(b, dtype, device()));
      EXPECT_EQ(result.method, SolverMethod::direct);
      EXPECT_TRUE(is_close(result.x, eliminated(rows, b), tolerance_for(dtype) / 100));
    }
  }
  // LDLᴴ without pivoting is unstable on the first, and the second has no diagonal.
  for (const Rows& rows : {Rows{{1e-20, 1}, {1, 1e-20}}, Rows{{0, 1}, {1, 0}}}) {
    EXPECT_TRUE(
        holds(solved(matrix_of(rows, DType::float64, device()), array<double>({1, 2})).x, {2, 1}));
  }
}

TEST_P(Automatic, SingularSystemsGetASolutionOrAReason) {
  for (const Rows& rows :
       {Rows{{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}, Rows{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}},
        Rows{{0, 1, 0}, {0, 0, 1}, {0, 0, 0}}, Rows{{0.1, 0, 0.3}, {0.2, 0, 0.6}, {0, 0, 1}}}) {
    const SparseMatrix a = matrix_of(rows, DType::float64, device());
    const Array b = random_side(a);
    EXPECT_LE(share_left(a, solve(a, b).x, b), 1e-8);
    const Array beyond = array<double>({1, 0, 2});
    const SolveResult result = solve(a, beyond);
    EXPECT_EQ(result.reason, StopReason::inconsistent);
    EXPECT_THAT(result.message, HasSubstr("b is not in its range"));
    EXPECT_NEAR(result.residual, lstsq(a, beyond).residual, 1e-8);
    EXPECT_LT(norm(result.x).item<double>(), 100);
    EXPECT_THAT(solve(a, beyond, {SolverMethod::direct}).message, HasSubstr("A is singular"));
  }
}

TEST_P(Automatic, KeepsAnAccurateXWhoseResidualIsLarge) {
  const Rows rows = {{3e20, 1e20, 0}, {1, 3, 1}, {0, 1e-20, 3e-20}};
  const SparseMatrix a = matrix_of(rows, DType::float64, device());
  for (const SolverMethod method : {SolverMethod::automatic, SolverMethod::direct}) {
    const SolveResult result = solve(a, array<double>({1, 0.7, 0.3}), {method});
    EXPECT_EQ(result.reason, StopReason::stagnation);
    EXPECT_TRUE(is_close(result.x, eliminated(rows, {1, 0.7, 0.3}), 1e-14));
  }
  // The square of this matrix has the condition number 1e14.
  const HostSystem line = HostSystem::tridiagonal(5000, -1, 2, -1);
  const SparseMatrix half = line.matrix({});
  const Array ones = Array::full({5000}, 1, DType::float64);
  const SolveResult beam = solve(matmul(half, half).to(device()), ones.to(device()));
  EXPECT_THAT(beam.message, HasSubstr("Rounding allows no smaller residual"));
  EXPECT_TRUE(is_close(beam.x, to_numbers(solve(half, solve(half, ones).x).x), 1e-3));
}

TEST_P(Automatic, ASolverForgetsTheFailuresOfOtherSolves) {
  const SparseMatrix a = laplacian_of(generate("poisson:3")).to(device());
  const Array b = random_side(a);
  const Solver solver(a);
  const auto interrupt = [](int64_t done, double) {
    return done < 4 ? true : throw std::range_error("stop");
  };
  EXPECT_THROW(solver(add(b, 1), {.callback = interrupt}), std::range_error);
  EXPECT_TRUE(holds(solver(b).x, to_numbers(solve(a, b).x)));
  EXPECT_FALSE(solver(add(b, 1)));
  EXPECT_TRUE(holds(solver(b).x, to_numbers(solve(a, b).x)));
}

TEST_P(Automatic, EndsAtWhatIsNotFiniteAndAtRounding) {
  const SparseMatrix a = generate("poisson:3").to(device());
  const Array b = random_side(a);
  for (const SolveResult& result : {solve(divide(a, 0), b), solve(a, divide(b, 0))}) {
    EXPECT_EQ(result.reason, StopReason::not_finite);
    EXPECT_TRUE(holds(result.x, Numbers(27)));
  }
  const SolveResult strict = solve(a, b, {}, {.rtol = 1e-30});
  EXPECT_EQ(strict.reason, StopReason::stagnation);
  EXPECT_THAT(strict.message, HasSubstr("raise the tolerance"));
  EXPECT_EQ(solve(a, b, {}, {.max_iterations = 0}).reason, StopReason::iteration_limit);
  EXPECT_TRUE(solve(identity(0, {.device = device()}), array<double>({})));
}

TEST_P(Automatic, EachColumnMeetsItsOwnGoal) {
  const SparseMatrix a = generate("poisson:6").to(device());
  const int64_t width = takes_a_sample(device()) ? 5 : 37;
  Numbers numbers = fractions(216 * width, 1);
  for (size_t n = 0; n < numbers.size(); ++n)
    numbers[n] *= std::array{1e-200, 0.0, 1.0, 1e200, 1.0}[n % width % 5];
  const Array b = to_array(numbers, DType::float64, device()).reshape({216, width});
  const SpmvPlan plan(a);
  for (const SolveResult& result :
       {solve(a, b), solve(a, b, {SolverMethod::cg, Jacobi()}),
        solve(a, b, {SolverMethod::gmres, IncompleteLu()}), solve(plan, b)}) {
    EXPECT_TRUE(result);
    EXPECT_EQ(std::ssize(result.history), result.iterations + 1);
    EXPECT_NEAR(result.history.front() / norm(b).item<double>(), 1, 1e-12);
    for (int64_t j = 0; j < width; ++j) {
      const Array x = column_of(result.x, j);
      EXPECT_TRUE(j % 5 == 1 ? holds(x, Numbers(216)) : share_left(a, x, column_of(b, j)) <= 1e-8)
          << j;
    }
    EXPECT_EQ(solve(a, b, {}, {.rtol = 2e-8, .guess = result.x}).iterations, 0);
  }
  const SolveResult cut = solve(a, b, {SolverMethod::cg}, {.max_iterations = 3});
  EXPECT_EQ(std::pair(cut.reason, cut.iterations),
            std::pair(StopReason::iteration_limit, int64_t{3}));
  EXPECT_EQ(solve(a, Array::empty({216, 0}, DType::float64, device())).x.shape(), (Shape{216, 0}));
}

TEST_P(Automatic, FlexibleGmresTakesAPreconditionerThatVaries) {
  const SparseMatrix a = generate("poisson:6").to(device());
  const Array b = random_side(a);
  const Solver inner(a, {SolverMethod::cg});
  const LinearFunction roughly = [&](const Array& r, const Array& z) {
    inner(r, {.rtol = 0.1, .out = z});
  };
  const SolveResult result = solve(a, b, {SolverMethod::fgmres, roughly});
  EXPECT_LE(share_left(a, result.x, b), 1e-8);
  EXPECT_LE(result.iterations, 8);
  EXPECT_EQ(result.preconditioner, "given");
  EXPECT_ERROR(solve(a, b, {SolverMethod::direct, roughly}), value, "no preconditioner");
  EXPECT_ERROR(solve(roughly, b, {SolverMethod::direct}), value, "as a matrix");
}

TEST_P(LargeAutomatic, TakesWhatSuitsTheMatrix) {
  if (takes_a_sample(device())) GTEST_SKIP() << "the costs are those of a real GPU";
  const SparseMatrix grid = generate("poisson:24").to(device());
  const SolveResult easy = solved(grid, random_side(grid));
  EXPECT_EQ(std::pair(easy.method, easy.preconditioner),
            std::pair(SolverMethod::cg, std::string("jacobi")));
  const SparseMatrix flow = apply(grid, "i == j ? 9 : (j < i ? -2 : -1)").astype(DType::float64);
  EXPECT_EQ(solved(flow, random_side(flow)).method, SolverMethod::bicgstab);
  const SparseMatrix waves = apply(grid, "i == j ? x - 0.2 : x");
  EXPECT_NE(solved(waves, random_side(waves)).method, SolverMethod::cg);

  // Jacobi would need as many iterations as there are rows.
  const SparseMatrix line = HostSystem::tridiagonal(20'000, -1, 2, -1).matrix(device());
  const Array b = random_side(line);
  const SolveResult slow = solved(line, b);
  EXPECT_LT(slow.iterations, 1000);
  const Solver solver(line);
  EXPECT_EQ(solver(b).iterations, slow.iterations);
  const SolveResult again = solver(b, {.callback = [](int64_t, double) { return true; }});
  EXPECT_LE(again.iterations, 3);
  EXPECT_TRUE(holds(again.x, to_numbers(slow.x)));
}

TEST_P(LargeAutomatic, FindsThePartsThatFloat) {
  const SparseMatrix grid = generate("poisson:16");
  const SparseMatrix a = block_diag({laplacian_of(grid), grid, laplacian_of(grid)}).to(device());
  const Array b = random_side(a);
  solved(a, b);
  const Array offsets = apply(b, "i < 4096 ? 0.5 : (i < 8192 ? 0.0 : -0.5)");
  const SolveResult result = solve(a, add(b, offsets));
  EXPECT_EQ(result.reason, StopReason::inconsistent);
  EXPECT_LE(share_left(a, result.x, b), 2e-8);
  EXPECT_NEAR(result.residual, 0.5 * std::sqrt(8192), 1e-6);
}

TEST_P(LargeAutomatic, SolvesEveryRealSystem) {
  SKIP_WITHOUT(data_folder(), "SPARSUM_DATA");
  for (const char* const folder : {"jobs/fem", "jobs/nonsymmetric", "jobs/saddle", "matrices"}) {
    for (const auto& file : std::filesystem::directory_iterator(*data_folder() / folder)) {
      SCOPED_TRACE(file.path().filename());
      FileDetails details;
      const SparseMatrix a = read(file.path(), {.details = &details});
      const bool is_too_large = a.nnz() > sized(takes_a_sample(device()) ? 8000 : 570'000, 8000);
      if (a.rows() != a.cols() || is_too_large ||
          (takes_a_sample(device()) && a.dtype() != DType::float64))
        continue;
      std::vector sides = {random_side(a)};
      if (details.vector) sides.push_back(*details.vector);
      if (file.path().filename() == "cvxqp1_m.mtx.gz")
        sides.push_back(read_array(file.path().parent_path() / "cvxqp1_m_rhs.mtx.gz"));
      for (const Array& b : sides) {
        const SolveResult result = solve(a.to(device()), b.to(device()));
        EXPECT_TRUE(result) << result.message;
        EXPECT_LE(share_left(a, result.x, b), 1e-8);
      }
    }
  }
}

/// The counts are those of a textbook ILU(0) with SciPy's GMRES(30), for x = 1.
TEST_P(LargeAutomatic, IncompleteLuTakesTheTextbookIterations) {
  SKIP_WITHOUT(data_folder(), "SPARSUM_DATA");
  for (const auto& [file, count] : std::map<std::string, int64_t>{{"fem/airfoil", 17},
                                                                  {"fem/bar", 146},
                                                                  {"fem/dg_diffusion", 21},
                                                                  {"fem/helmholtz_2D", 61},
                                                                  {"fem/recirc_flow", 16},
                                                                  {"nonsymmetric/hor_131", 47},
                                                                  {"nonsymmetric/memplus", 553},
                                                                  {"nonsymmetric/orsirr_1", 56},
                                                                  {"nonsymmetric/sherman5", 30}}) {
    if (count > sized(takes_a_sample(device()) ? 20 : 1000, 20)) continue;
    const SparseMatrix a = read(*data_folder() / "jobs" / (file + ".mtx.gz")).to(device());
    const Array b = matmul(a, Array::full({a.rows()}, 1, DType::float64, device()));
    const SolveResult result = solve(a, b, {SolverMethod::gmres, IncompleteLu()},
                                     {.rtol = 0, .atol = 1e-8 * norm(b).item<double>()});
    EXPECT_LE(std::abs(result.iterations - count), count / 10) << file << ": " << result.iterations;
  }
}

}  // namespace
}  // namespace sparsum::test
