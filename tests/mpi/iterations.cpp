#include <fmt/core.h>

#include "ranks.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Iterations, test_devices());

TEST_P(Iterations, SolversAgreeWithOneProcess) {
  for (const char* const specification : {"poisson:1", "poisson:7"}) {
    const SparseMatrix whole = generate(specification);
    const DistributedMatrix a = spread(whole, GetParam());
    const DistributedVector b = spread(ramp(a.rows()), a.local_rows(), GetParam());
    for (const SolverOptions& how :
         {SolverOptions{.preconditioner = {}}, SolverOptions{SolverMethod::minres},
          SolverOptions{SolverMethod::bicgstab, Jacobi()},
          SolverOptions{SolverMethod::gmres, {}, 5}}) {
      const SolveResult expected = solve(whole, ramp(a.rows()), how, {.rtol = 1e-10});
      const mpi::SolveResult result = mpi::solve(a, b, how, {.rtol = 1e-10});
      EXPECT_TRUE(result.converged);
      EXPECT_LE(std::abs(result.iterations - expected.iterations), 2);
      EXPECT_TRUE(is_part_of(result.x, expected.x, 1e-8));
      const std::string residual = fmt::format("{:a}", result.residual);
      EXPECT_EQ(residual, from_first(residual));
      EXPECT_EQ(mpi::solve(a, b, how, {.rtol = 1e-10}).x.local().to_vector<double>(),
                result.x.local().to_vector<double>());
    }
  }
}

TEST(Ranks, SolversSeeAsymmetryAndPenaltyRows) {
  const SparseMatrix grid = generate("poisson:5");
  const SparseMatrix whole = add(grid, tril(grid, {-1}), {.beta = 0.5});
  set_entry(whole, 0, 0, 1e30);
  for (const bool transposes : {false, true}) {
    const DistributedMatrix a = transposes ? spread(whole).T() : spread(whole);
    const Array b = matmul(transposes ? whole.T() : whole, ramp(125));
    const mpi::SolveResult result = mpi::solve(a, spread(b, a.local_rows()));
    EXPECT_TRUE(result);
    EXPECT_NE(result.method, SolverMethod::cg);
    EXPECT_TRUE(is_part_of(result.x, ramp(125), 1e-5));
  }
}

TEST(Ranks, PreconditionersWorkOnEachRanksBlock) {
  const SparseMatrix grid = generate("poisson:7");
  const SparseMatrix flow = add(grid, tril(grid), {.beta = 1});
  const auto iterations = [&](const SparseMatrix& whole, const DistributedMatrix& a,
                              const Preconditioner& inverse) {
    const mpi::SolveResult result = mpi::solve(a, spread(matmul(whole, ramp(343)), a.local_rows()),
                                               {SolverMethod::gmres, inverse});
    EXPECT_TRUE(is_part_of(result.x, ramp(343), 1e-6));
    EXPECT_EQ(std::ssize(result.history), result.iterations + 1);
    return result.iterations;
  };
  const DistributedMatrix a = spread(grid);
  const int64_t plain = iterations(grid, a, {});
  for (const Preconditioner& inverse :
       std::vector<Preconditioner>{IncompleteCholesky(), Fsai(), Chebyshev(), CompleteLu()}) {
    EXPECT_LT(iterations(grid, a, inverse), plain);
  }
  EXPECT_LE(iterations(flow.T(), spread(flow).T(), IncompleteLu()),
            iterations(flow.T(), spread(to_csr(flow.T())), IncompleteLu()));
  EXPECT_ERROR(mpi::solve(a, spread(ramp(343), a.local_rows()), {SolverMethod::direct}), value,
               "whole matrix");
}

TEST(Ranks, AllMakeTheSameChoice) {
  const SparseMatrix grid = generate("poisson:7");
  const SparseMatrix hollow = apply(grid, "i == 5 && j == 5 ? 0 : x");
  const SparseMatrix edges = select(grid, "i != j");
  const SparseMatrix floating =
      add(edges, from_diagonal(reduce(edges, {.per = Per::row})), {.beta = -1});
  for (const SparseMatrix& whole :
       {apply(grid, "i == j ? 4 : x"), hollow, add(hollow, tril(hollow)), floating}) {
    const DistributedMatrix a = spread(whole);
    const mpi::SolveResult result = mpi::solve(a, spread(matmul(whole, ramp(343)), a.local_rows()));
    const Array error = add(matmul(a, result.x).local(),
                            spread(matmul(whole, ramp(343)), a.local_rows()).local(), {.beta = -1});
    EXPECT_LT(norm(error).item<double>(), 1e-6) << result.message;
    const std::string choice = fmt::format("{} {}", name_of(result.method), result.iterations);
    EXPECT_EQ(choice, from_first(choice));
  }
  const DistributedMatrix a = spread(floating);
  EXPECT_EQ(mpi::solve(a, spread(ramp(343), a.local_rows())).reason, StopReason::inconsistent);
}

TEST(Ranks, BlockJacobiWorksWhereSomeRanksHaveOneRow) {
  for (const int64_t order : {3, 5}) {
    const IndexRange first{0, order};
    const SparseMatrix whole = extract(generate("poisson:5"), {first, first});
    const DistributedMatrix a = spread(whole);
    const mpi::SolveResult result = mpi::solve(
        a, spread(matmul(whole, ramp(order)), a.local_rows()), {.preconditioner = Jacobi{2}});
    EXPECT_TRUE(is_part_of(result.x, ramp(order), 1e-6));
  }
}

TEST(Ranks, SolversTakeTheirOptions) {
  const DistributedMatrix a = mpi::generate(world(), "poisson:7");
  const DistributedVector b = spread(ramp(a.rows(), DType::complex64), a.local_rows());
  const mpi::SolveResult result =
      mpi::solve(a, b, {.preconditioner = Jacobi{7}, .dtype = DType::complex64});
  EXPECT_TRUE(is_part_of(
      result.x,
      solve(generate("poisson:7"), ramp(343, DType::complex64)).x.astype(DType::complex64), 1e-3));
  EXPECT_EQ(mpi::solve(a, b, {}, {.rtol = 1e-4, .guess = result.x.local()}).iterations, 0);

  SolveOptions options;
  if (is_last()) options.callback = [](int64_t iterations, double) { return iterations < 3; };
  const mpi::SolveResult stopped = mpi::solve(a, b, {}, options);
  EXPECT_EQ(std::pair(stopped.reason, stopped.iterations),
            std::pair(StopReason::callback, int64_t{3}));
}

TEST_P(Iterations, PagerankAgreesWithOneProcess) {
  for (const char* const specification : {"rmat:0", "rmat:8"}) {
    const SparseMatrix whole = generate(specification);
    const DistributedMatrix a = spread(whole, GetParam());
    EXPECT_TRUE(is_part_of(mpi::pagerank(a, {.iterations = 12}),
                           graph::pagerank(whole, {.iterations = 12}), 1e-12));
    const Array jumps = ramp(a.rows());
    const Array own = spread(jumps, a.local_rows(), GetParam()).local();
    EXPECT_TRUE(is_part_of(
        mpi::pagerank(a, {.tolerance = 1e-12, .personalization = own, .weighted = true}),
        graph::pagerank(whole, {.tolerance = 1e-12, .personalization = jumps, .weighted = true}),
        1e-8));
  }
}

/// A path through all vertices that jumps between the ranks, and is cut after every 100 edges.
SparseMatrix scattered_paths() {
  constexpr int32_t vertices = 331;
  std::vector<int32_t> from;
  std::vector<int32_t> to;
  for (int32_t step = 1; step < vertices; ++step) {
    if (step % 100 == 0) continue;
    from.push_back((step - 1) * 127 % vertices);
    to.push_back(step * 127 % vertices);
  }
  return SparseMatrix::from_coo({vertices, vertices}, Array(from), Array(to));
}

TEST_P(Iterations, SearchesAndComponentsAgreeWithOneProcess) {
  for (const SparseMatrix& whole :
       {generate("rmat:0"), generate("rmat:8"), generate("uniform:300:1"), generate("poisson:5"),
        scattered_paths()}) {
    const DistributedMatrix stored = spread(whole, GetParam());
    for (const auto& [a, same] : {std::pair(stored, whole), {stored.T(), whole.T()}}) {
      EXPECT_TRUE(is_part_of(mpi::components(a), graph::components(same).astype(DType::int64)));
      const int64_t source = a.rows() / 2;
      const mpi::BfsResult found = mpi::bfs(a, source, {.parents = true});
      const graph::BfsResult wanted = graph::bfs(same, source, {.parents = true});
      EXPECT_TRUE(is_part_of(found.levels, wanted.levels.astype(DType::int64)));
      EXPECT_TRUE(is_part_of(found.parents.value(), wanted.parents.value().astype(DType::int64)));
    }
    EXPECT_ERROR(mpi::bfs(stored, whole.rows()), index, "bfs: the source");
  }
}

}  // namespace
}  // namespace sparsum::test
