// The commands that give each vertex a score.
#include <fmt/format.h>

#include <set>

#include "graph_commands.hpp"
#include "personalization.hpp"
#include "sparsum/reduce.hpp"

namespace sparsum::cli {
namespace {

/// Adds the highest scores to the report, below `heading`. `name` names a score.
template <class Score>
Findings score_findings(const Vertices& vertices, Report report, const Array& found, int64_t top,
                        const std::string& name, const std::string& heading) {
  std::vector<Score> scores = found.to_vector<Score>();
  report.json["top"] = Json::array();
  for (const int32_t vertex : highest(scores, top))
    add_top_vertex(report, vertices, vertex, name, heading, scores[vertex]);
  return {report,
          {"vertex", name},
          vertices.count(),
          [&vertices, scores = std::move(scores)](int64_t vertex) {
            return Findings::Cells{vertices.cell(vertex), fmt::to_string(scores[vertex])};
          }};
}

}  // namespace

Report pagerank(const GraphArguments& arguments) {
  graph::PagerankOptions options = arguments.pagerank;
  options.dtype = arguments.result_type().value_or(options.dtype);
  GraphJob job = GraphJob::load(arguments, options.weighted ? Weights::added : Weights::ignored);
  if (!arguments.personalization.name.empty()) {
    options.personalization =
        Array(read_personalization(arguments.personalization, job.vertices()), job.device());
  }
  const Array ranks = job.run([&](const SparseMatrix& a) { return graph::pagerank(a, options); });
  return job.finish(score_findings<double>(job.vertices(),
                                           {.json = {{"dtype", name_of(options.dtype)}}}, ranks,
                                           arguments.top, "rank", "top ranks"));
}

Report betweenness(const GraphArguments& arguments) {
  GraphJob job = GraphJob::load(arguments, Weights::ignored);
  const Vertices& vertices = job.vertices();
  graph::BetweennessOptions options = arguments.betweenness;
  int64_t count = std::min(options.samples.value_or(vertices.count()), vertices.count());
  if (!arguments.sources.empty()) {
    const auto& sources = options.sources.emplace(arguments.sources_in(vertices, "betweenness"));
    count = std::ssize(std::set(sources.begin(), sources.end()));
  }
  const Array scores =
      job.run([&](const SparseMatrix& a) { return graph::betweenness(a, options); });
  const Report report{.json = {{"sources", count}},
                      .rows = {{"sources", share_of(vertices, count)}}};
  return job.finish(
      score_findings<double>(vertices, report, scores, arguments.top, "betweenness", "highest"));
}

Report cores(const GraphArguments& arguments) {
  GraphJob job = GraphJob::load(arguments, Weights::ignored);
  const Array numbers = job.run(graph::core_numbers);
  const auto all = numbers.to_vector<int32_t>();
  const int32_t highest = all.empty() ? 0 : std::ranges::max(all);
  const int64_t size = std::ranges::count(all, highest);
  const Report report{.json = {{"max_core", highest}, {"max_core_size", size}},
                      .rows = {{"innermost", fmt::format("the {}-core, with {}", highest,
                                                         share_of(job.vertices(), size))}}};
  return job.finish(
      score_findings<int32_t>(job.vertices(), report, numbers, arguments.top, "core", "highest"));
}

Report clustering(const GraphArguments& arguments) {
  GraphJob job = GraphJob::load(arguments, Weights::ignored);
  const Array coefficients = job.run(graph::clustering);
  const double mean = reduce(coefficients).item<double>() /
                      static_cast<double>(std::max<int64_t>(coefficients.size(), 1));
  const Report report{.json = {{"mean", mean}}, .rows = {{"mean", fmt::format("{:.6g}", mean)}}};
  return job.finish(score_findings<double>(job.vertices(), report, coefficients, arguments.top,
                                           "clustering", "highest"));
}

Report triangles(const GraphArguments& arguments) {
  GraphJob job = GraphJob::load(arguments, Weights::ignored);
  const bool per_vertex = arguments.output.is_wanted() || arguments.top > 0;
  const auto [total, counts] =
      job.run([&](const SparseMatrix& a) { return graph::triangles(a, {per_vertex}); });
  const Report report{.json = {{"triangles", total}}, .rows = {{"triangles", grouped(total)}}};
  if (!counts) return job.finish({report});
  return job.finish(
      score_findings<int64_t>(job.vertices(), report, *counts, arguments.top, "triangles", "most"));
}

}  // namespace sparsum::cli
