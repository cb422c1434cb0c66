// `sparsum eigs` and `sparsum svd`.
#include "cli/cli_shell.hpp"

namespace sparsum::test {
namespace {

auto is_about(const std::vector<double>& expected) {
  return testing::Pointwise(testing::DoubleNear(1e-12), expected);
}

std::vector<double> numbers_in(const Shell& shell, const char* name) {
  return read_array(shell.path(name)).to_vector<double>();
}

TEST(CliEigs, ChoosesTheSolverAndWrites) {
  const Shell shell;
  shell.write("s.mtx", "coordinate real", "2 2 4\n1 1 5\n1 2 2\n2 1 2\n2 2 2\n");
  shell.write("m.mtx", "coordinate real", "2 2 2\n1 1 4\n2 2 4\n");
  shell.write("r.mtx", "coordinate real", "2 2 2\n1 2 -3\n2 1 3\n");
  const Json modes = shell.json(
      "eigs s.mtx --mass m.mtx --which smallest -k 2 --device cpu -o x.npy --values-output w.csv");
  EXPECT_THAT(modes["values"].get<std::vector<double>>(), is_about({0.25, 1.5}));
  EXPECT_THAT(numbers_in(shell, "w.csv"), is_about({0.25, 1.5}));
  const double unit = 0.5 / std::sqrt(5.0);
  EXPECT_THAT(numbers_in(shell, "x.npy"), is_about({-unit, 2 * unit, 2 * unit, unit}));
  EXPECT_THAT(
      shell.json("eigs r.mtx -k 2 --device cpu")["imaginary_parts"].get<std::vector<double>>(),
      is_about({3, -3}));
  shell.expect_failure(1, "eigs r.mtx -k 2 -o v.csv --values-output z.npy", "omplex");
  EXPECT_FALSE(std::filesystem::exists(shell.path("z.npy")));
  EXPECT_THAT(shell.run("eigs s.mtx -k 1 --near 2 --device cpu").out,
              testing::ContainsRegex("values +1.000000000 +residual"));
}

TEST(CliEigs, FailuresLoseNothing) {
  const Shell shell;
  shell.write("old.csv", "1\n");
  const Outcome outcome =
      shell.run("eigs gen:poisson:12 --max-iterations 1 --device cpu -o old.csv");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("did not converge"));
  EXPECT_EQ(shell.text("old.csv"), "1\n");
  shell.expect_failure(1, "eigs a.mtx", "must be square");
  shell.expect_failure(1, "eigs gen:poisson:2 -k 9", "from 1 to 8");
  shell.expect_failure(2, "eigs gen:poisson:2 --near 1 --which largest", "excludes");
  for (const char* const overwriting :
       {"eigs gen:poisson:2 --mass x.mtx -o x.mtx",
        "solve gen:poisson:2 --near-null x.mtx -o x.mtx", "svd a.mtx -k 1 --vt-output a.mtx",
        "svd a.mtx -k 1 -o u.npy --scores-output u.npy"})
    EXPECT_EQ(shell.run(overwriting).status, 1) << overwriting;
  EXPECT_EQ(numbers_in(shell, "x.mtx").size(), 3);
}

TEST(CliSvd, FindsPrincipalComponents) {
  const Shell shell;
  shell.write("p.mtx", "coordinate integer", "2 4 5\n1 1 1\n1 2 3\n1 3 5\n1 4 3\n2 4 2\n");
  const Json report = shell.json(
      "svd p.mtx --transpose --center -k 1 --device cpu --scores-output s.npy --vt-output v.npy");
  EXPECT_NEAR(report["explained_variance_ratio"][0].get<double>(), 8.0 / 11, 1e-12);
  EXPECT_THAT(numbers_in(shell, "s.npy"), is_about({-2, 0, 2, 0}));
  EXPECT_THAT(numbers_in(shell, "v.npy"), is_about({1, 0}));
}

}  // namespace
}  // namespace sparsum::test
