// Solves that span many threads and groups, and those of the public data.
#include "solve/solve_support.hpp"

namespace sparsum::test {
namespace {

TEST_ON(LargeSolve, test_devices());

TEST_P(LargeSolve, RepeatsItsBitsOnAnyThreads) {
  const HostSystem system = HostSystem::tridiagonal(sized(300'007, 10'007), -1, 6, -1, 1);
  for (const SolverMethod method : all_methods) {
    if (takes_a_sample(device()) && method != SolverMethod::cg) continue;
    const Solver solver(system.matrix(device()), {method, Jacobi()});
    const Array b = system.right(device());
    const SolveResult first = solver(b);
    system.expect_solved(first);
    for (const int threads : {1, 5}) {
      set_thread_count(threads);
      EXPECT_TRUE(holds(solver(b).x, to_numbers(first.x)));
    }
    set_thread_count(0);
  }
}

struct Count {
  const char* file;
  int64_t plain;  ///< Zero where the default limit comes first.
  int64_t with_jacobi;
};

/// SciPy 1.17's CG to rtol = 1e-8, for x[i] = 1 + i mod 3.
constexpr std::array<Count, 8> scipy_counts = {{
    {"1138_bus.mtx", 2009, 891},
    {"ani4.mtx.gz", 313, 313},
    {"bcsstk13.mtx.gz", 0, 1263},
    {"bcsstk15.mtx.gz", 9257, 519},
    {"bcsstk16.mtx.gz", 283, 195},
    {"mesh3e1.mtx", 23, 21},
    {"nos3.mtx.gz", 251, 212},
    {"nos7.mtx", 1128, 76},
}};

TEST_P(LargeSolve, TakesTheIterationsThatScipyDoes) {
  SKIP_WITHOUT(data_folder(), "SPARSUM_DATA");
  for (const auto& [file, plain, with_jacobi] : scipy_counts) {
    if (with_jacobi > sized(takes_a_sample(device()) ? 100 : INT32_MAX, 100)) continue;
    const SparseMatrix a = read(*data_folder() / "matrices" / file).to(device());
    std::vector<double> x(a.rows());
    for (size_t i = 0; i < x.size(); ++i) x[i] = static_cast<double>(1 + i % 3);
    const Array b = matmul(a, array(x));
    const auto expect = [&](const Preconditioner& preconditioner, int64_t count) {
      // SciPy looks at the plain residual alone, as `atol` does.
      const Solver solver(a, {.preconditioner = preconditioner});
      const SolveResult plainly = solver(b, {.rtol = 0, .atol = 1e-8 * norm(b).item<double>()});
      EXPECT_TRUE(plainly.converged) << file;
      // Without Jacobi, nos7 takes about 1,120 or 1,280 iterations, depending on the last bits of
      // b.
      EXPECT_LE(std::abs(plainly.iterations - count),
                count / (preconditioner.index() == 0 ? 7 : 10))
          << file << ": " << plainly.iterations;
      const SolveResult by_default = solver(b);
      EXPECT_TRUE(by_default.converged) << file;
      EXPECT_LE(by_default.backward_error, 1e-8) << file;
    };
    expect(Jacobi(), with_jacobi);
    if (plain > 0 && plain < sized(INT32_MAX, 200) && !takes_a_sample(device())) expect({}, plain);
  }
}

}  // namespace
}  // namespace sparsum::test
