// The commands on graphs: what they read, print and write.
#include "cli/cli_shell.hpp"

namespace sparsum::test {
namespace {

using testing::HasSubstr;

/// A triangle with a tail, and an edge apart.
constexpr std::string_view friends =
    "from,to,km\nann,bob,2\nann,cy,5\ncy,bob,-4\nbob,\"Doe, J\",0.5\nxi,yu,1\n";

/// The file that a command writes.
std::string table_of(const Shell& shell, const std::string& arguments) {
  const Outcome outcome = shell.run(arguments + " -o table.csv");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return shell.text("table.csv");
}

TEST(CliPaths, AreSummedInTheTypeAskedFor) {
  const Shell shell;
  shell.write("g.txt", "0 1 16777216\n1 2 1\n");
  EXPECT_EQ(shell.json("sssp g.txt --source 0 --device cpu")["max_distance"], 16777217);
  EXPECT_EQ(shell.json("sssp g.txt --source 0 --device cpu --dtype float32")["max_distance"],
            16777216);
}

TEST(CliPaths, CombineTheWeightsOfARepeatedEdge) {
  const Shell shell;
  shell.write("g.txt", "0 1 4\n0 1 1\n0 1 8\n0 1 2\n");
  ASSERT_EQ(shell.run("generate uniform:9:4 -o u.mtx").status, 0);
  for (const auto& [name, weight] :
       {std::pair("plus", 15), {"min", 1}, {"max", 8}, {"first", 4}, {"last", 2}}) {
    const std::string how = fmt::format(" --device cpu --combine {}", name);
    EXPECT_EQ(shell.json("sssp g.txt --source 0" + how)["max_distance"], weight);
    EXPECT_EQ(table_of(shell, "pagerank gen:uniform:9:4 --weighted --undirected" + how),
              table_of(shell, "pagerank u.mtx --weighted --undirected" + how));
  }
  shell.expect_failure(2, "pagerank g.txt --combine plus", "requires --weighted");
}

TEST(CliRanks, HaveTheTypeAskedFor) {
  const Json found = Shell().json("pagerank gen:rmat:4 --device cpu --dtype float32");
  const double rank = found["top"][0]["rank"];
  EXPECT_EQ(found["dtype"], "float32");
  EXPECT_EQ(rank, static_cast<float>(rank));
}

TEST_ON(CliGraph, test_devices());

TEST_P(CliGraph, EachCommandAnswersInTheUsersIds) {
  const Shell shell;
  shell.write("g.csv", friends);
  const auto check = [&](const std::string& command, const Json& keys, const std::string& table) {
    SCOPED_TRACE(command);
    const Json report = shell.json(
        fmt::format("{} g.csv --relabel -o v.csv --device {}", command, device().name()));
    EXPECT_EQ(report["device"], device().name());
    EXPECT_GT(report["seconds"].get<double>(), 0);
    for (const auto& [key, value] : keys.items()) EXPECT_EQ(report.at(key), value) << key;
    EXPECT_EQ(shell.text("v.csv"), table);
  };
  check("bfs --source cy --parents",
        {{"source", "cy"}, {"reached", 3}, {"max_level", 2}, {"level_sizes", {1, 1, 1}}},
        "vertex,level,parent\n\"Doe, J\",2,bob\nann,-1,\nbob,1,cy\ncy,0,cy\nxi,-1,\nyu,-1,\n");
  check("bfs --source 'Doe, J' --undirected", {{"edges", 10}, {"level_sizes", {1, 1, 2}}},
        "vertex,level\n\"Doe, J\",0\nann,2\nbob,1\ncy,2\nxi,-1\nyu,-1\n");
  check("sssp --source ann", {{"reached", 4}, {"farthest", "cy"}, {"max_distance", 5}},
        "vertex,distance\n\"Doe, J\",1.5\nann,0\nbob,1\ncy,5\nxi,inf\nyu,inf\n");
  check("triangles", {{"triangles", 1}},
        "vertex,triangles\n\"Doe, J\",0\nann,1\nbob,1\ncy,1\nxi,0\nyu,0\n");
  check("components",
        R"({"components": 2, "largest": [{"component": "Doe, J", "size": 4},
                                         {"component": "xi", "size": 2}]})"_json,
        "vertex,component\n\"Doe, J\",\"Doe, J\"\nann,\"Doe, J\"\nbob,\"Doe, J\"\ncy,\"Doe, J\"\n"
        "xi,xi\nyu,xi\n");
  check("sssp --source ann --source xi --parents", {{"source", {"ann", "xi"}}, {"reached", 6}},
        "vertex,distance,parent\n\"Doe, "
        "J\",1.5,bob\nann,0,ann\nbob,1,cy\ncy,5,ann\nxi,0,xi\nyu,1,xi\n");
  check("distances --source xi --source 'Doe, J'", {{"dtype", "float64"}},
        "vertex,xi,\"Doe, J\"\n\"Doe, "
        "J\",inf,0\nann,inf,inf\nbob,inf,inf\ncy,inf,inf\nxi,0,inf\nyu,1,inf\n");
  check("forest", {{"trees", 2}, {"sum", -0.5}},
        "source,target,weight\n\"Doe, J\",bob,0.5\nann,bob,2\nbob,cy,-4\nxi,yu,1\n");
  check("components --strong", {{"components", 6}},
        "vertex,component\n\"Doe, J\",\"Doe, J\"\nann,ann\nbob,bob\ncy,cy\nxi,xi\nyu,yu\n");
  check("cores", {{"max_core", 2}, {"max_core_size", 3}},
        "vertex,core\n\"Doe, J\",1\nann,2\nbob,2\ncy,2\nxi,1\nyu,1\n");
  check("clustering", Json::object(),
        "vertex,clustering\n\"Doe, J\",0\nann,0.5\nbob,0.16666666666666666\ncy,0.5\nxi,0\nyu,0\n");
  check("betweenness --top 1",
        R"({"sources": 6, "top": [{"vertex": "bob", "betweenness": 2}]})"_json,
        "vertex,betweenness\n\"Doe, J\",0\nann,0\nbob,2\ncy,0\nxi,0\nyu,0\n");
  check("communities --unweighted --resolution 0", {{"communities", 2}, {"modularity", 1}},
        "vertex,community\n\"Doe, J\",\"Doe, J\"\nann,\"Doe, J\"\nbob,\"Doe, J\"\ncy,\"Doe, "
        "J\"\nxi,xi\nyu,xi\n");
  check("label-propagation --iterations 1", {{"communities", 5}},
        "vertex,community\n\"Doe, J\",bob\nann,bob\nbob,\"Doe, J\"\ncy,ann\nxi,yu\nyu,xi\n");
  shell.write("p.csv", "ann,1\n");
  check("pagerank --personalization p.csv --damping 0 --top 0", {{"top", Json::array()}},
        "vertex,rank\n\"Doe, J\",0\nann,1\nbob,0\ncy,0\nxi,0\nyu,0\n");
}

TEST(CliGraphs, PrintASummary) {
  const Shell shell;
  shell.write("g.csv", friends);
  EXPECT_THAT(
      shell.run("bfs g.csv --relabel --source ann").out,
      HasSubstr("reached     4 of 6 vertices (66.7%)\nlast level  2\nby level    1  2  1\n"));
  EXPECT_THAT(shell.run("sssp g.csv --relabel --source ann").out,
              HasSubstr("farthest  cy, at a distance of 5\n"));
  EXPECT_THAT(shell.run("components g.csv --relabel").out,
              HasSubstr("2 of 6 vertices (33.3%), with vertex xi\n"));
  EXPECT_THAT(shell.run("pagerank g.csv --relabel --damping 0 --top 2").out,
              HasSubstr("top ranks  0.166667     Doe, J\n           0.166667     ann\ntime"));
  EXPECT_THAT(shell.run("bfs gen:stencil7:10 --source 0").out,
              HasSubstr("63  69  ... (at most 75, at level 13)\n"));
}

TEST(CliGraphs, TakeGeneratorsAndEmptyGraphs) {
  const Shell shell;
  const Json directed = shell.json("bfs gen:uniform:100:1 --source 0");
  const Json undirected = shell.json("bfs gen:uniform:100:1 --source 0 --undirected");
  EXPECT_EQ(directed["device"], Device::best().name());
  EXPECT_GT(undirected["reached"], directed["reached"]);
  shell.write("none.mtx", "coordinate pattern", "0 0 0\n");
  EXPECT_EQ(shell.json("components none.mtx --relabel")["components"], 0);
  EXPECT_EQ(table_of(shell, "pagerank none.mtx"), "vertex,rank\n");
  for (const std::string command :
       {"forest", "betweenness", "cores", "clustering", "communities", "label-propagation"}) {
    EXPECT_EQ(std::ranges::count(table_of(shell, command + " none.mtx"), '\n'), 1) << command;
  }
}

TEST(CliGraphs, LongIdsSurviveJson) {
  const Shell shell;
  shell.write("short.txt", "-5 9007199254740991\n");
  EXPECT_EQ(shell.json("sssp short.txt --relabel --source -5")["farthest"], 9007199254740991);
  EXPECT_EQ(table_of(shell, "components short.txt --relabel"),
            "vertex,component\n-5,-5\n9007199254740991,-5\n");
  shell.write("long.txt", "18446744073709551615 3\n");
  const Json report = shell.json("sssp long.txt --relabel --source 18446744073709551615");
  EXPECT_EQ(report["source"], "18446744073709551615");
  EXPECT_EQ(report["farthest"], "3");
}

TEST(CliGraphs, NamesStayText) {
  const Shell shell;
  shell.write("g.csv", "=A1,+b\n-c,-5\n=A1,\"@d \"\"e\"\"\"\n");
  EXPECT_EQ(table_of(shell, "triangles g.csv --relabel"),
            "vertex,triangles\n'+b,0\n-5,0\n'-c,0\n'=A1,0\n\"'@d \"\"e\"\"\",0\n");

  shell.write("g.csv", "Zoë,\x1B[2J\nZoë,caf\xE9\n");
  const std::string out = shell.run("pagerank g.csv --relabel").out;
  for (const char* const name : {" Zoë\n", " \"\\x1b[2J\"\n", " \"caf\\xe9\"\n"}) {
    EXPECT_THAT(out, HasSubstr(name));
  }
  EXPECT_EQ(shell.json("pagerank g.csv --relabel")["top"][1]["vertex"], "caf\uFFFD");
  EXPECT_THAT(shell.run("pagerank g.csv --relabel --json").out, HasSubstr("Zo\\u00eb"));
}

TEST(CliGraphs, PagerankJumpsAsAFileSays) {
  const Shell shell;
  shell.write("g.csv", "a,=b,3\na,\"c, \"\"d\"\"\",1\n");
  const std::string command = "pagerank g.csv --relabel --personalization p.csv";
  const std::string table = "vertex,rank\n'=b,0.5\na,0.25\n\"c, \"\"d\"\"\",0.25\n";
  for (const char* const jumps :
       {table.c_str(), "\uFEFF# Jumps\r\n=b;1\r\n\r\na;1\rc, \"d\" ; \"1\";\n=b;1"}) {
    shell.write("p.csv", jumps);
    EXPECT_EQ(table_of(shell, command + " --damping 0"), table);
  }

  // Every jump ends at a, which so has two thirds. Of the half that leaves it, b gets three
  // quarters.
  shell.write("p.csv", "a 1");
  const Json second = shell.json(command + " --damping 0.5 --weighted --tolerance 1e-13")["top"][1];
  EXPECT_EQ(second["vertex"], "=b");
  EXPECT_NEAR(second["rank"].get<double>(), 0.25, 1e-12);

  for (const auto& [text, message] :
       {std::pair{"a,1\nz,1\n", "p.csv, line 2: z is no vertex"},
        {"a,1\na,much\n", "p.csv, line 2: the weight \"much\" is not a number"},
        {"a,-1\n", "a weight of 0 or more, found -1"},
        {"a,0\n", "adds up to 0"}}) {
    shell.write("p.csv", text);
    shell.expect_failure(1, command, message);
  }
  shell.expect_failure(1, command + "x", "cannot read p.csvx: No such file");
}

TEST(CliGraphs, BadInputExitsWithOne) {
  const Shell shell;
  shell.write("g.csv", friends);
  shell.write("gaps.txt", "10 30\n");
  shell.expect_failure(1, "bfs gaps.txt --source 31",
                       "31 is no vertex; the graph has 31, from 0 to 30");
  shell.expect_failure(1, "bfs gaps.txt --source -1", "the source -1 is no vertex");
  shell.expect_failure(1, "sssp gaps.txt --source 20 --relabel", "the graph has 2, from 10 to 30");
  shell.expect_failure(1, "bfs g.csv --source Ann --relabel", "the source Ann is no vertex");
  shell.expect_failure(1, "triangles g.csv", "relabel");
  shell.expect_failure(1, "components a.mtx", "a graph is a square matrix");
  shell.expect_failure(1, "pagerank g.csv --relabel --weighted", "from vertex cy to vertex bob");
  shell.expect_failure(1, "sssp g.csv --relabel --undirected --source ann -o v.csv",
                       "negative cycle");
  EXPECT_FALSE(std::filesystem::exists(shell.path("v.csv")));
  shell.expect_failure(1, "components gaps.txt -o absent/v.csv", "cannot write absent/v.csv");
}

TEST(CliGraphs, BadUsageExitsWithTwo) {
  const Shell shell;
  shell.expect_failure(2, "bfs g.csv", "--source is required");
  shell.expect_failure(2, "bfs g.csv --source 0 --source 1", "--source");
  shell.expect_failure(2, "betweenness g.csv --source 0 --samples 1", "excludes");
  shell.expect_failure(2, "pagerank g.csv --damping nan", "is not a number from 0 to 1");
  shell.expect_failure(2, "pagerank g.csv --tolerance 0", "is not a number above 0");
  shell.expect_failure(2, "pagerank g.csv --top -1", "is not a whole number of 0 or more");
  shell.expect_failure(2, "pagerank g.csv --tolerance 1e-3 --iterations 5", "excludes");
}

}  // namespace
}  // namespace sparsum::test
