// The graph commands of sparsum-mpi. Only rank 0 knows the vertices' ids.
#include <fmt/format.h>

#include "job.hpp"
#include "personalization.hpp"

namespace sparsum::cli {
namespace {

/// A distributed graph, for one run of an algorithm.
class SpreadGraph {
 public:
  SpreadGraph(const mpi::Communicator& ranks, const GraphArguments& arguments, Weights weights)
      : arguments_(arguments),
        job_(ranks, arguments, arguments.output),
        graph_(load(weights)),
        vertices_(graph_.matrix.rows(), std::move(graph_.ids)) {}

  const RankJob& job() const { return job_; }
  const mpi::DistributedMatrix& matrix() const { return graph_.matrix; }
  const Vertices& vertices() const { return vertices_; }

  template <class Algorithm>
  auto run(const Algorithm& algorithm) {
    std::optional<decltype(algorithm(matrix()))> result;
    seconds_ = job_.timed([&] { result = algorithm(matrix()); });
    return *result;
  }

  /// Only rank 0 calls `describe`.
  Report finish(const std::function<Findings()>& describe) const {
    Report report = graph_heading(arguments_, matrix().rows(), matrix().nnz(), job_.device());
    if (job_.leads()) add_findings(report, describe(), seconds_, arguments_.output);
    return job_.finish(report, matrix());
  }

 private:
  mpi::ReadGraphResult load(Weights weights) const {
    if (job_.leads()) arguments_.reserve_output();
    mpi::ReadGraphResult found = job_.graph(arguments_.input, arguments_.reading(weights));
    if (weights == Weights::ignored) found.matrix = found.matrix.with_values({});
    found.matrix = found.matrix.to(job_.device());
    return found;
  }

  const GraphArguments& arguments_;
  RankJob job_;
  mpi::ReadGraphResult graph_;
  Vertices vertices_;
  double seconds_ = 0;
};

void add_top(Report& report, const SpreadGraph& graph, const mpi::DistributedVector& ranks,
             int64_t count) {
  const auto own = ranks.local().to_vector<double>();
  Json best = Json::array();
  for (const int32_t place : highest(own, count))
    best.push_back({ranks.local_range().begin + place, own[place]});
  // The candidates are gathered in MPI rank order, so that ties still go to the lower vertex.
  std::vector<int64_t> vertices;
  std::vector<double> scores;
  for (const Json& some : graph.job().from_all(best)) {
    for (const Json& candidate : some) {
      vertices.push_back(candidate[0]);
      scores.push_back(candidate[1]);
    }
  }
  report.json["top"] = Json::array();
  for (const int32_t place : highest(scores, count)) {
    add_top_vertex(report, graph.vertices(), vertices[place], "rank", "top ranks", scores[place]);
  }
}

}  // namespace

Report pagerank(const mpi::Communicator& ranks, const GraphArguments& arguments) {
  graph::PagerankOptions options = arguments.pagerank;
  options.dtype = arguments.result_type().value_or(options.dtype);
  SpreadGraph graph(ranks, arguments, options.weighted ? Weights::added : Weights::ignored);
  const Vertices& vertices = graph.vertices();
  if (!arguments.personalization.name.empty()) {
    std::vector<double> weights;
    if (graph.job().leads()) weights = read_personalization(arguments.personalization, vertices);
    options.personalization =
        graph.job()
            .ready({ranks, Array(weights)}, DType::float64, graph.matrix().local_rows())
            .local();
  }

  const auto found = graph.run([&](const auto& a) { return mpi::pagerank(a, options); });
  Report report{.json = {{"dtype", name_of(options.dtype)}}};
  add_top(report, graph, found, arguments.top);
  const auto whole =
      arguments.output.is_wanted() ? gather(found).to_vector<double>() : std::vector<double>();
  return graph.finish([&] {
    return Findings{report, {"vertex", "rank"}, vertices.count(), [&](int64_t vertex) {
                      return Findings::Cells{vertices.cell(vertex), fmt::to_string(whole[vertex])};
                    }};
  });
}

Report bfs(const mpi::Communicator& ranks, const GraphArguments& arguments) {
  SpreadGraph graph(ranks, arguments, Weights::ignored);
  const RankJob& job = graph.job();
  const int64_t source =
      job.most(job.leads() ? arguments.sources_in(graph.vertices(), "bfs").front() : 0);
  const auto found =
      graph.run([&](const auto& a) { return mpi::bfs(a, source, {arguments.parents}); });
  const graph::BfsResult whole{
      gather(found.levels), found.parents ? std::optional(gather(*found.parents)) : std::nullopt};
  return graph.finish([&] { return search_findings(graph.vertices(), source, whole); });
}

Report components(const mpi::Communicator& ranks, const GraphArguments& arguments) {
  SpreadGraph graph(ranks, arguments, Weights::ignored);
  const Array labels = gather(graph.run(mpi::components));
  return graph.finish([&] {
    return group_findings(graph.vertices(), labels, arguments.top, "component", "components");
  });
}

}  // namespace sparsum::cli
