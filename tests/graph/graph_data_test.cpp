// Public graphs, against the answers of SciPy and of LDBC Graphalytics.
#include <map>
#include <set>

#include "graph/graph_checks.hpp"
#include "support/expected.hpp"

namespace sparsum::test {
namespace {

TEST_ON(PublicGraphs, test_devices());

void expect_answers(const SparseMatrix& a, const Expected& expected) {
  EXPECT_EQ(graph::triangles(a).total, std::stol(expected.triangles));
  const auto labels = graph::components(a).to_vector<int32_t>();
  EXPECT_EQ(std::set(labels.begin(), labels.end()).size(), std::stol(expected.components));
  const auto levels = graph::bfs(a, 0).levels.to_vector<int32_t>();
  EXPECT_EQ(a.rows() - std::ranges::count(levels, -1), std::stol(expected.bfs_reached));
  EXPECT_EQ(std::ranges::max(levels), std::stol(expected.bfs_max_level));
}

TEST_P(PublicGraphs, LargeOnesGiveTheirAnswers) {
  const auto folder = data_folder();
  SKIP_WITHOUT(folder, "the test data that SPARSUM_DATA names");
  int tested = 0;
  for (const Expected& expected : expected_in(*folder)) {
    const bool is_read =
        expected.file.starts_with("graphs/") ||
        (expected.file.starts_with("matrices/") && expected.file.find(".mtx") != std::string::npos);
    if (!is_read || expected.triangles == "-") continue;
    if (std::cmp_greater(file_size(*folder / expected.file), sized(INT32_MAX, 120'000))) continue;
    SCOPED_TRACE(expected.file);
    expect_answers(read(*folder / expected.file).to(device()), expected);
    ++tested;
  }
  EXPECT_GT(tested, sized(25, 5));
}

/// One of LDBC's graphs and outputs. Its vertices are those that the output lists.
class Ldbc {
 public:
  Ldbc(const std::filesystem::path& input, const std::filesystem::path& output, bool both_ways) {
    std::ifstream answers(output);
    for (std::string id, value; answers >> id >> value;) answers_[std::stol(id)] = std::stod(value);
    graph.vertices = static_cast<int32_t>(answers_.size());
    // An ".e" file has an edge and its weight on each line, and any other an adjacency list.
    std::ifstream lines(input);
    for (std::string line; std::getline(lines, line);) {
      std::istringstream fields(line);
      int64_t from = 0;
      fields >> from;
      double weight = 1;
      for (int64_t to = 0; fields >> to && (input.extension() != ".e" || fields >> weight);) {
        graph.edges.push_back({vertex(from), vertex(to), weight});
        if (both_ways) graph.edges.push_back({vertex(to), vertex(from), weight});
      }
    }
  }

  int32_t vertex(int64_t id) const {
    return static_cast<int32_t>(std::distance(answers_.begin(), answers_.find(id)));
  }

  /// `translate` turns LDBC's value into ours.
  void expect(const Array& result, double tolerance,
              const std::function<double(double)>& translate = std::identity()) const {
    const auto found = result.to_vector<double>();
    ASSERT_GT(found.size(), 4);
    for (const auto& [id, answer] : answers_) {
      const double wanted = translate(answer);
      if (found[vertex(id)] == wanted) continue;
      EXPECT_LT(std::abs(found[vertex(id)] / wanted - 1), tolerance) << "at " << id;
    }
  }

  HostGraph graph;

 private:
  std::map<int64_t, double> answers_;
};

TEST_P(PublicGraphs, GiveTheOutputsOfLdbc) {
  const auto folder = data_folder();
  SKIP_WITHOUT(folder, "the test data that SPARSUM_DATA names");
  const auto load = [&](const std::string& input, const std::string& output) {
    return Ldbc(*folder / "ldbc" / input, *folder / "ldbc" / output,
                input.find("undir") != std::string::npos);
  };
  const auto bfs = [&](const Ldbc& test, int64_t source) {
    test.expect(graph::bfs(test.graph.matrix(device()), test.vertex(source)).levels, 0,
                [](double level) { return level > 1e18 ? -1 : level; });
  };
  const auto sssp = [&](const Ldbc& test, int64_t source) {
    test.expect(graph::sssp(test.graph.matrix(device()), test.vertex(source)), 1e-12);
  };
  // The tolerance is LDBC's own.
  const auto pagerank = [&](const Ldbc& test, int64_t iterations) {
    test.expect(graph::pagerank(test.graph.matrix(device()), {.iterations = iterations}), 1e-4);
  };
  const auto components = [&](const Ldbc& test) {
    test.expect(graph::components(test.graph.matrix(device())), 0,
                [&](double id) { return test.vertex(static_cast<int64_t>(id)); });
  };
  const auto labels = [&](const Ldbc& test, int64_t iterations) {
    test.expect(graph::label_propagation(test.graph.matrix(device()), {iterations}), 0,
                [&](double id) { return test.vertex(static_cast<int64_t>(id)); });
  };
  const auto clustering = [&](const Ldbc& test) {
    test.expect(graph::clustering(test.graph.matrix(device())), 1e-4);
  };

  labels(load("cdlp/dir-input", "cdlp/dir-output"), 5);
  clustering(load("lcc/dir-input", "lcc/dir-output"));
  clustering(load("lcc/undir-input", "lcc/undir-output"));
  bfs(load("bfs/dir-input", "bfs/dir-output"), 1);
  sssp(load("sssp/dir-input.e", "sssp/dir-output"), 1);
  pagerank(load("pr/undir-input", "pr/undir-output"), 26);
  components(load("wcc/undir-input", "wcc/undir-output"));
  for (const auto& [kind, source] : {std::pair{"directed", 1}, {"undirected", 2}}) {
    const std::string name = std::string("example/example-") + kind;
    SCOPED_TRACE(name);
    bfs(load(name + ".e", name + "-BFS"), source);
    sssp(load(name + ".e", name + "-SSSP"), source);
    pagerank(load(name + ".e", name + "-PR"), 2);
    components(load(name + ".e", name + "-WCC"));
    labels(load(name + ".e", name + "-CDLP"), 2);
    clustering(load(name + ".e", name + "-LCC"));
  }
}

}  // namespace
}  // namespace sparsum::test
