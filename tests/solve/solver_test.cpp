// What surrounds the methods: operators, callbacks, kept state and refusals.
#include <barrier>
#include <thread>

#include "core/handles.hpp"
#include "solve/krylov/engine.hpp"
#include "solve/solve_support.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Solvers, test_devices());

const HostSystem& example() {
  static const HostSystem system = HostSystem::tridiagonal(300, -1, 2.1, -1, 0.1);
  return system;
}

TEST_P(Solvers, TakeAnyFormOfOperatorAndPreconditioner) {
  const SparseMatrix a = example().matrix(device());
  const Array b = example().right(device());
  const SpmvPlan plan(a);
  const LinearFunction function = [&](const Array& x, const Array& y) {
    EXPECT_TRUE(x.read_only());
    plan(x, {.out = y});
  };
  const Array weights = divide(1, diagonal(a));
  const SparseMatrix inverse = from_diagonal(weights);
  const auto weigh = [&](const Array& x, const Array& y) { multiply(weights, x, {.out = y}); };
  for (const SolverMethod method : all_methods) {
    const SolveResult expected = solve(a, b, {method, Jacobi()});
    example().expect_solved(expected);
    for (const auto& [form, preconditioner] :
         std::vector<std::pair<LinearOperator, Preconditioner>>{{plan, inverse},
                                                                {function, SpmvPlan(inverse)},
                                                                {function, Jacobi{.matrix = a}},
                                                                {a, weigh}}) {
      EXPECT_TRUE(holds(solve(form, b, {method, preconditioner}).x, to_numbers(expected.x)));
    }
  }
}

TEST_P(Solvers, LeaveTheGuessAndWriteOut) {
  const Solver solver(example().matrix(device()), {SolverMethod::cg});
  const Array b = example().right(device());
  const SolveResult rough = solver(b, {.rtol = 1e-4});
  const Numbers before = to_numbers(rough.x);
  const SolveResult refined = solver(b, {.guess = rough.x});
  example().expect_solved(refined);
  EXPECT_TRUE(holds(rough.x, before));
  EXPECT_LT(refined.iterations, solver(b).iterations);
  EXPECT_EQ(solver(b, {.guess = refined.x}).iterations, 0);

  const Array shared = b.copy();
  solver(shared, {.guess = shared, .out = shared});
  EXPECT_LE(example().residual_of(shared), 1e-8 * norm_of(example().b));
}

TEST_P(Solvers, CallbacksSeeEachIterationAndChangeNoBit) {
  for (const SolverMethod method : all_methods) {
    const Solver solver(example().matrix(device()), {method});
    const Array b = example().right(device());
    const SolveResult unwatched = solver(b);
    for (const int64_t interval : {1, 7}) {
      std::vector<double> seen;
      const auto note = [&](int64_t iterations, double residual) {
        seen.push_back(residual);
        EXPECT_EQ(iterations, interval * std::ssize(seen));
        return true;
      };
      const SolveResult result = solver(b, {.callback = note, .callback_interval = interval});
      EXPECT_TRUE(holds(result.x, to_numbers(unwatched.x)));
      ASSERT_EQ(std::ssize(seen), unwatched.iterations / interval);
      EXPECT_EQ(seen[1], result.history[2 * interval]);
      EXPECT_EQ(unwatched.history, result.history);
      const double exact = solver(b, {.max_iterations = 2 * interval}).residual;
      EXPECT_NEAR(seen[1], exact, 1e-9 * exact);
    }
    const SolveResult cut = solver(b, {.callback = [](int64_t done, double) { return done < 5; }});
    example().expect(cut, StopReason::callback);
    EXPECT_EQ(cut.iterations, 5);
  }
}

TEST_P(Solvers, IterationsAllocateNothing) {
  for (const SolverMethod method : all_methods) {
    const Solver solver(example().matrix(device()), {method, Jacobi{2}});
    const Array b = example().right(device());
    const Array x = solver(b).x;
    int allocations = 0;
    const Array spare = b.copy();
    device().set_allocator([&](int64_t, void*) {
      ++allocations;
      return std::shared_ptr<void>(std::shared_ptr<void>(), spare.data());
    });
    const SolveResult result = solver(b, {.out = x});
    device().set_allocator({});
    example().expect_solved(result);
    EXPECT_EQ(allocations, 1);  // The solution, before it goes to `out`.
  }
}

TEST_P(Solvers, GoStaleAloudUntilUpdated) {
  const SparseMatrix a = example().matrix(device());
  const Array b = example().right(device());
  const auto product = [&](const Array& x, const Array& y) { matmul(a, x, {.out = y}); };
  Solver planned(a);
  Solver preconditioned(product, {.preconditioner = Jacobi{.matrix = a}});
  const Array x = preconditioned(b).x;
  multiply(a, 2, {.out = a});
  EXPECT_ERROR(planned(b), value, "Solver: ", "call update");
  EXPECT_ERROR(preconditioned(b), value, "preconditioner", "call update");
  planned.update(a);
  preconditioned.update(product);
  for (const Solver& solver : {planned, preconditioned}) {
    EXPECT_TRUE(holds(multiply(solver(b).x, 2), to_numbers(x), 1e-5));
  }

  EXPECT_ERROR(planned.update(identity(300, {.device = device()})), value, "Solver::update: ");
  EXPECT_ERROR(planned.update(multiply(a, 0), Jacobi()), value, "row 0 ");
  EXPECT_TRUE(holds(multiply(planned(b).x, 2), to_numbers(x), 1e-5));
  planned.update(a, Jacobi{300});
  EXPECT_EQ(planned(b).iterations, 1);
}

TEST_P(Solvers, SurviveExceptionsAndInterrupts) {
  const SpmvPlan plan(example().matrix(device()));
  const Array b = example().right(device());
  for (const SolverMethod method : all_methods) {
    int calls = 0;
    std::function<void()> trouble = [] { throw std::logic_error("mine"); };
    const Solver solver(
        [&](const Array& x, const Array& y) {
          if (++calls == 5) trouble();
          plan(x, {.out = y});
        },
        {method});
    EXPECT_THROW(solver(b), std::logic_error);
    calls = 0;
    trouble = [&] { solver(b); };
    EXPECT_ERROR(solver(b), value, "within its own solve");
    calls = 0;
    trouble = [] { std::this_thread::sleep_for(std::chrono::milliseconds(60)); };
    {
      const InterruptScope scope([] { throw std::range_error("stop"); });
      EXPECT_THROW(solver(b), std::range_error);
    }
    calls = 5;
    EXPECT_TRUE(holds(solver(b).x, to_numbers(solve(plan, b, {method}).x)));
  }
}

TEST(SolverArguments, PromoteOrAreRefused) {
  const SparseMatrix a = example().matrix({});
  const Array b = example().right({});
  const SparseMatrix single = a.astype(DType::float32);
  EXPECT_EQ(solve(single, b).x.dtype(), DType::float64);
  EXPECT_EQ(solve(a, b.astype(DType::complex64)).x.dtype(), DType::complex128);
  EXPECT_TRUE(holds(solve(identity(300).with_values({}), b.astype(DType::int32)).x, example().b));
  EXPECT_ERROR(Solver(single)(b), type, "b is float64", "float32");
  EXPECT_ERROR(solve(SpmvPlan(single), b), type, "plan in float32");
  EXPECT_ERROR(solve(a.astype(DType::complex128), b, {.dtype = DType::float64}), type, "complex");
  EXPECT_ERROR(solve(a, b, {.dtype = DType::int64}), type, "int64");
  EXPECT_ERROR(solve(extract(a, {.rows = IndexRange{0, 2}}), b), value, "2 x 300");
  EXPECT_ERROR(solve(a, b.slice(0, 3)), value, "b must be", "300", "(3)");
  EXPECT_ERROR(solve(a, b, {}, {.guess = b.reshape({300, 1})}), value, "guess", "(300, 1)");
  EXPECT_ERROR(solve(a, b, {.preconditioner = identity(2)}), value, "preconditioner", "2 x 2");
  EXPECT_ERROR(solve(SpmvPlan(a), b, {.preconditioner = Jacobi()}), value, "no matrix");
  EXPECT_ERROR(solve(a, b, {.preconditioner = Jacobi{0}}), value, "block_size");
  const auto named = [&](const char* text) {
    solve(a, b, {.preconditioner = NamedPreconditioner{text}});
  };
  EXPECT_ERROR(named(""), value, "is one of jacobi, incomplete_lu", "not \"\"");
  EXPECT_ERROR(named("jacobi:size=2"), value, "no parameter \"size\"");
  EXPECT_ERROR(named("jacobi:block_size"), value, "block_size must be a whole number");
  EXPECT_ERROR(named("jacobi:block_size=2.5"), value, "block_size must be a whole number");
  EXPECT_ERROR(named("jacobi:block_size=2,block_size=3"), value, "given twice");
  EXPECT_ERROR(solve(LinearFunction(), b), value, "empty function");
  EXPECT_ERROR(solve(a, b, {.restart = 5}), value, "gmres");
  EXPECT_ERROR(solve(a, b, {.method = SolverMethod::gmres, .restart = 0}), value, "restart");
  EXPECT_ERROR(solve(a, b, {}, {.rtol = NAN}), value, "rtol");
  EXPECT_ERROR(solve(a, b, {}, {.atol = -1}), value, "atol");
  EXPECT_ERROR(solve(a, b, {}, {.max_iterations = -1}), value, "max_iterations");
  EXPECT_ERROR(solve(a, b, {}, {.callback_interval = 0}), value, "callback_interval");
  for (const Device gpu : test_gpus()) EXPECT_ERROR(solve(a, b.to(gpu)), value, gpu.name());
}

/// Threads stand for processes, one of which has no rows. They meet in the product and in sums.
TEST(SolverEngine, RunsOnRowsThatAreSpreadOut) {
  constexpr std::array<int64_t, 4> cuts = {0, 100, 100, 300};
  const SparseMatrix a = example().matrix({});
  const Array b = example().right({});
  for (const SolverMethod method : all_methods) {
    const Array whole = b.copy();
    const Array x = b.copy();
    std::barrier meeting(3);
    std::array<std::vector<double>, 3> partial_sums;
    std::array<int64_t, 3> iterations{};
    const auto run = [&](size_t rank) {
      const auto mine = [&](const Array& v) { return v.slice(cuts[rank], cuts[rank + 1]); };
      const SparseMatrix rows = extract(a, {.rows = IndexRange{cuts[rank], cuts[rank + 1]}});
      krylov::System system{&unwrap(Device()), DType::float64, rows.rows(), 300};
      system.product = [&](const Array& from, const Array& to) {
        assign(mine(whole), from);
        meeting.arrive_and_wait();
        matmul(rows, whole, {.out = to});
        meeting.arrive_and_wait();
      };
      system.join = [&](const Dense& sums) {
        partial_sums[rank] = wrap(sums).to_vector<double>();
        meeting.arrive_and_wait();
        for (int64_t i = 0; i < sums.size(); ++i) {
          sums.buffer.as<double>()[i] =
              partial_sums[0][i] + partial_sums[1][i] + partial_sums[2][i];
        }
        meeting.arrive_and_wait();
      };
      system.runs_ahead = true;
      const SolveResult result = krylov::Engine(system, method).solve(unwrap(mine(b)), {});
      assign(mine(x), result.x);
      iterations[rank] = result.iterations;
    };
    std::array threads = {std::thread(run, 0), std::thread(run, 1), std::thread(run, 2)};
    for (std::thread& thread : threads) thread.join();
    EXPECT_LE(example().residual_of(x), 1e-8 * norm_of(example().b));
    EXPECT_THAT(iterations, testing::Each(iterations[0]));
    EXPECT_LE(std::abs(iterations[0] - solve(a, b, {method}).iterations), 2);
  }
}

}  // namespace
}  // namespace sparsum::test
