// The commands that divide the vertices into groups.
#include <fmt/format.h>

#include "graph_commands.hpp"
#include "sparsum/reduce.hpp"

namespace sparsum::cli {
namespace {

Report finish_communities(const GraphJob& job, const Array& labels, int64_t top,
                          const graph::ModularityOptions& options) {
  const double modularity = graph::modularity(job.matrix(), labels, options);
  // A file without weights is read with the number of times that it lists each edge.
  const std::optional<Array> weights = job.matrix().values();
  const auto extreme = [&](const char* op) { return reduce(*weights, {.op = op}).item<double>(); };
  const bool is_weighted = weights && weights->size() > 0 && extreme("min") < extreme("max");
  Findings findings = group_findings(job.vertices(), labels, top, "community", "communities");
  findings.report.append(
      {.json = {{"modularity", modularity}, {"weighted", is_weighted}},
       .rows = {{"modularity", fmt::format("{:.6g}{}", modularity,
                                           is_weighted ? ", with the file's weights" : "")}}});
  return job.finish(findings);
}

}  // namespace

Findings group_findings(const Vertices& vertices, const Array& labels, int64_t top,
                        const std::string& one, const std::string& many) {
  auto groups = labels.to_vector<int32_t>();
  std::vector<int32_t> sizes(groups.size());
  std::vector<int32_t> members(groups.size());
  for (auto vertex = static_cast<int32_t>(groups.size()); vertex-- > 0;) {
    ++sizes[groups[vertex]];
    members[groups[vertex]] = vertex;
  }
  const int64_t count = std::ssize(sizes) - std::ranges::count(sizes, 0);
  const int64_t single = std::ranges::count(sizes, 1);
  Report report{.json = {{many, count}, {"largest", Json::array()}},
                .rows = {{many, single == 0 ? grouped(count)
                                            : fmt::format("{} ({} of a single vertex)",
                                                          grouped(count), grouped(single))}}};
  std::string heading = "largest";
  for (const int32_t label : highest(sizes, std::min(count, top))) {
    report.json["largest"].push_back({{one, vertices.json(label)}, {"size", sizes[label]}});
    report.rows.push_back({std::exchange(heading, ""),
                           fmt::format("{}, with vertex {}", share_of(vertices, sizes[label]),
                                       vertices.shown(members[label]))});
  }
  return {report,
          {"vertex", one},
          vertices.count(),
          [&vertices, groups = std::move(groups)](int64_t vertex) {
            return Findings::Cells{vertices.cell(vertex), vertices.cell(groups[vertex])};
          }};
}

Report components(const GraphArguments& arguments) {
  GraphJob job = GraphJob::load(arguments, Weights::ignored);
  const Array labels =
      job.run([&](const SparseMatrix& a) { return graph::components(a, arguments.components); });
  return job.finish(
      group_findings(job.vertices(), labels, arguments.top, "component", "components"));
}

Report communities(const GraphArguments& arguments) {
  const graph::CommunitiesOptions& options = arguments.communities;
  GraphJob job = GraphJob::load(arguments, options.weighted ? Weights::added : Weights::ignored);
  const Array labels =
      job.run([&](const SparseMatrix& a) { return graph::communities(a, options); });
  return finish_communities(job, labels, arguments.top, {options.resolution, options.weighted});
}

Report label_propagation(const GraphArguments& arguments) {
  GraphJob job = GraphJob::load(arguments, Weights::ignored);
  const Array labels = job.run(
      [&](const SparseMatrix& a) { return graph::label_propagation(a, arguments.propagation); });
  return finish_communities(job, labels, arguments.top, {.weighted = false});
}

}  // namespace sparsum::cli
