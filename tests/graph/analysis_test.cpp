// The algorithms that describe the structure of a graph, on each shape of graph.
#include "graph/analysis_checks.hpp"
#include "graph/graph_shapes.hpp"

namespace sparsum::test {
namespace {

TEST_ON(GraphAnalyses, test_devices());

void check_analyses(const HostGraph& host, const SparseMatrix& a) {
  const std::vector<int64_t> sources = {host.vertices / 2, 0, host.vertices - 1, 0};
  check_shortest_paths(host, sources, graph::shortest_paths(a, sources, {.parents = true}));
  const Array table = graph::distances(a, sources);
  ASSERT_EQ(table.shape(), (Shape{4, host.vertices}));
  const auto distances = table.to_vector<double>();
  for (size_t row = 0; row < sources.size(); ++row) {
    check_shortest_paths(
        host, {sources[row]},
        {Array(std::span(distances).subspan(row * host.vertices, host.vertices)), std::nullopt});
  }
  check_strong_components(host, graph::components(a, {.strong = true}));
  check_core_numbers(host, graph::core_numbers(a));
  check_clustering(host, graph::clustering(a));
  check_betweenness(host, sources, graph::betweenness(a, {.sources = sources}));
  check_spanning_forest(host, graph::spanning_forest(a));
  check_label_propagation(host, 4, graph::label_propagation(a, {.iterations = 4}));
}

/// The communities are those of the CPU on every device.
void check_leiden(const HostGraph& host, const SparseMatrix& a) {
  const Array labels = graph::communities(a);
  check_communities(host, labels);
  const auto found = labels.to_vector<int32_t>();
  EXPECT_EQ(found, graph::communities(a.to({})).to_vector<int32_t>());
  EXPECT_NEAR(graph::modularity(a, labels, {.resolution = 0.7}), modularity_of(host, found, 0.7),
              1e-12);
  EXPECT_GE(modularity_of(host, found), -1e-12);
}

HostGraph unweighted(HostGraph graph) {
  for (auto& edge : graph.edges) edge.weight = 1;
  return graph;
}

/// Cliques of eight vertices, each joined to the next by one edge.
HostGraph ring_of_cliques(int32_t cliques) {
  HostGraph graph{8 * cliques};
  for (int32_t first = 0; first < graph.vertices; first += 8) {
    for (const auto& edge : complete_graph(8).edges)
      graph.edges.push_back({first + edge.from, first + edge.to});
    graph.edges.push_back({first + 7, (first + 8) % graph.vertices});
  }
  return graph;
}

TEST_P(GraphAnalyses, EveryShapeByRowsAndByColumns) {
  for (const auto& [name, host] : small_graphs()) {
    SCOPED_TRACE(name);
    check_analyses(host, host.matrix(device()));
    check_analyses(unweighted(host), host.by_columns(device(), std::nullopt));
  }
}

TEST_P(GraphAnalyses, CommunitiesOfEveryShapeAreConnected) {
  for (const auto& [name, host] : small_graphs()) {
    SCOPED_TRACE(name);
    check_leiden(host, host.matrix(device()));
  }
}

TEST_P(GraphAnalyses, OneOfEachKind) {
  HostGraph host = funnel_graph(300);
  for (const auto& edge : complete_graph(40).edges)
    host.edges.push_back({edge.to + 151, edge.from + 151, edge.weight});
  host.edges.push_back({3, 4});
  host.edges.push_back({4, 3});
  check_analyses(host, host.matrix(device()));
  check_leiden(host, host.by_columns(device()));
}

TEST_P(GraphAnalyses, WideOffsets) {
  const WideOffsets wide;
  const HostGraph host = random_graph(500, 4000, 3, false);
  check_analyses(host, host.matrix(device()));
  check_leiden(host, host.matrix(device()));
}

TEST_P(GraphAnalyses, BorrowedOffsetsMayBeWiderThanThoseOfTheTranspose) {
  const HostGraph host = random_graph(500, 4000, 3, false);
  const SparseMatrix a = host.matrix(device());
  const SparseMatrix borrowed = SparseMatrix::from_csr(a.shape(), a.offsets().astype(DType::int64),
                                                       a.indices(), a.values(), {.copy = false});
  ASSERT_EQ(borrowed.offsets().dtype(), DType::int64);
  check_analyses(host, borrowed);
  check_leiden(host, borrowed);
}

TEST_P(GraphAnalyses, LargeOnes) {
  // A simulated GPU is slow.
  const auto sized = [&](int32_t large, int32_t small) {
    return device() == Device() || is_thorough() ? test::sized(large, small) : small;
  };
  for (const HostGraph& host : {random_graph(sized(20'000, 3000), sized(150'000, 20'000), 2, true),
                                random_graph(sized(60'000, 5000), sized(90'000, 8000), 1, false),
                                grid_graph(sized(250, 40), sized(200, 30))}) {
    check_analyses(host, host.matrix(device()));
    check_leiden(unweighted(host), host.matrix(device(), std::nullopt));
  }
}

TEST_P(GraphAnalyses, StrongComponentsFormLongChains) {
  // Cycles of three vertices, each of which leads to the one before it, and then to the one after.
  for (const int32_t step : {-3, 3}) {
    HostGraph host{600};
    for (int32_t v = 0; v < host.vertices; ++v) {
      host.edges.push_back({v, v / 3 * 3 + (v + 1) % 3});
      if (v + step >= 0 && v + step < host.vertices) host.edges.push_back({v, v + step});
    }
    check_strong_components(host, graph::components(host.matrix(device()), {.strong = true}));
  }
}

TEST_P(GraphAnalyses, BetweennessCountsMorePathsThanADoubleHolds) {
  // Each layer of four vertices leads to all of the next. A plain path runs beside the layers.
  HostGraph host{5 * 600};
  host.edges.push_back({0, 9});
  for (int32_t v = 0; v + 5 < host.vertices; ++v) {
    for (int32_t place = 0; place < 5; ++place) {
      if ((v % 5 == 4) == (place == 4)) host.edges.push_back({v, v / 5 * 5 + 5 + place});
    }
  }
  const std::vector<int64_t> sources = {2900, 0, 1};
  check_betweenness(host, sources, graph::betweenness(host.matrix(device()), {.sources = sources}));
}

TEST_P(GraphAnalyses, BetweennessIsExactOrSampled) {
  const HostGraph host = random_graph(60, 200, 1, false);
  const SparseMatrix a = host.matrix(device());
  std::vector<int64_t> all(host.vertices);
  std::iota(all.begin(), all.end(), 0);
  check_betweenness(host, all, graph::betweenness(a));
  check_betweenness(host, all, graph::betweenness(a, {.samples = 1000}));
  const auto sampled = [&](int64_t seed) {
    return graph::betweenness(a, {.samples = 9, .seed = seed}).to_vector<double>();
  };
  EXPECT_EQ(sampled(1), sampled(1));
  EXPECT_NE(sampled(1), sampled(2));
  // The hub of a star lies between all pairs, whichever sources are drawn.
  HostGraph star{9};
  for (int32_t v = 1; v < 9; ++v) star.edges.push_back({0, v});
  for (const int64_t samples : {2, 5, 9}) {
    EXPECT_THAT(graph::betweenness(finished(star, true).matrix(device()),
                                   {.samples = samples, .normalized = true})
                    .to_vector<double>(),
                testing::ElementsAre(1, 0, 0, 0, 0, 0, 0, 0, 0));
    EXPECT_THAT(graph::betweenness(finished(star, true).matrix(device()), {.samples = samples})
                    .to_vector<double>(),
                testing::ElementsAre(8 * 7, 0, 0, 0, 0, 0, 0, 0, 0));
  }
}

TEST_P(GraphAnalyses, ForestsKeepTheTypeOfTheirWeights) {
  HostGraph host = random_graph(300, 4000, 1, false);
  for (auto& edge : host.edges) edge.weight = std::floor(edge.weight) - 3;
  for (const DType dtype : {DType::int32, DType::int64, DType::float32}) {
    const SparseMatrix forest = graph::spanning_forest(host.matrix(device(), dtype));
    EXPECT_EQ(forest.dtype(), dtype);
    check_spanning_forest(host, forest);
  }
  const HostGraph extremes{
      4, {{0, 1, INFINITY}, {1, 2, -INFINITY}, {2, 3, INFINITY}, {0, 3, INFINITY}}};
  check_spanning_forest(extremes, graph::spanning_forest(extremes.matrix(device())));
}

TEST_P(GraphAnalyses, ParentsFollowNegativeEdgesBetweenSources) {
  const HostGraph host{5, {{0, 1, -2}, {1, 2, 0}, {2, 1, 0}, {2, 3, 5}}};
  const auto result = graph::shortest_paths(host.matrix(device()), {1, 0}, {.parents = true});
  EXPECT_THAT(result.distances.to_vector<double>(), testing::ElementsAre(0, -2, -2, 3, INFINITY));
  EXPECT_THAT(result.parents->to_vector<int32_t>(), testing::ElementsAre(0, 0, 1, 2, -1));
}

TEST_P(GraphAnalyses, LeidenFindsCliquesAtAnyScaleOfWeights) {
  HostGraph host = ring_of_cliques(12);
  std::vector<int32_t> cliques(host.vertices);
  for (int32_t v = 0; v < host.vertices; ++v) cliques[v] = v / 8 * 8;
  for (const double scale : {1.0, 1e-310, 1e307}) {
    for (auto& edge : host.edges) edge.weight = scale * (1 + edge.from % 2 / 8.0);
    EXPECT_EQ(graph::communities(host.matrix(device()), {.seed = 3}).to_vector<int32_t>(), cliques);
  }
  const SparseMatrix a = host.matrix(device());
  EXPECT_THAT(graph::communities(a, {.resolution = 0}).to_vector<int32_t>(), testing::Each(0));
  std::iota(cliques.begin(), cliques.end(), 0);
  EXPECT_EQ(graph::communities(a, {.resolution = 1e300}).to_vector<int32_t>(), cliques);
}

TEST_P(GraphAnalyses, MayHaveNoVerticesOrNoSources) {
  const SparseMatrix none = HostGraph{}.matrix(device());
  for (const Array& result :
       {graph::components(none, {.strong = true}), graph::core_numbers(none),
        graph::clustering(none), graph::betweenness(none), graph::label_propagation(none),
        graph::communities(none), graph::distances(none, {})}) {
    EXPECT_EQ(result.size(), 0);
  }
  EXPECT_EQ(graph::spanning_forest(none).rows(), 0);
  EXPECT_EQ(graph::modularity(none, graph::communities(none)), 0);
  const HostGraph host = grid_graph(2, 2);
  const SparseMatrix a = host.matrix(device());
  check_shortest_paths(host, {}, graph::shortest_paths(a, {}, {.parents = true}));
  EXPECT_EQ(graph::distances(a, {}).shape(), (Shape{0, 4}));
}

TEST_P(GraphAnalyses, RefuseBadArguments) {
  const SparseMatrix a = grid_graph(2, 2).matrix(device());
  EXPECT_ERROR(graph::distances(a, {0, 4}), index, "distances: ", "source 4");
  EXPECT_ERROR(graph::betweenness(a, {.samples = 0}), value, "betweenness: ", "samples");
  EXPECT_ERROR(graph::betweenness(a, {.sources = {{0}}, .samples = 1}), value, "not both");
  EXPECT_ERROR(graph::label_propagation(a, {.iterations = -1}), value, "iterations");
  EXPECT_ERROR(graph::communities(a, {.resolution = NAN}), value, "communities: ", "resolution");
  EXPECT_ERROR(graph::modularity(a, Array(std::array{0, 1}, device())), value, "4 integers");
  EXPECT_ERROR(graph::modularity(a, Array(std::array{0, 1, 4, 0}, device())), value, "vertex 2");
  EXPECT_ERROR(graph::modularity(a, Array(std::array{0.0, 1.0, 1.0, 0.0}, device())), type,
               "integers");
  const auto with_weight = [&](double weight) {
    return HostGraph{3, {{0, 1, 1}, {2, 1, weight}}}.matrix(device());
  };
  EXPECT_ERROR(graph::communities(with_weight(-1)), value, "from vertex 2 to vertex 1 weighs -1");
  EXPECT_EQ(graph::communities(with_weight(-1), {.weighted = false}).size(), 3);
  EXPECT_ERROR(graph::spanning_forest(with_weight(NAN)), value, "spanning_forest: ", "weighs nan");
}

TEST(GraphAnalysesOnTheCpu, GiveTheSameBitsOnAnyThreads) {
  for (const HostGraph& host : {random_graph(20'000, 200'000, 2, false), grid_graph(300, 200)}) {
    const SparseMatrix a = host.matrix({});
    const auto results = [&] {
      std::vector<std::vector<double>> all;
      for (const Array& result :
           {graph::betweenness(a, {.samples = 3}), graph::communities(a),
            graph::label_propagation(a), graph::core_numbers(a),
            graph::components(a, {.strong = true}), graph::spanning_forest(a).indices(),
            *graph::shortest_paths(a, {5, 10'150}, {.parents = true}).parents,
            graph::distances(a, {1, 2, 3}), *graph::bfs(a, 10'150, {.parents = true}).parents}) {
        all.push_back(result.to_vector<double>());
      }
      return all;
    };
    const auto wanted = results();
    on_thread_counts([&] { EXPECT_TRUE(results() == wanted); });
  }
}

}  // namespace
}  // namespace sparsum::test
