// The methods: what they solve, and how they end when they cannot.
#include <fmt/core.h>

#include "solve/solve_support.hpp"

namespace sparsum::test {
namespace {

using enum SolverMethod;

TEST_ON(Solve, test_devices());

/// Hermitian for CG and MINRES alone.
HostSystem system_for(SolverMethod method, DType dtype, int32_t order) {
  const bool is_complex = dtype == DType::complex64 || dtype == DType::complex128;
  const Number below(-1, is_complex ? 0.5 : 0);
  HostSystem system = HostSystem::tridiagonal(
      order, below, 2.25, method == cg || method == minres ? conj(below) : 0.5 * below, 1);
  system.b = whole_numbers(order, dtype, 2);
  return system;
}

TEST_P(Solve, EveryMethodTypeAndPreconditioner) {
  for (const DType dtype : solver_types(device())) {
    for (const SolverMethod method : all_methods) {
      SCOPED_TRACE(fmt::format("{}, method {}", name_of(dtype), static_cast<int>(method)));
      const HostSystem system = system_for(method, dtype, 1301);
      int64_t before = INT64_MAX;
      for (const Preconditioner& inverse : std::vector<Preconditioner>{{}, Jacobi(), Jacobi{6}}) {
        const SolveResult result =
            system.solved(device(), {.method = method, .preconditioner = inverse, .dtype = dtype});
        system.expect_solved(result);
        EXPECT_EQ(result.x.dtype(), dtype);
        EXPECT_LT(result.iterations, std::exchange(before, result.iterations));
      }
    }
  }
}

TEST_P(Solve, OneOfEachKind) {
  // It takes two groups, and has a whole tile and a short one.
  HostSystem system = HostSystem::tridiagonal(1100, Number(0, 1e-4), 1, Number(0, -1e-4));
  system.expect_solved(
      system.solved(device(), {.preconditioner = Jacobi(), .dtype = DType::complex64}));
}

TEST_P(Solve, NeedsNoMoreIterationsThanThereAreEigenvalues) {
  const HostSystem system = HostSystem::tridiagonal(70, 0, 1, 0, 1);
  for (const SolverMethod method : all_methods) {
    const SolveResult result = system.solved(device(), {.method = method});
    system.expect_solved(result);
    EXPECT_EQ(result.iterations, 7);
  }
}

TEST_P(Solve, GmresRestartsAndStopsAtTheLimit) {
  const HostSystem laplacian = HostSystem::tridiagonal(100, -1, 2, -1);
  const SolveResult result =
      laplacian.solved(device(), {.method = gmres, .restart = 4}, {.max_iterations = 6});
  laplacian.expect(result, StopReason::iteration_limit);
  EXPECT_EQ(result.iterations, 6);
  EXPECT_LT(result.residual,
            laplacian.solved(device(), {.method = gmres}, {.max_iterations = 4}).residual);

  const HostSystem easier = HostSystem::tridiagonal(100, -1, 2.5, -0.5);
  easier.expect_solved(easier.solved(device(), {.method = gmres, .restart = 4}));
}

TEST_P(Solve, SingularSystemsEndWithAReason) {
  const HostSystem system({{1, 0}, {0, 0}}, {1, 1});
  for (const SolverMethod method : all_methods) {
    const SolveResult result = system.solved(device(), {.method = method});
    system.expect(result, StopReason::breakdown);
    EXPECT_TRUE(std::isfinite(norm_of(to_numbers(result.x))));
    EXPECT_GE(result.residual, 1);

    const HostSystem zero({{0, 0}, {0, 0}}, {1, 1});
    zero.expect(zero.solved(device(), {.method = method}), StopReason::breakdown);
    const HostSystem consistent({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}, {1, 2, -3});
    consistent.expect_solved(consistent.solved(device(), {.method = method}));
  }
}

TEST_P(Solve, CgTakesEitherSignButNotBoth) {
  const HostSystem negative = HostSystem::tridiagonal(50, 1, -3, 1, -1);
  negative.expect_solved(negative.solved(device(), {cg}));
  negative.expect_solved(negative.solved(device(), {.preconditioner = Jacobi()}));
  const HostSystem mixed = HostSystem::tridiagonal(50, 1, -3, 1, 1);
  mixed.expect(mixed.solved(device(), {.method = SolverMethod::cg}), StopReason::indefinite);
  mixed.expect_solved(mixed.solved(device(), {.method = gmres, .restart = 50}));
  mixed.expect_solved(mixed.solved(device(), {minres}));
  negative.expect_solved(negative.solved(device(), {minres, Jacobi()}));
  const HostSystem saddle({{2, 1}, {1, -3}}, {1, 1});
  saddle.expect(saddle.solved(device(), {minres, Jacobi()}), StopReason::indefinite);
}

TEST_P(Solve, StagnationIsNoSuccess) {
  const HostSystem shift({{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}, {1, 0, 0});
  shift.expect(shift.solved(device(), {.method = gmres, .restart = 2}), StopReason::stagnation);
  shift.expect_solved(shift.solved(device(), {.method = gmres}));

  // The recurrences go on falling, far below what the true residual can reach.
  const HostSystem system = HostSystem::tridiagonal(200, -1, 2.7, -1);
  for (const SolverMethod method : all_methods) {
    const SolveResult result = system.solved(device(), {.method = method}, {.rtol = 1e-20});
    system.expect(result, StopReason::stagnation);
    EXPECT_LT(result.residual, 1e-15 * norm_of(system.b));
  }
}

TEST_P(Solve, WhatIsNotFiniteEndsIt) {
  for (const SolverMethod method : all_methods) {
    for (const double bad : {double{NAN}, double{INFINITY}}) {
      for (const HostSystem& system :
           {HostSystem({{2, 1}, {1, bad}}, {1, 1}), HostSystem({{2, 1}, {1, 2}}, {1, bad})}) {
        const SolveResult result = system.solved(device(), {.method = method});
        EXPECT_EQ(result.reason, StopReason::not_finite);
        EXPECT_FALSE(result.converged);
        EXPECT_TRUE(holds(result.x, {0, 0}));
      }
      // The residual does not show what lies in an empty column.
      const HostSystem blind({{1, 0}, {0, 0}}, {1, 0});
      EXPECT_EQ(
          blind.solved(device(), {.method = method}, {.guess = array<double>({1, bad})}).reason,
          StopReason::not_finite);
    }
  }
}

TEST_P(Solve, NothingToDo) {
  for (const SolverMethod method : all_methods) {
    const HostSystem zero({{2, 1}, {1, 2}}, {0, 0});
    const SolveResult result =
        zero.solved(device(), {.method = method}, {.guess = array<double>({1, 2})});
    zero.expect_solved(result);
    EXPECT_EQ(result.iterations, 0);
    EXPECT_TRUE(holds(result.x, {0, 0}));

    const HostSystem empty({}, {});
    empty.expect_solved(empty.solved(device(), {.method = method, .preconditioner = Jacobi{3}}));

    const HostSystem system({{2, 1}, {1, 2}}, {3, 4});
    EXPECT_EQ(system.solved(device(), {.method = method}, {.atol = 5}).iterations, 0);
    system.expect(system.solved(device(), {.method = method}, {.max_iterations = 0}),
                  StopReason::iteration_limit);
  }
}

TEST_P(Solve, ScalesChangeNothing) {
  for (const DType dtype : solver_types(device())) {
    const double big = dtype == DType::float32 || dtype == DType::complex64 ? 0x1p70 : 0x1p700;
    for (const SolverMethod method : all_methods) {
      const HostSystem plain = system_for(method, dtype, 40);
      const SolverOptions how = {.method = method, .dtype = dtype};
      const int64_t iterations = plain.solved(device(), how).iterations;
      for (const auto& [of_a, of_b] : std::vector<std::pair<double, double>>{
               {1, big}, {1, 1 / big}, {big, 1}, {1 / big, 1}, {big, big}}) {
        HostSystem scaled = plain;
        for (Number& value : scaled.a.values) value *= of_a;
        for (Number& value : scaled.b) value *= of_b;
        const SolveResult result = scaled.solved(device(), how);
        scaled.expect_solved(result);
        EXPECT_EQ(result.iterations, iterations) << dtype << ' ' << of_a << ' ' << of_b;
      }
    }
  }
}

TEST_P(Solve, ANormOfBThatOverflowsLetsNoGuessPass) {
  constexpr double x = 0x1p1021;
  HostSystem system = HostSystem::tridiagonal(5, 0, 4, 0);
  system.b.assign(5, 4 * x);
  const SolveResult result = system.solved(device(), {}, {.guess = array<double>({x, x, x, x, 0})});
  EXPECT_TRUE(result.converged);
  EXPECT_TRUE(holds(result.x, Numbers(5, x)));
}

TEST_P(Solve, BlockJacobiInvertsWithPivots) {
  const HostSystem system(
      {{0, 2, 1, 0, 0}, {1e-20, 0, 4, 0, 0}, {3, 1, 0, 0, 0}, {0, 0, 0, 0, 5}, {0, 0, 0, 7, 1}},
      {1, 2, 3, 4, 5});
  for (const int64_t size : {3, 5, 1000}) {
    const SolveResult result =
        system.solved(device(), {.method = gmres, .preconditioner = Jacobi{size}});
    system.expect_solved(result);
    EXPECT_EQ(result.iterations, 1);
  }
  EXPECT_ERROR(system.solved(device(), {.preconditioner = Jacobi()}), value, "solve: ", "row 0 ");
  EXPECT_ERROR(system.solved(device(), {.preconditioner = Jacobi{2}}), value, "rows 2 to 3",
               "singular");
}

}  // namespace
}  // namespace sparsum::test
