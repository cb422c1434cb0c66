#include <fmt/format.h>

#include "graph_commands.hpp"
#include "sparsum/convert.hpp"

namespace sparsum::cli {

Report forest(const GraphArguments& arguments) {
  GraphJob job = GraphJob::load(arguments, Weights::least);
  const Vertices& vertices = job.vertices();
  const Coo edges = to_coo(job.run(graph::spanning_forest));
  const auto sources = edges.rows.to_vector<int32_t>();
  const auto targets = edges.columns.to_vector<int32_t>();
  const int64_t count = std::ssize(sources);
  const Array values = edges.values.value_or(Array::full({count}, 1, DType::int32));
  const auto weights = values.to_vector<double>();
  // A double cannot hold every integer.
  const auto integers =
      is_integer(values.dtype()) ? values.to_vector<int64_t>() : std::vector<int64_t>();
  const auto weight = [&](int64_t edge) {
    return integers.empty() ? fmt::to_string(weights[edge]) : fmt::to_string(integers[edge]);
  };

  const int64_t trees = vertices.count() - count;
  Report report{.json = {{"trees", trees}, {"forest_edges", count}},
                .rows = {{"forest", fmt::format("{} edges, in {} {}", grouped(count),
                                                grouped(trees), trees == 1 ? "tree" : "trees")}}};
  add_sum(report, "total weight", values);
  Json& top = report.json["top"] = Json::array();
  for (const int32_t edge : highest(weights, arguments.top)) {
    report.rows.push_back(
        {top.empty() ? "heaviest" : "",
         fmt::format("{:<11}  {} to {}", weight(edge), vertices.shown(sources[edge]),
                     vertices.shown(targets[edge]))});
    top.push_back({{"source", vertices.json(sources[edge])},
                   {"target", vertices.json(targets[edge])},
                   {"weight", weights[edge]}});
  }
  return job.finish({report, {"source", "target", "weight"}, count, [&](int64_t edge) {
                       return Findings::Cells{vertices.cell(sources[edge]),
                                              vertices.cell(targets[edge]), weight(edge)};
                     }});
}

}  // namespace sparsum::cli
