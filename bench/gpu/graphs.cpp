// The graph algorithms, counted in cuSPARSE's products on the same graph. Each result must be the
// CPU's, which bench/python/graphs.py holds against the peers.
#include "algebra.hpp"
#include "gpu/peers.hpp"

namespace bench {
namespace {

using namespace sparsum;  // NOLINT(google-build-using-namespace): the jobs are all its verbs.

constexpr int source_count = 4;
/// Only the longer run makes a plan. Both times include all that a call does.
constexpr int few_iterations = 20;
constexpr int many_iterations = 100;

/// Evenly spaced among the vertices of the component that holds the busiest one.
std::vector<int64_t> sources_in(const SparseMatrix& a) {
  const auto degrees = reduce(a.with_values({}), {.per = Per::row}).to_vector<int64_t>();
  const Array labels = graph::components(a);
  const int32_t label = labels.span<int32_t>()[std::ranges::max_element(degrees) - degrees.begin()];
  const auto members = select(labels, {"x == c", {{"c", label}}}).indices().to_vector<int64_t>();
  std::vector<int64_t> sources(source_count);
  for (int n = 0; n < source_count; ++n) sources[n] = members[members.size() * n / source_count];
  return sources;
}

using Job = std::function<Array(const SparseMatrix&)>;

std::vector<std::pair<std::string, Job>> jobs_from(const std::vector<int64_t>& sources) {
  const auto from_each = [=](const std::function<Array(const SparseMatrix&, int64_t)>& search) {
    return [=](const SparseMatrix& a) {
      for (int n = 1; n < source_count; ++n) search(a, sources[n]);
      return search(a, sources[0]);
    };
  };
  const auto ranks = [](int iterations) {
    return [=](const SparseMatrix& a) { return graph::pagerank(a, {.iterations = iterations}); };
  };
  return {{"bfs",
           from_each([](const auto& a, int64_t source) { return graph::bfs(a, source).levels; })},
          {"sssp", from_each([](const auto& a, int64_t source) { return graph::sssp(a, source); })},
          {"components", [](const auto& a) { return graph::components(a); }},
          {"20 ranks", ranks(few_iterations)},
          {"100 ranks", ranks(many_iterations)},
          {"triangles", [](const auto& a) { return Array(std::array{graph::triangles(a).total}); }},
          {"per vertex", [](const auto& a) { return *graph::triangles(a, {true}).per_vertex; }}};
}

/// These are compared with the CPU.
std::vector<std::pair<std::string, Job>> analyses_from(const std::vector<int64_t>& sources) {
  return {
      {"parents",
       [=](const auto& a) { return *graph::shortest_paths(a, sources, {true}).parents; }},
      {"distances", [=](const auto& a) { return graph::distances(a, sources); }},
      {"strong", [](const auto& a) { return graph::components(a, {.strong = true}); }},
      {"cores", graph::core_numbers},
      {"clustering", graph::clustering},
      {"betweenness", [=](const auto& a) { return graph::betweenness(a, {.sources = sources}); }},
      {"forest", [](const auto& a) { return graph::spanning_forest(a).indices(); }},
      {"propagation", [](const auto& a) { return graph::label_propagation(a); }},
      {"communities", [](const auto& a) { return graph::communities(a); }}};
}

/// Keeps about three in five of the edges, so that the graph has many strong components.
SparseMatrix one_way(const SparseMatrix& a) { return select(a, "(i * 7 + j * 3 + x) % 5 < 3"); }

/// Only ranks and betweenness may differ, and only by rounding.
bool agree(const Array& found, const Array& wanted) {
  const Array same = multiply(found.to({}), wanted, {.op = "x == y or abs(x - y) < 1e-12 * y"});
  return reduce(same, {.op = "and"}).item<bool>();
}

/// A graph on each device, with the start of its contenders' names.
using Copies = std::vector<std::pair<std::string, SparseMatrix>>;

void enter_job(const std::string& name, const Job& job, const SparseMatrix& host,
               const Copies& copies, Field& field) {
  const auto input = [&](const SparseMatrix& a) { return name == "strong" ? one_way(a) : a; };
  const SparseMatrix reference = input(host);
  const auto wanted = std::make_shared<std::optional<Array>>();
  for (const auto& [prefix, whole] : copies) {
    const SparseMatrix a = input(whole);
    const auto found = a.device() == Device() ? wanted : std::make_shared<std::optional<Array>>();
    field.push_back({prefix + name, [=] { *found = job(a); }, a.device(),
                     [=] {
                       if (!*wanted) *wanted = job(reference);
                       return agree(found->value(), wanted->value());
                     }});
  }
}

double seconds(const Json& graph, const std::string& contender) {
  return graph["seconds"].value(contender, double{NAN});
}

double one_product(const Json& graph) {
  double least = INFINITY;
  for (const auto& [name, time] : graph["seconds"].items()) {
    if (name.starts_with("cusparse")) least = std::min(least, time.get<double>());
  }
  return least;
}

std::vector<Figure> graph_figures() {
  const auto in_products = [](const std::string& job, double runs) {
    return Figure{job, [=](const Json& graph) {
                    return seconds(graph, "sparsum " + job) / runs / one_product(graph);
                  }};
  };
  return {{"SpMV", [](const Json& graph) { return 1e3 * one_product(graph); }},
          in_products("bfs", source_count),
          {"us/level",
           [](const Json& graph) {
             return 1e6 * seconds(graph, "sparsum bfs") / graph["levels"].get<double>();
           }},
          in_products("sssp", source_count),
          in_products("components", 1),
          in_products("20 ranks", few_iterations),
          in_products("100 ranks", many_iterations),
          milliseconds("triangles", "sparsum triangles")};
}

}  // namespace

Suite graph_suite(Suite suite, const std::optional<Device>& opencl) {
  suite.title =
      "Graph algorithms (searches, components and PageRank's iterations in cuSPARSE's products)";
  suite.figures = graph_figures();
  suite.comparisons = {{"triangles", "sparsum triangles", "cpu triangles"},
                       {"per vertex", "sparsum per vertex", "cpu per vertex"}};
  for (const auto& [name, job] : analyses_from({}))
    suite.comparisons.push_back({name, "sparsum " + name, "cpu " + name});
  suite.enter = [opencl, cuda = suite.device](const Problem& given, Field& field, Json& notes) {
    const auto problem = std::make_shared<const Problem>(graph_of(given.a), false);
    const SparseMatrix& host = problem->a;
    const std::vector<int64_t> sources = sources_in(host);
    int64_t levels = 0;
    for (const int64_t source : sources) {
      levels += reduce(graph::bfs(host, source).levels, {.op = "max"}).item<int64_t>();
    }
    notes["levels"] = levels;

    Copies copies = {{"sparsum ", host.to(cuda)}, {"cpu ", host}};
    if (opencl) copies.emplace_back("opencl ", host.to(*opencl));
    enter_cusparse_csr(*problem, copies[0].second, field);
    // The checks refer to the problem's product, so they keep it alive.
    for (Contender& product : field)
      product.is_right = [problem, check = product.is_right] { return check(); };
    auto jobs = jobs_from(sources);
    std::ranges::copy(analyses_from(sources), std::back_inserter(jobs));
    for (const auto& [name, job] : jobs) enter_job(name, job, host, copies, field);
  };
  return suite;
}

}  // namespace bench
