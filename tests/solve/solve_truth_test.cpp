// What a solve claims, on systems that make the usual test of the residual lie.
#include <fmt/core.h>

#include "solve/solve_support.hpp"

namespace sparsum::test {
namespace {

using enum SolverMethod;

TEST_ON(SolveTruth, test_devices());

std::vector<DType> real_types(Device device) {
  if (takes_a_sample(device)) return {DType::float64};
  return {DType::float32, DType::float64};
}

/// The 1-D Laplacian of order 100, in which a penalty holds x[0] at `held`.
HostSystem with_penalty(double penalty, double held) {
  HostSystem system = HostSystem::tridiagonal(100, -1, 2, -1);
  system.b.assign(100, 0);
  system.a.values[0] = penalty;
  system.b[0] = penalty * held;
  return system;
}

Numbers line(double first, double slope, int count = 100) {
  Numbers x;
  for (int i = 0; i < count; ++i) x.emplace_back(first + slope * i);
  return x;
}

double distance(const Array& x, const Numbers& expected) {
  Numbers difference = to_numbers(x);
  for (size_t i = 0; i < expected.size(); ++i) difference[i] -= expected[i];
  return norm_of(difference) / norm_of(expected);
}

/// The error may be the condition number, which is 4,000 here, times the tolerance.
void expect_solution(const SolveResult& result, const Numbers& expected) {
  EXPECT_EQ(name_of(result.reason), "converged");
  EXPECT_LT(distance(result.x, expected), result.x.dtype() == DType::float32 ? 2e-2 : 1e-5);
}

TEST_P(SolveTruth, PenaltyRowsHideNoOthers) {
  expect_solution(HostSystem({{1e30, -1}, {-1, 2}}, {1e30, 0}).solved(device(), {}), {1, 0.5});
  for (const DType dtype : real_types(device())) {
    for (const SolverMethod method : all_methods) {
      for (const Preconditioner& inverse : std::vector<Preconditioner>{{}, Jacobi(), Jacobi{4}}) {
        SCOPED_TRACE(fmt::format("{} {} {}", name_of(dtype), name_of(method), inverse.index()));
        const SolverOptions how = {method, inverse,
                                   method == gmres ? std::optional(100) : std::nullopt, dtype};
        for (const double held : {1.0, 0.7}) {
          expect_solution(with_penalty(1e30, held).solved(device(), how), line(held, -held / 100));
        }
        expect_solution(with_penalty(1e9, 1).solved(device(), how), line(1, -0.01));
        HostSystem clamped = with_penalty(1e30, 0);
        clamped.b[99] = 1;
        expect_solution(clamped.solved(device(), how), line(0, 0.01));
      }
    }
  }
}

TEST_P(SolveTruth, PenaltyRowsAreFoundInAFunctionToo) {
  const HostSystem system = with_penalty(1e30, 1);
  const SpmvPlan plan(system.matrix(device()));
  const LinearFunction function = [&](const Array& x, const Array& y) { plan(x, {.out = y}); };
  for (const LinearOperator& a : {LinearOperator(plan), LinearOperator(function)}) {
    expect_solution(solve(a, system.right(device())), line(1, -0.01));
  }
}

TEST_P(SolveTruth, RowsOfAnyScaleAreSolved) {
  HostSystem system = HostSystem::tridiagonal(100, -1, 3, -1);
  for (int64_t row = 0; row < 100; ++row) {
    for (int64_t p = system.a.pattern.offsets[row]; p < system.a.pattern.offsets[row + 1]; ++p) {
      system.a.values[p] *= std::pow(1e7, row % 5 - 2);
    }
  }
  const Numbers x = line(1, 0.5);
  system.b = reference_product(system.a.pattern, system.a.values, Op::none, x);
  for (const SolverMethod method : {automatic, gmres}) {
    expect_solution(system.solved(device(), {method}), x);
    expect_solution(system.solved(device(), {method, Jacobi()}), x);
  }
}

TEST_P(SolveTruth, WithoutAPreconditionerTheMethodSuitsTheSymmetry) {
  const SolverOptions unaided = {.preconditioner = {}};
  const SolveResult small = HostSystem({{1, 2}, {0, 1}}, {1, 1}).solved(device(), unaided);
  expect_solution(small, {-1, 1});
  EXPECT_EQ(small.method, gmres);

  const auto method_for = [&](const HostSystem& system) {
    const SolveResult result = system.solved(device(), unaided);
    system.expect_solved(result);
    return result.method;
  };
  EXPECT_EQ(method_for(HostSystem::tridiagonal(200, -1, 2.5, -0.5)), bicgstab);
  EXPECT_EQ(method_for(HostSystem::tridiagonal(200, -1, 2.5, -1)), cg);
  EXPECT_EQ(method_for(HostSystem::tridiagonal(200, -1, 2.5, -1 - 1e-9)), cg);
  // BiCGSTAB breaks down on a skew-symmetric matrix.
  HostSystem skew = HostSystem::tridiagonal(40, -1, 0, 1);
  for (int64_t row = 1; row < 39; ++row) {
    skew.a.values[skew.a.pattern.offsets[row] + (row % 2 == 0 ? 0 : 2)] = 0;
  }
  EXPECT_EQ(method_for(skew), gmres);

  HostSystem hidden = HostSystem::tridiagonal(200, -1, 2.5, -0.5);
  hidden.a.values[0] = 1e30;
  EXPECT_EQ(method_for(hidden), bicgstab);
}

TEST(SolveSymmetry, OfComplexNumbersIsThatOfTheAdjoint) {
  const Number entry(-1, 0.5);
  const SolverOptions how = {.preconditioner = {}, .dtype = DType::complex128};
  EXPECT_EQ(HostSystem::tridiagonal(50, entry, 3, conj(entry)).solved({}, how).method, cg);
  EXPECT_EQ(HostSystem::tridiagonal(50, entry, 3, entry).solved({}, how).method, bicgstab);
}

TEST_P(SolveTruth, AFailureIsFalseAndGivesTheBestX) {
  const SolveResult first =
      HostSystem({{1, 0}, {0, 100}}, {10, 1}).solved(device(), {cg}, {.max_iterations = 1});
  EXPECT_FALSE(first);
  EXPECT_TRUE(holds(first.x, {0, 0}));
  EXPECT_NEAR(first.residual, std::hypot(10, 1), 1e-13);
  EXPECT_THAT(first.message, testing::HasSubstr("so x is the guess"));

  // The residuals of both methods rise and fall here.
  HostSystem system = HostSystem::tridiagonal(60, -1, 2, -1);
  for (int64_t row = 0; row < 60; row += 3) {
    system.a.values[system.a.pattern.offsets[row] + (row > 0 ? 1 : 0)] = std::pow(1.2, row) + 1;
  }
  for (const SolverMethod method : {cg, bicgstab}) {
    std::vector<double> lowest = {norm_of(system.b)};
    const auto note = [&](int64_t, double residual) {
      lowest.push_back(std::min(lowest.back(), residual));
      return true;
    };
    system.solved(device(), {method}, {.max_iterations = 25, .callback = note});
    ASSERT_NE(std::ranges::adjacent_find(lowest), lowest.end());
    for (int64_t limit = 1; limit <= 25; ++limit) {
      const SolveResult result = system.solved(device(), {method}, {.max_iterations = limit});
      system.expect(result, StopReason::iteration_limit, 1e-11);
      EXPECT_EQ(result.iterations, limit);
      EXPECT_NEAR(result.residual, lowest[limit], 1e-6 * lowest[limit]) << limit;
      const bool advises_going_on = result.message.find("give this x") != std::string::npos;
      EXPECT_EQ(advises_going_on, lowest[limit] < lowest[0]) << result.message;
    }
  }
}

TEST_P(SolveTruth, SinglePrecisionConvergesAsFarAsRoundingAllows) {
  const SolverOptions single = {.preconditioner = {}, .dtype = DType::float32};
  HostSystem system = HostSystem::tridiagonal(200, -1, 2, -1);
  system.b.assign(200, 0.1F);
  Numbers x;
  for (int i = 1; i <= 200; ++i) x.emplace_back(0.05 * i * (201 - i));
  const SolveResult result = system.solved(device(), single);
  EXPECT_TRUE(result);
  EXPECT_GT(result.residual, 1e-5 * norm_of(system.b));
  EXPECT_LE(result.backward_error, std::numeric_limits<float>::epsilon());
  EXPECT_LT(distance(result.x, x), 1e-4);

  EXPECT_TRUE(system.solved(device(), {.dtype = DType::float32}));

  // A tolerance that was asked for holds as it is.
  EXPECT_EQ(system.solved(device(), single, {.rtol = 1e-5}).reason, StopReason::stagnation);
  // Without its boundary the system has no solution, however large x grows.
  system.a.values.front() = system.a.values.back() = 1;
  EXPECT_FALSE(system.solved(device(), single));
  EXPECT_FALSE(system.solved(device(), {.dtype = DType::float32}));
}

void expect_the_same_at_each_scale(Device device, const SolverOptions& how) {
  const double big = how.dtype == DType::float32 ? 0x1p120 : 0x1p1015;
  const HostSystem plain = HostSystem::tridiagonal(40, -1, 2.125, -1);
  const SolveResult expected = plain.solved(device, how);
  for (const auto& [of_a, of_b] : std::vector<std::pair<double, double>>{
           {big, big}, {1 / big, 1 / big}, {1, big}, {1, 1 / big}, {big, 1}, {1 / big, 1}}) {
    SCOPED_TRACE(
        fmt::format("{} {} {} {}", name_of(how.method), how.preconditioner.index(), of_a, of_b));
    HostSystem scaled = plain;
    for (Number& value : scaled.a.values) value *= of_a;
    for (Number& value : scaled.b) value *= of_b;
    Numbers x = to_numbers(expected.x);
    for (Number& value : x) value *= of_b / of_a;
    const SolveResult result = scaled.solved(device, how);
    expect_solution(result, x);
    EXPECT_LE(std::abs(result.iterations - expected.iterations), 1);
  }
}

TEST_P(SolveTruth, ScalesAtTheEndsOfTheRangeWork) {
  for (const DType dtype : real_types(device())) {
    for (const SolverMethod method : all_methods) {
      for (const Preconditioner& inverse : std::vector<Preconditioner>{{}, Jacobi(), Jacobi{4}}) {
        expect_the_same_at_each_scale(device(), {method, inverse, {}, dtype});
      }
    }
  }
  expect_the_same_at_each_scale(device(), {.dtype = DType::float64});
  const SolveResult beyond = HostSystem({{0x1p-1000}}, {0x1p1000}).solved(device(), {});
  EXPECT_EQ(beyond.reason, StopReason::not_finite);
  EXPECT_TRUE(holds(beyond.x, {0}));
}

TEST_P(SolveTruth, AColumnGivesAColumn) {
  const SparseMatrix a = HostSystem({{2, 0}, {0, 4}}, {}).matrix(device());
  const Array b = array<double>({2, 8}).reshape({2, 1});
  const SolveResult result = solve(a, b);
  EXPECT_EQ(result.x.shape(), (Shape{2, 1}));
  EXPECT_TRUE(holds(result.x, {1, 2}, 1e-14));
  EXPECT_EQ(solve(a, b, {}, {.guess = result.x, .out = b}).iterations, 0);
  EXPECT_TRUE(holds(b, {1, 2}, 1e-14));
}

}  // namespace
}  // namespace sparsum::test
