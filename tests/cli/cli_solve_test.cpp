// `sparsum solve`.
#include "cli/cli_shell.hpp"

namespace sparsum::test {
namespace {

using testing::HasSubstr;

TEST(CliSolve, SolvesAndWrites) {
  const Shell shell;
  shell.write("s.mtx", "coordinate real", "2 2 3\n1 1 2\n1 2 1\n2 2 4\n");
  shell.write("b.mtx", "array real", "2 1\n4\n8\n");
  const std::string system = "solve s.mtx --rhs b.mtx --device cpu --method ";
  const Json report = shell.json(system + "gmres --block-jacobi 2 -o x.npy");
  EXPECT_EQ(report["converged"], true);
  EXPECT_EQ(report["iterations"], 1);
  EXPECT_NEAR(report["sum"].get<double>(), 3, 1e-12);
  EXPECT_EQ(shell.json(system + "bicgstab --guess x.npy")["iterations"], 0);
  EXPECT_EQ(shell.json(system + "gmres --preconditioner jacobi:block_size=2")["iterations"], 1);
  shell.expect_failure(2, system + "gmres --preconditioner jacobi:size=2", "jacobi:block_size=1");
}

TEST(CliSolve, ShowsProgressAndFailsUnlessConverged) {
  const Shell shell;
  const Outcome outcome = shell.run("solve gen:poisson:9 --device cpu --max-iterations 3 --json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(Json::parse(outcome.out)["reason"], "iteration_limit");
  EXPECT_THAT(outcome.err, HasSubstr("iteration       1  residual "));
  EXPECT_THAT(outcome.err, HasSubstr("did not converge"));
  shell.expect_failure(1, "solve a.mtx", "must be square");
  shell.expect_failure(1, "solve gen:poisson:2 --rhs x.mtx", "b must be a vector of length 8");
  shell.expect_failure(2, "solve gen:poisson:2 --method lu",
                       "lu not in {auto,bicgstab,cg,direct,fgmres,gmres,minres}");
  shell.expect_failure(2, "solve gen:poisson:2 --restart 3", "--restart requires --method gmres");
}

TEST(CliSolve, ShowsItsChoiceAndPlots) {
  const Shell shell;
  const Outcome outcome = shell.run("solve gen:poisson:20 --device cpu --plot");
  EXPECT_THAT(outcome.out, testing::ContainsRegex("method +cg with jacobi"));
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("1e0 ┤•"), HasSubstr("1e-8 ┤  ")));
  const Json report = shell.json("solve gen:poisson:2 --device cpu --plot");
  EXPECT_EQ(report["method"], "direct");
  EXPECT_EQ(report["history"].size(), 2);
}

TEST(CliSolve, ShowsTheLevelsOfMultigrid) {
  const Shell shell;
  const Outcome outcome = shell.run("solve gen:poisson:10 --device cpu --preconditioner multigrid");
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("hierarchy +Multigrid in float32\n +level +rows"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex(" 0 +1000 +6400 +6.4 +aggregation\n"));

  shell.write("nodes.csv", "x,y\n0,0\n1,0\n0,1\n1,1\n");
  shell.write("modes.mtx", "array real", "8 1\n1\n1\n1\n1\n2\n2\n2\n2\n");
  const std::string job = "solve gen:poisson:2 --device cpu ";
  EXPECT_THAT(shell.json(job + "--coordinates nodes.csv")["hierarchy"].get<std::string>(),
              HasSubstr("nodes with 2 unknowns, for 3 near-null vectors"));
  EXPECT_EQ(shell.json(job + "--near-null modes.mtx")["preconditioner"], "multigrid");
  shell.expect_failure(1, job + "--near-null modes.mtx --preconditioner fsai", "only multigrid");
  shell.expect_failure(1, "solve gen:poisson:4 --coordinates nodes.csv", "each of the 32 nodes");
}

TEST(CliSolve, TakesColumnsTrianglesAndAnyShape) {
  const Shell shell;
  shell.write("s.mtx", "coordinate real", "2 2 3\n1 1 2\n1 2 1\n2 2 4\n");
  shell.write("b.mtx", "array real", "2 2\n4\n8\n2\n0\n");
  shell.write("b.csv", "4,2\n8,0\n");
  const auto sum = [&](const std::string& arguments) {
    return shell.json(arguments + " --device cpu")["sum"].get<double>();
  };
  EXPECT_EQ(sum("solve s.mtx --rhs b.mtx -o x.npy"), 4);
  EXPECT_EQ(read_array(shell.path("x.npy")).to_vector<double>(), (std::vector<double>{1, 1, 2, 0}));
  EXPECT_EQ(sum("solve s.mtx --rhs b.csv --columns-rhs 0,1"), 4);
  shell.expect_failure(1, "solve s.mtx --rhs b.csv", "--columns-rhs");
  EXPECT_EQ(sum("solve s.mtx --rhs b.mtx --triangle lower"), 5);
  EXPECT_EQ(sum("solve s.mtx --rhs b.mtx --triangle upper --unit-diagonal"), 6);
  EXPECT_NEAR(sum("lstsq a.mtx"), 0.85, 1e-9);
  EXPECT_NEAR(sum("lstsq a.mtx --damp 2"), 1.0 / 3 + 0.2, 1e-9);
}

TEST(CliSolve, OrdersAMatrix) {
  const Shell shell;
  shell.write("s.mtx", "coordinate real", "3 3 2\n1 3 1\n3 2 1\n");
  const Json report = shell.json("order s.mtx -o order.npy --matrix-output p.mtx");
  EXPECT_EQ(report["bandwidth_before"], 2);
  EXPECT_EQ(report["bandwidth_after"], 1);
  EXPECT_EQ(read_array(shell.path("order.npy")).to_vector<int64_t>()[1], 2);
  EXPECT_EQ(read(shell.path("p.mtx")).nnz(), 2);
  shell.expect_failure(1, "order s.mtx --matrix-output s.mtx", "s.mtx");
}

}  // namespace
}  // namespace sparsum::test
