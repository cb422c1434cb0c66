// Searches, PageRank, triangles and components, on each shape of graph and each way to store it.
#include "graph/graph_shapes.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Graphs, test_devices());

void check_all(const HostGraph& host, const SparseMatrix& a, int32_t source = 0) {
  // The first search on a pattern only pushes.
  for (const bool parents : {true, true, false}) {
    const graph::BfsResult result = graph::bfs(a, source, {.parents = parents});
    EXPECT_EQ(result.parents.has_value(), parents);
    check_bfs(host, source, result);
  }
  check_sssp(host, source, graph::sssp(a, source));
  check_pagerank(host, {.iterations = 3}, graph::pagerank(a, {.iterations = 3}));
  for (const bool per_vertex : {false, true}) {
    const graph::TrianglesResult result = graph::triangles(a, {.per_vertex = per_vertex});
    EXPECT_EQ(result.per_vertex.has_value(), per_vertex);
    check_triangles(host, result);
  }
  check_components(host, graph::components(a));
}

TEST_P(Graphs, EveryShapeByRowsAndByColumns) {
  for (const auto& [name, host] : small_graphs()) {
    SCOPED_TRACE(name);
    check_all(host, host.matrix(device()));
    check_all(host, host.by_columns(device()), host.vertices / 2);
  }
}

TEST_P(Graphs, OneOfEachKind) {
  HostGraph host = funnel_graph(600);
  for (const auto& edge : complete_graph(68).edges) {
    host.edges.push_back({edge.from + 301, edge.to + 301, edge.weight});
  }
  check_all(host, host.matrix(device()));
}

TEST_P(Graphs, WideOffsets) {
  const WideOffsets wide;
  const HostGraph host = random_graph(800, 9000, 3, false);
  check_all(host, host.matrix(device()));
}

TEST_P(Graphs, LargeOnes) {
  for (const HostGraph& host :
       {random_graph(sized(60'000, 5000), sized(400'000, 30'000), 3, true),
        random_graph(sized(100'000, 8000), sized(500'000, 40'000), 1, false),
        grid_graph(sized(5000, 100), 12)}) {
    check_all(host, host.matrix(device()));
  }
}

TEST_P(Graphs, LargeCliqueHasMoreTrianglesThanThirtyTwoBitsHold) {
  // A simulated GPU takes minutes for that many, but still fills more than one table for a vertex.
  const bool is_quick = device() == Device() || is_thorough();
  const int64_t n = is_quick ? 3000 : sized(1100, 300);
  const SparseMatrix a =
      SparseMatrix::from_dense(Array::full({n, n}, true, DType::boolean)).to(device());
  EXPECT_EQ(graph::triangles(a).total, n * (n - 1) * (n - 2) / 6);
  if (is_quick && device() == Device()) return;
  EXPECT_THAT(graph::triangles(a, {.per_vertex = true}).per_vertex->to_vector<int64_t>(),
              testing::Each((n - 1) * (n - 2) / 2));
}

TEST_P(Graphs, LargeGraphsNeedMemoryOnlyForTheirVertices) {
  const SparseMatrix a = random_graph(4000, 1'000'000, 1, false).matrix(device(), DType::int32);
  graph::pagerank(a, {.iterations = 1});
  const int64_t bound = 64 * a.rows() + (128 << 10);
  EXPECT_LT(scratch_of(device(), [&] { return graph::bfs(a, 0, {.parents = true}); }), bound);
  EXPECT_LT(scratch_of(device(), [&] { return graph::sssp(a, 0); }), bound);
  EXPECT_LT(scratch_of(device(), [&] { return graph::pagerank(a); }), bound);
  EXPECT_LT(scratch_of(device(), [&] { return graph::components(a); }), bound);
}

TEST_P(Graphs, ASelfLoopIsNoTriangle) {
  HostGraph host = complete_graph(4);
  host.edges.push_back({2, 2});
  EXPECT_EQ(graph::triangles(host.matrix(device())).total, 4);
}

TEST_P(Graphs, MayHaveNoVertices) {
  const SparseMatrix a = HostGraph{}.matrix(device());
  EXPECT_EQ(graph::pagerank(a).size(), 0);
  EXPECT_EQ(graph::components(a).size(), 0);
  EXPECT_EQ(graph::triangles(a, {.per_vertex = true}).per_vertex->size(), 0);
  EXPECT_ERROR(graph::bfs(a, 0), index, "bfs: the source 0 is none of the graph's 0 vertices");
}

TEST_P(Graphs, MustBeSquareAndHoldTheSource) {
  const SparseMatrix a = grid_graph(2, 2).matrix(device());
  EXPECT_ERROR(graph::bfs(a, -1), index, "source -1");
  EXPECT_ERROR(graph::sssp(a, 4), index, "sssp: ", "source 4", "4 vertices");
  const SparseMatrix wide =
      SparseMatrix::from_dense(Array::full({2, 3}, 1, DType::float64)).to(device());
  EXPECT_ERROR(graph::bfs(wide, 0), value, "square", "2 x 3");
  EXPECT_ERROR(graph::sssp(wide, 0), value, "square");
  EXPECT_ERROR(graph::pagerank(wide), value, "pagerank: ", "square");
  EXPECT_ERROR(graph::triangles(wide), value, "triangles: ", "square");
  EXPECT_ERROR(graph::components(wide), value, "components: ", "square");
}

TEST(GraphsOnTheCpu, GiveTheSameBitsOnAnyThreads) {
  const HostGraph host = random_graph(40'000, 300'000, 2, false);
  const SparseMatrix a = host.matrix({});
  const auto ranks = graph::pagerank(a).to_vector<double>();
  on_thread_counts([&] {
    check_all(host, a);
    EXPECT_EQ(graph::pagerank(a).to_vector<double>(), ranks);
  });
}

}  // namespace
}  // namespace sparsum::test
