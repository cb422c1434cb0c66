#include "../../examples/beam.hpp"
#include "ranks.hpp"

namespace sparsum::test {
namespace {

using testing::HasSubstr;

TEST_ON(SpreadMultigrid, test_devices());

/// Solves on all ranks and in one process, and returns the ranks' table of levels.
std::string compared(const SparseMatrix& whole, const DistributedMatrix& a, const Multigrid& alone,
                     const Multigrid& own) {
  const Array b = matmul(whole, ramp(a.rows(), *whole.dtype()));
  const SolveResult expected = solve(whole, b, {.preconditioner = alone}, {.rtol = 1e-10});
  const mpi::SolveResult result = mpi::solve(a, spread(b, a.local_rows(), a.device()),
                                             {.preconditioner = own}, {.rtol = 1e-10});
  EXPECT_TRUE(result.converged) << result.message;
  EXPECT_LE(std::abs(result.iterations - expected.iterations), 2)
      << result.hierarchy << expected.hierarchy;
  EXPECT_TRUE(is_part_of(result.x, expected.x, 1e-5));
  EXPECT_EQ(result.hierarchy, from_first(result.hierarchy));
  return result.hierarchy;
}

std::string compared(const SparseMatrix& whole, const Multigrid& description = {},
                     Device device = {}) {
  return compared(whole, spread(whole, device), description, description);
}

TEST_P(SpreadMultigrid, TakesTheIterationsOfOneProcess) {
  if (GetParam() != Device() && !is_thorough())
    GTEST_SKIP() << "each rank would compile every kernel";
  const SparseMatrix grid = generate("poisson:12");
  compared(grid, {}, GetParam());
  EXPECT_THAT(compared(add(grid, tril(grid), {.beta = 9}), {}, GetParam()), HasSubstr("classical"));
}

TEST(Ranks, MultigridTakesAwkwardMatrices) {
  const SparseMatrix grid = generate("poisson:9");
  compared(generate("poisson:1"));
  compared(identity(100));
  compared(add(grid, identity(grid.rows()), {.beta = std::complex(0.0, 0.1)}));
  compared(apply(grid, "i == j ? 204 : (abs(i - j) == 1 ? -100 : x)"));
  const SparseMatrix flow = add(grid, tril(grid));
  compared(flow.T(), spread(flow).T(), {}, {});
  const DistributedMatrix hollow = spread(apply(grid, "i == 700 && j == 700 ? 0 : x"));
  EXPECT_ERROR(
      mpi::solve(hollow, spread(ramp(729), hollow.local_rows()), {.preconditioner = Multigrid()}),
      value, "row 700");
}

TEST(Ranks, MultigridIsTheSameOnAllOrEachRanksOwn) {
  const SparseMatrix grid = generate("poisson:9");
  const DistributedMatrix a = spread(grid);
  const DistributedVector b = spread(ramp(729), a.local_rows());
  const IndexRange own{a.local_rows().begin, a.local_rows().end};
  const SparseMatrix block = extract(grid, {own, own});
  EXPECT_TRUE(
      mpi::solve(a, b, {.preconditioner = Multigrid{.matrix = is_last() ? tril(block) : block}}));
  if (world().size() == 1) return;
  EXPECT_ERROR(mpi::solve(a, b, {.preconditioner = Multigrid{.sweeps = is_last() ? 1 : 2}}), value,
               "same options");
}

TEST(Ranks, MultigridKeepsLargeLevelsSpreadAndGathersSmallOnes) {
  const std::string table = compared(generate("poisson:32"), {.coarsening = "classical"});
  if (world().size() == 1) return;
  EXPECT_THAT(table, testing::ContainsRegex("\n +1 +[0-9 .]+ " + std::to_string(world().size()) +
                                            "  classical"));
  EXPECT_THAT(table, HasSubstr("      1  dense inverse\ngrid complexity"));
  compared(generate("poisson:38"));
}

TEST(Ranks, MultigridTakesNodesThatTwoRanksShare) {
  const Beam beam(17, 3);
  const SparseMatrix whole = beam.stiffness();
  const DistributedMatrix a = spread(whole);
  const auto [begin, end] = a.local_rows();
  compared(whole, a, {.coordinates = beam.coordinates()},
           {.coordinates = beam.coordinates().slice(begin / 3, (end + 2) / 3)});
}

}  // namespace
}  // namespace sparsum::test
