#include "graph_job.hpp"

#include <fmt/format.h>

namespace sparsum::cli {

void GraphArguments::reserve_output() const {
  if (output.is_wanted()) output.table_separator();
  output.reserve();
}

ReadGraphOptions GraphArguments::reading(Weights weights) const {
  ReadGraphOptions options{
      undirected, relabel,
      combine.value_or(weights == Weights::added ? Combine::plus : Combine::min)};
  options.file.pattern = weights == Weights::ignored;
  return options;
}

std::vector<int64_t> GraphArguments::sources_in(const Vertices& vertices,
                                                const std::string& command) const {
  std::vector<int64_t> found(sources.size());
  std::ranges::transform(sources, found.begin(), [&](const std::string& id) {
    return vertices.at(id, command + ": the source");
  });
  return found;
}

std::optional<DType> GraphArguments::result_type() const {
  return dtype ? std::optional(dtype_named(*dtype)) : std::nullopt;
}

GraphJob GraphJob::load(const GraphArguments& arguments, Weights weights) {
  const Device device = arguments.prepare();
  arguments.reserve_output();
  auto [matrix, ids] = arguments.input.graph(arguments.reading(weights));
  if (weights == Weights::ignored) matrix = matrix.with_values(std::nullopt);
  return {arguments, matrix.to(device), {matrix.rows(), std::move(ids)}};
}

Report GraphJob::finish(const Findings& findings) const {
  Report report = graph_heading(arguments_, vertices_.count(), matrix_.nnz(), device());
  add_findings(report, findings, seconds_, arguments_.output);
  return report;
}

Report graph_heading(const GraphArguments& arguments, int64_t vertices, int64_t edges,
                     Device device) {
  return {
      .json = {{"device", device.name()}, {"vertices", vertices}, {"edges", edges}},
      .rows = {{"graph", fmt::format("{} vertices, {} edges{}", grouped(vertices), grouped(edges),
                                     arguments.undirected ? " (counting both ways)" : "")},
               {"device", describe(device)}}};
}

void add_findings(Report& report, const Findings& findings, double seconds, const Output& output) {
  report.append(findings.report);
  report.append({.json = {{"seconds", seconds}}, .rows = {{"time", in_seconds(seconds)}}});
  if (!output.is_wanted()) return;
  output.write([&](detail::Sink& sink) {
    const std::string separator(1, output.table_separator());
    sink.write(fmt::format("{}\n", fmt::join(findings.headings, separator)));
    sink.print(findings.rows, [&](std::string& text, int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        fmt::format_to(std::back_inserter(text), "{}\n", fmt::join(findings.cells(row), separator));
      }
    });
  });
  report.rows.push_back({"written to", output.shown()});
}

void add_top_vertex(Report& report, const Vertices& vertices, int64_t vertex,
                    const std::string& name, const std::string& heading, const Json& score) {
  Json& top = report.json["top"];
  const std::string shown =
      score.is_number_integer() ? grouped(score) : fmt::format("{:#.6g}", score.get<double>());
  report.rows.push_back(
      {top.empty() ? heading : "", fmt::format("{:<11}  {}", shown, vertices.shown(vertex))});
  top.push_back({{"vertex", vertices.json(vertex)}, {name, score}});
}

std::string share_of(const Vertices& vertices, int64_t count) {
  return fmt::format("{} of {} vertices ({:.1f}%)", grouped(count), grouped(vertices.count()),
                     100 * static_cast<double>(count) /
                         static_cast<double>(std::max<int64_t>(vertices.count(), 1)));
}

}  // namespace sparsum::cli
