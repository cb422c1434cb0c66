#include "graph_job.hpp"

#include <fmt/core.h>

#include "commands.hpp"

namespace sparsum::cli {
namespace {

ReadGraphResult load_graph(const GraphArguments& arguments, Weights weights) {
  if (is_generator(arguments.name)) {
    const SparseMatrix a = load(arguments.name);
    return {arguments.undirected ? add(a, a.T(), {.op = "min"}) : a};
  }
  // Any of the weights will do if they are ignored, and complex ones have no smallest.
  return read_graph(arguments.name,
                    {.undirected = arguments.undirected,
                     .relabel = arguments.relabel,
                     .combine = weights == Weights::used ? Combine::min : Combine::first});
}

}  // namespace

GraphJob GraphJob::load(const GraphArguments& arguments, Weights weights) {
  const Device device = arguments.prepare();
  auto [matrix, ids] = load_graph(arguments, weights);
  if (weights == Weights::ignored) matrix = matrix.with_values(std::nullopt);
  return {arguments, matrix.to(device), {matrix.rows(), std::move(ids)}};
}

Report GraphJob::finish(const Report& found, std::string_view headings, const Cells& cells) const {
  Report report{
      .json = {{"device", device().name()},
               {"vertices", vertices_.count()},
               {"edges", matrix_.nnz()}},
      .rows = {{"graph", fmt::format("{} vertices, {} edges{}", grouped(vertices_.count()),
                                     grouped(matrix_.nnz()),
                                     arguments_.undirected ? " (counting both ways)" : "")},
               {"device", describe(device())}}};
  report.append(found);
  report.append({.json = {{"seconds", seconds_}}, .rows = {{"time", in_seconds(seconds_)}}});
  if (arguments_.output) {
    write_table(*arguments_.output, fmt::format("vertex,{}", headings), vertices_.count(),
                [&](int64_t vertex) { return vertices_.cell(vertex) + ',' + cells(vertex); });
    report.rows.push_back({"written to", *arguments_.output});
  }
  return report;
}

std::string share_of(const Vertices& vertices, int64_t count) {
  return fmt::format("{} of {} vertices ({:.1f}%)", grouped(count), grouped(vertices.count()),
                     100 * static_cast<double>(count) / static_cast<double>(vertices.count()));
}

}  // namespace sparsum::cli
