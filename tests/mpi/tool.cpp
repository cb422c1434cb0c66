// sparsum-mpi, beside the tool for one process.
#include "../../examples/beam.hpp"
#include "cli/cli_shell.hpp"

namespace sparsum::test {
namespace {

using testing::HasSubstr;

Outcome on_three_ranks(const Shell& shell, const std::string& arguments) {
  return shell.run(arguments + " --device cpu", SPARSUM_MPIEXEC " -n 3", SPARSUM_TOOL "-mpi");
}

/// Both tools' reports, with each one's result in a file of this kind.
std::pair<Json, Json> both(const Shell& shell, const std::string& arguments, const char* end) {
  const Outcome outcome =
      on_three_ranks(shell, fmt::format("{} --json -o ranks.{}", arguments, end));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return {Json::parse(outcome.out),
          shell.json(fmt::format("{} --device cpu -o one.{}", arguments, end))};
}

TEST(CliMpi, ProductsMatchOneProcess) {
  const Shell shell;
  const auto [product, expected] = both(shell, "spmv a.mtx --x x.mtx --alpha 2", "mtx");
  EXPECT_EQ(product["ranks"], 3);
  EXPECT_DOUBLE_EQ(product["sum"], expected["sum"]);
  EXPECT_EQ(shell.text("ranks.mtx"), shell.text("one.mtx"));
  for (const char* const operands :
       {"gen:rmat:7 --transpose-a --top-k 5", "c.mtx a.mtx", "a.mtx --transpose-b --dtype int32"}) {
    const auto [ours, theirs] = both(shell, fmt::format("spgemm {} --repeat 1", operands), "mtx");
    EXPECT_EQ(ours["nnz"], theirs["nnz"]);
    EXPECT_EQ(shell.text("ranks.mtx"), shell.text("one.mtx")) << operands;
  }
}

TEST(CliMpi, SpectraMatchOneProcess) {
  const Shell shell;
  for (const char* const job :
       {"eigs gen:poisson:5 -k 1 --which smallest", "svd gen:rmat:7 -k 2 --center --transpose"}) {
    const auto [found, expected] = both(shell, job, "npy");
    EXPECT_NEAR(found["values"][0], expected["values"][0], 1e-10);
    const Array difference =
        add(read_array(shell.path("ranks.npy")), read_array(shell.path("one.npy")), {.beta = -1});
    EXPECT_LT(norm(difference).item<double>(), 1e-6) << job;
  }
}

TEST(CliMpi, IterationsMatchOneProcess) {
  const Shell shell;
  const auto [solved, expected] = both(shell, "solve gen:poisson:8 --jacobi", "npy");
  EXPECT_EQ(solved["iterations"], expected["iterations"]);
  EXPECT_NEAR(solved["sum"], expected["sum"], 1e-8);
  shell.write("p.txt", "3 1\n100 2\n");
  const auto [ranked, wanted] = both(
      shell, "pagerank gen:rmat:7 --undirected --weighted --personalization p.txt --top 5", "csv");
  EXPECT_EQ(ranked["edges"], wanted["edges"]);
  for (int n = 0; n < 5; ++n) {
    EXPECT_EQ(ranked["top"][n]["vertex"], wanted["top"][n]["vertex"]);
    EXPECT_NEAR(ranked["top"][n]["rank"], wanted["top"][n]["rank"], 1e-12);
  }
  EXPECT_EQ(std::ranges::count(shell.text("ranks.csv"), '\n'), 129);
}

TEST(CliMpi, MultigridTakesTheFilesOfOneProcess) {
  const Shell shell;
  const Beam beam(17, 3);
  write(shell.path("k.npz"), beam.stiffness());
  write(shell.path("nodes.npy"), beam.coordinates());
  write(shell.path("scaled.npz"), apply(generate("poisson:12"), "x * (1 + i % 7) * (1 + j % 7)"));
  write(shell.path("null.npy"), apply(Array::full({1728}, 1, DType::float64), "x / (1 + i % 7)"));
  for (const std::string files :
       {"k.npz --coordinates nodes.npy", "scaled.npz --near-null null.npy"}) {
    const auto [solved, expected] = both(shell, "solve " + files, "npy");
    EXPECT_NEAR(solved["iterations"], expected["iterations"], 2) << files;
  }
  const auto [found, expected] =
      both(shell, "eigs k.npz -k 1 --which smallest --coordinates nodes.npy", "npy");
  EXPECT_NEAR(found["values"][0], expected["values"][0], 1e-10);
}

TEST(CliMpi, SearchesAndComponentsMatchOneProcess) {
  const Shell shell;
  shell.write("g.csv", "from,to\nann,bob\nann,cy\ncy,di\nbob,di\nxi,yu\nzed,cy\n");
  for (const char* const job :
       {"bfs g.csv --relabel --source ann --parents", "components g.csv --relabel"}) {
    auto [ours, theirs] = both(shell, job, "csv");
    theirs.erase("seconds");
    for (const auto& item : theirs.items()) EXPECT_EQ(ours[item.key()], item.value());
    EXPECT_EQ(shell.text("ranks.csv"), shell.text("one.csv"));
  }
}

TEST(CliMpi, TakeTheSameFilesAndOptions) {
  const Shell shell;
  shell.write("g.csv", "from|to|km\nann|bob|2\nann|bob|1\nann|cy|5\ncy|ann|5\n");
  const auto [ranked, wanted] =
      both(shell, "pagerank g.csv --separator '|' --relabel --weighted --undirected", "tsv");
  EXPECT_EQ(ranked["top"][1]["vertex"], wanted["top"][1]["vertex"]);
  EXPECT_NEAR(ranked["top"][1]["rank"], wanted["top"][1]["rank"], 1e-12);
  shell.json("generate poisson:4 -o p.mtx.gz --symmetry symmetric");
  const auto [product, expected] =
      both(shell, "spgemm p.mtx.gz --verify reference --repeat 1", "npz");
  EXPECT_EQ(product["verify"], expected["verify"]);
  EXPECT_EQ(shell.text("ranks.npz"), shell.text("one.npz"));
  shell.write("s.svm", "6 1:2\n8 2:4\n");
  EXPECT_NEAR(both(shell, "solve s.svm", "txt").first["sum"], 5, 1e-8);
}

TEST(CliMpi, ReportsHaveTheKeysOfOneProcess) {
  const Shell shell;
  for (const std::string arguments : {"spmv a.mtx --plan", "spgemm a.mtx --transpose-b --count",
                                      "spgemm gen:rmat:5 --verify reference", "solve gen:poisson:4",
                                      "pagerank gen:rmat:5 --undirected"}) {
    const Json ours = Json::parse(on_three_ranks(shell, arguments + " --json").out).flatten();
    const Json theirs = shell.json(arguments + " --device cpu").flatten();
    for (const auto& item : theirs.items())
      EXPECT_TRUE(ours.contains(item.key())) << arguments << item.key();
    EXPECT_EQ(ours.value("/nnz", 0), theirs.value("/nnz", 0));
  }
}

TEST(CliMpi, AFailureIsToldOnce) {
  const Shell shell;
  shell.write("two.txt", "% bip unweighted\n1 2\n2 1\n");
  for (const auto& [arguments, status, message] :
       {std::tuple("spmv none.mtx", 1, "No such file"),
        {"spmv a.mtx --x c.mtx", 1, "length 3"},
        {"solve gen:poisson:9 --max-iterations 2", 1, "did not converge"},
        {"pagerank a.mtx --header yes", 1, "--header does not apply"},
        {"bfs gen:rmat:3 --source 9", 1, "the source 9 is no vertex"},
        {"pagerank two.txt", 1, "marks a bipartite list"},
        {"spmv a.mtx -o a.mtx", 1, "is an input"}}) {
    const Outcome outcome = on_three_ranks(shell, arguments);
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.err.find(message), outcome.err.rfind(message));
  }
}

}  // namespace
}  // namespace sparsum::test
